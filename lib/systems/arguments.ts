import * as z from 'zod';
import { Refusal } from '../services/hosted/toolkit.ts';

export type Labels = Record<string, string>;

const MAX_LABELS = 20;
const MAX_DAYS = 90;
const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
const DURATION = /^(?:\d+(?:\.\d+)?[smhdw])+$/;

/** In milliseconds since 1970. */
export interface TimeSpan {
  from: number;
  to: number;
}

/** Names and their exact values. `name` is what the system takes as a label's name, which is never quoted. */
export function labelsArgument(name: RegExp, description: string): z.ZodType<Labels> {
  return z
    .object({})
    .catchall(z.string().max(1024))
    .superRefine((labels, context) => {
      const names = Object.keys(labels);
      if (names.length > MAX_LABELS) context.addIssue(`may hold at most ${MAX_LABELS} labels`);
      const wrong = names.find((one) => one.length > 320 || !name.test(one));
      if (wrong !== undefined) context.addIssue(`${JSON.stringify(wrong.slice(0, 64))} cannot be a label's name`);
    })
    .describe(description);
}

export function timeArgument(meaning: string): z.ZodOptional<z.ZodString> {
  return z
    .string()
    .max(40)
    .describe(`A duration back from now, such as 30m or 2d, or an ISO time. ${meaning}`)
    .optional();
}

function timeIn(name: string, sent: string, now: number): number {
  const text = sent.trim().replace(/^now-?|^-/, '') || '0s';
  if (DURATION.test(text)) {
    const parts = [...text.matchAll(/([\d.]+)(\w)/g)];
    return parts.reduce((time, [, count, unit = '']) => time - Number(count) * Number(SECONDS[unit]) * 1000, now);
  }
  const withSeconds = text.replace(/(?<=T\d\d:\d\d)(?=[Z+-])/, ':00');
  if (z.iso.datetime({ offset: true }).safeParse(withSeconds).success) return Date.parse(withSeconds);
  const hint = 'Send a duration such as 30m, 1h30m or 2d, or a time with its zone, such as 2026-03-06T17:00:00Z.';
  throw new Refusal(`${name} is neither a duration nor a time with a zone`, hint);
}

/** The period that `since` and `until` name. Without `since`, it is `usual` long. */
export function periodOf({ since, until }: { since?: string; until?: string }, usual: string): TimeSpan {
  const now = Date.now();
  const to = Math.min(now, until ? timeIn('until', until, now) : now);
  const from = since ? timeIn('since', since, now) : timeIn('since', usual, to);
  if (from >= to)
    throw new Refusal(`since must be before ${until ? 'until' : 'now'}`, `It is now ${new Date(now).toISOString()}.`);
  if (to - from > MAX_DAYS * 86_400_000) throw new Refusal(`a period may be at most ${MAX_DAYS} days long`);
  return { from: Math.floor(from), to: Math.floor(to) };
}
