import { isObject } from '../../../lib/core/json.ts';
import type { Table } from '../../../lib/platform/aws/table.ts';
import type { AuditRecord } from '../../../lib/stores/audit.ts';
import { auditTrail, calledService } from '../../../lib/stores/audit-trail.ts';

/** A request waits for at most a day, and an approval can then be withdrawn for as long again. */
const LONGEST_STORY_MS = 2 * 86_400_000;

const VERDICTS: Record<string, string> = {
  approve: 'approved',
  deny: 'denied',
  withdraw: 'withdrawn',
  'break-glass': 'approved by breaking the glass',
  lapse: 'lapsed',
};

/** The request for approval that a call met, or that a person answered. */
export function requestOf(record: AuditRecord): string | undefined {
  const id = calledService(record) ? record.approvalId : isObject(record.arguments) && record.arguments.approvalId;
  return typeof id === 'string' ? id : undefined;
}

/** What became of a request, such as `approved by Ada`, if this record is of that. */
export function verdictIn(record: AuditRecord, show = (name: string): string => name): string | undefined {
  const verdict = !calledService(record) && requestOf(record) ? VERDICTS[record.tool] : undefined;
  if (record.tool === 'break-glass') return verdict && `${verdict}, by ${show(record.name)}`;
  return verdict && (record.tool === 'lapse' ? verdict : `${verdict} by ${show(record.name)}`);
}

/**
 * All the records of the requests that `records` have met, oldest first. A verdict is another person's record, so a
 * filter or the end of a period would part it from its call.
 */
export async function wholeStories(audit: Table, records: readonly AuditRecord[]): Promise<Map<string, AuditRecord[]>> {
  const stories = new Map<string, AuditRecord[]>();
  let [first, last] = [Number.POSITIVE_INFINITY, 0];
  for (const record of records) {
    const id = requestOf(record);
    if (!id) continue;
    stories.set(id, []);
    const time = Date.parse(record.time);
    first = Math.min(first, record.reason === 'approval needed' && record.asked ? time : time - LONGEST_STORY_MS);
    last = Math.max(last, time + LONGEST_STORY_MS);
  }
  if (stories.size === 0) return stories;
  for await (const record of auditTrail(audit, { since: new Date(first), until: new Date(last), ofApprovals: true }))
    stories.get(requestOf(record) ?? '')?.unshift(record);
  return stories;
}
