import { PAUSES, TIMEOUTS } from '../../lib/core/timeouts.ts';

// A busy machine can use up a time-out of a few seconds, so the tests' own process has long ones, in the same order.
for (const [place, name] of Object.keys(TIMEOUTS).entries()) TIMEOUTS[name] = 40_000 + place * 2000;
for (const name of Object.keys(PAUSES)) PAUSES[name] = 10;
