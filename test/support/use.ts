import { afterAll, beforeAll, onTestFinished, vi } from 'vitest';
import { TIMEOUTS } from '../../lib/core/timeouts.ts';
import { startInProcess } from './in-process.ts';

/** A server for all the tests of this file or block. The object is filled in before they run. */
export function shared(start) {
  const server = {};
  beforeAll(async () => void Object.assign(server, await start()));
  afterAll(() => server.stop?.());
  return server;
}

/** A server for the running test alone. */
export async function own(starting) {
  const server = await starting;
  onTestFinished(() => server.stop());
  return server;
}

/** For the running test, no time-out passes by itself, however slow the machine. The result lets the nearest one pass. */
export function holdTimeouts() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  return () => void vi.advanceTimersToNextTimer();
}

/** For the running test, one of the product's time-outs is short. It suits work that would never end. */
export function shortenTimeout(name) {
  const usual = TIMEOUTS[name];
  TIMEOUTS[name] = 50;
  onTestFinished(() => void Object.assign(TIMEOUTS, { [name]: usual }));
}

export const sharedStack = (options) => shared(() => startInProcess(options));
export const ownStack = (options) => own(startInProcess(options));

export const ids = (result) => result.value.map(({ id }) => id);

/** For fast-check. */
export const SEEDED = { seed: 20261225, numRuns: 200 };

/** Secrets are put together at run time, so that no scanner takes this repository for a leak. */
export const FAKE_KEY = ['AKIA', 'Q7RZ2M4XKP', 'W3TB6N'].join('');
