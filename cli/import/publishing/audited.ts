import { setImmediate } from 'node:timers/promises';
import { Failure } from '../../../lib/core/failure.ts';
import { revisableRecord } from '../../../lib/stores/audit.ts';
import type { Audited } from '../../../lib/stores/notes/change.ts';
import { type ImportTarget, operatorRecord } from '../../project/target.ts';
import { warn } from '../../terminal/output.ts';

const UNCONFIRMED = { outcome: 'unknown', reason: '"history" shows whether it was published' } as const;
const OVERTAKEN = { outcome: 'refused', reason: 'another import finished first' } as const;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Lets `work` finish before a signal ends the process. The same signal a second time ends it at once. */
async function uninterrupted<Value>(work: () => Promise<Value>): Promise<Value> {
  let received: NodeJS.Signals | undefined;
  const hold = (signal: NodeJS.Signals) => {
    received = signal;
  };
  for (const signal of SIGNALS) process.once(signal, hold);
  try {
    return await work();
  } finally {
    // Node hands out signals after the replies of the same turn, so one may still be waiting.
    await setImmediate();
    for (const signal of SIGNALS) process.off(signal, hold);
    if (received) process.kill(process.pid, received);
  }
}

/**
 * Audits one change to a source. Its record is stored before the notes are published, and then given its outcome, so
 * even a process that is killed publishes nothing unrecorded.
 */
export function auditedAs(
  action: 'import' | 'rollback' | 'withhold' | 'forget',
  operator: string,
  target: ImportTarget,
): Audited {
  const store = revisableRecord(target.tables.audit, target.auditDays);
  const failing = (message: string) => (cause: Error) => {
    throw new Failure('unavailable', `${message} (${cause.message})`, { cause });
  };
  // Access that was taken away does not wait for the audit table.
  const unrecorded = (message: string) =>
    action === 'withhold'
      ? (cause: Error) => warn(`warning: the audit record of a withdrawal could not be written (${cause.message})`)
      : failing(message);
  return (details, write) =>
    uninterrupted(async () => {
      const record = operatorRecord(operator, action, details);
      await store({ ...record, ...UNCONFIRMED }).catch(
        unrecorded('nothing was published, because the audit record could not be written'),
      );
      const isPublished = await write();
      await store(isPublished ? record : { ...record, ...OVERTAKEN }).catch(
        unrecorded(`the notes were ${isPublished ? '' : 'not '}published, but the audit record still says "unknown"`),
      );
      return isPublished;
    });
}
