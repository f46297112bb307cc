import type { AuditRecord } from '../../lib/stores/audit.ts';
import type { Period } from '../operate/audit/period.ts';

const REPORT_EVERY_MS = 200;

export interface ReadProgress {
  records: number;
  /** How much of the period has been read, from 0 to 1. */
  share: number;
}

/** One line of the API's answer. Any number of lines of progress may come before the value or the error. */
export type Line<Value> = { progress: ReadProgress } | { value: Value } | { error: string };

/** Passes on records that come newest first, and says now and then how far back they have reached. */
export async function* withProgress(
  records: AsyncIterable<AuditRecord>,
  { since, until = new Date() }: Period,
  report: (progress: ReadProgress) => unknown,
): AsyncGenerator<AuditRecord> {
  const end = Math.min(until.getTime(), Date.now());
  let [count, reportedAt] = [0, Number.NEGATIVE_INFINITY];
  for await (const record of records) {
    count++;
    if (performance.now() - reportedAt >= REPORT_EVERY_MS) {
      reportedAt = performance.now();
      report({ records: count, share: (end - Date.parse(record.time)) / (end - since.getTime()) });
    }
    yield record;
  }
}
