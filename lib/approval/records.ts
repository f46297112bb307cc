import type { JsonObject } from '../core/json.ts';
import type { Telemetry } from '../core/telemetry.ts';
import type { Table } from '../platform/aws/table.ts';
import type { Approval, Verdict } from '../stores/approvals/approval.ts';
import { type AuditRecord, actionRecord, storeOnce } from '../stores/audit.ts';

const ACTIONS = { approved: 'approve', denied: 'deny', withdrawn: 'withdraw' } as const;

function recordsOf({ request, verdict, withdrawal, state, until }: Approval): AuditRecord[] {
  const { id: approvalId, principal, service, tool } = request;
  function record({ by: id, name, at }: Omit<Verdict, 'decision'>, action: string, more: JsonObject): AuditRecord {
    const details = { approvalId, principal, service, tool, ...more };
    return { ...actionRecord({ id, name }, action, details), time: at, isAction: true };
  }
  const answers = [verdict, withdrawal].flatMap((answer) =>
    answer
      ? record(answer, answer.breakGlass ? 'break-glass' : ACTIONS[answer.decision], { reason: answer.breakGlass })
      : [],
  );
  if (state !== 'lapsed') return answers;
  const asker = { by: principal, name: request.name, at: new Date(until).toISOString() };
  return [...answers, record(asker, 'lapse', { was: verdict ? 'approved' : 'waiting' })];
}

/** Puts a request's verdict, withdrawal and lapse in the audit trail, each under its own time. It never throws. */
export type RecordApproval = (approval: Approval) => Promise<void>;

/** Nothing runs when a request lapses, so whoever next looks at one records it. That also makes up for an outage. */
export function approvalRecorder(audit: Table, keepDays: number, telemetry: Telemetry): RecordApproval {
  return async (approval) => {
    const store = (record: AuditRecord): Promise<void> =>
      storeOnce(audit, record, `${approval.request.id}-${record.tool}`, keepDays).catch(() =>
        telemetry.log('error', 'audit record not stored', record),
      );
    await Promise.all(recordsOf(approval).map(store));
  };
}
