import type { Note } from '../../../lib/stores/notes/note.ts';
import type { Period } from '../../operate/audit/period.ts';
import { type Counts, noCalls, type ReadNote, type Usage } from '../../operate/audit/usage.ts';
import { servedNotes } from '../../operate/served-notes.ts';
import type { Target } from '../../project/target.ts';

const TOP_ROWS = 8;
const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

export interface CallsOverTime {
  /** Each day, as `2026-12-01`, or each hour, as `2026-12-01T09`. */
  steps: string[];
  series: { service: string; counts: Counts[] }[];
}

export interface Overview extends Counts {
  principals: number;
  searches: number;
  unanswered: number;
  overTime: CallsOverTime;
  tools: Usage['tools'];
  /** A note that is gone, or that the team's API holds, has only its id. */
  notes: (ReadNote & Partial<Pick<Note, 'title' | 'updated' | 'status'>>)[];
}

function countOverTime({ hours }: Usage, { since, until }: Period, { services, auditDays }: Target): CallsOverTime {
  const now = Date.now();
  const oldest = Math.min(now - auditDays * DAY_MS, hours[0] ? Date.parse(`${hours[0].hour}:00Z`) : now);
  const start = Math.max(since.getTime(), oldest);
  const end = Math.min(until?.getTime() ?? now, now);
  const [stepMs, length] = end - start <= 2 * DAY_MS ? [HOUR_MS, 13] : [DAY_MS, 10];
  const steps: string[] = [];
  for (let time = start - (start % stepMs); time <= end; time += stepMs) {
    steps.push(new Date(time).toISOString().slice(0, length));
  }
  const series = [...new Set([...services, ...hours.map(({ service }) => service)])].map((service) => {
    const counts = new Map(steps.map((step) => [step, noCalls()]));
    for (const row of hours.filter((hour) => hour.service === service)) {
      const sum = counts.get(row.hour.slice(0, length));
      if (sum) for (const kind of ['calls', 'asked', 'refused', 'errors'] as const) sum[kind] += row[kind];
    }
    return { service, counts: [...counts.values()] };
  });
  return { steps, series };
}

export async function overview(usage: Usage, target: Target, period: Period): Promise<Overview> {
  const { calls, asked, refused, errors, searches, unanswered } = usage;
  const served = servedNotes(target);
  const notes = usage.notes.slice(0, TOP_ROWS).map(async (read) => {
    // The calls are worth showing even while the notes cannot be read.
    const note = await served?.get(read.id, target.allowlist).catch(() => undefined);
    return note?.id === read.id ? { ...read, title: note.title, updated: note.updated, status: note.status } : read;
  });
  return {
    ...{ calls, asked, refused, errors, searches, unanswered },
    principals: usage.principals.length,
    overTime: countOverTime(usage, period, target),
    tools: usage.tools.slice(0, TOP_ROWS),
    notes: await Promise.all(notes),
  };
}
