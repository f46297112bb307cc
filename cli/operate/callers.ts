import { Failure } from '../../lib/core/failure.ts';
import type { JsonObject } from '../../lib/core/json.ts';
import { PRINCIPAL_ID } from '../../lib/core/principal.ts';
import { storeRecord } from '../../lib/stores/audit.ts';
import { restoreCaller, revokeCaller } from '../../lib/stores/callers.ts';
import { noteOperator } from '../../lib/stores/known-callers.ts';
import { operatorRecord, type Target } from '../project/target.ts';
import { sweepAccounts } from './accounts.ts';

export function isPrincipalId(id: string): boolean {
  return (PRINCIPAL_ID.test(id) && id === id.trim()) || id === 'anonymous';
}

export function checkedId(id: string): string {
  if (isPrincipalId(id)) return id;
  throw new Failure('invalid_input', `${id} is not a principal's id`, {
    hint: 'An id reads person:SUBJECT or service:CLIENT_ID; "principals list" shows those that have called.',
  });
}

/**
 * Audits a change that has been made. The change comes first, because an audit table that is down must not keep a
 * leaked token or a harmful tool alive.
 */
export async function recordChange(target: Target, action: string, details: JsonObject, done: string): Promise<void> {
  const record = operatorRecord(await target.operator(), action, details);
  await storeRecord(target.tables.audit, record, target.auditDays).catch((cause: unknown) => {
    throw new Failure('unavailable', `${done}, but the audit record could not be written`, { cause });
  });
  // The record stands without this, which only helps the console to find it.
  if (details.principal) await noteOperator(target.tables.callers, record.principal).catch(() => undefined);
}

/** Gives whether that changed anything. What changes nothing leaves no record. */
export async function revokeAccess(target: Target, id: string): Promise<boolean> {
  const wasActive = await revokeCaller(target.tables.callers, checkedId(id));
  try {
    if (wasActive) await recordChange(target, 'revoke', { principal: id }, `${id} is now revoked`);
  } finally {
    await sweepAccounts(target, id);
  }
  return wasActive;
}

export async function restoreAccess(target: Target, id: string): Promise<boolean> {
  const wasRevoked = await restoreCaller(target.tables.callers, checkedId(id));
  if (wasRevoked) await recordChange(target, 'restore', { principal: id }, `${id} is now active`);
  return wasRevoked;
}
