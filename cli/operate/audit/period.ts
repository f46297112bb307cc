import { Failure } from '../../../lib/core/failure.ts';

const DAY_MS = 86_400_000;
const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };

export interface PeriodText {
  since?: string | undefined;
  until?: string | undefined;
}

/** `Date` takes the 31st of February for a day in March. */
function isDay(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text) === true;
}

function parseTime(name: keyof PeriodText, typed: string): Date {
  const text = typed === 'today' ? new Date().toISOString().slice(0, 10) : typed;
  const [, amount, unit] = /^(\d{1,5})([smhdw])$/.exec(text) ?? [];
  if (unit) return new Date(Math.max(0, Date.now() - Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS]));
  if (isDay(text) && name === 'until') return new Date(Date.parse(text) + DAY_MS - 1);
  if (isDay(text.slice(0, 10)) && !Number.isNaN(Date.parse(text))) return new Date(text);
  throw new Failure('invalid_input', `--${name} ${text} is not a time`, {
    hint: 'Use 30m, 1h, 7d, today or 2026-12-01.',
  });
}

/** Both ends are part of the period, and a date stands for its whole day in UTC. */
export function parsePeriod(text: PeriodText): { since: Date; until: Date | undefined } {
  const since = text.since === undefined ? new Date(0) : parseTime('since', text.since);
  const until = text.until === undefined ? undefined : parseTime('until', text.until);
  if (!until || since <= until) return { since, until };
  throw new Failure('invalid_input', `the period ends (${text.until}) before it begins (${text.since})`);
}

export type Period = ReturnType<typeof parsePeriod>;
