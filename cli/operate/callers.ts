import * as z from 'zod';
import { Failure } from '../../lib/core/failure.ts';
import type { JsonObject } from '../../lib/core/json.ts';
import { PRINCIPAL_ID } from '../../lib/core/principal.ts';
import { ACCOUNT_PATHS } from '../../lib/identity/credentials/personal.ts';
import { askParty, jsonPost } from '../../lib/identity/oauth-client/tokens.ts';
import { storeRecord } from '../../lib/stores/audit.ts';
import { restoreCaller, revokeCaller } from '../../lib/stores/callers.ts';
import { connectedServices } from '../../lib/stores/connections.ts';
import { noteOperator } from '../../lib/stores/known-callers.ts';
import { operatorRecord, type Target } from '../project/target.ts';
import { warn } from '../terminal/output.ts';

const swept = z.object({ notRevoked: z.array(z.string()) });

/** A revoked person's grants are of no use here already. This has the sign-in Lambda delete them, and revoke them upstream. */
async function sweepAccounts({ url, tables }: Target, id: string): Promise<void> {
  const services = await connectedServices(tables.callers, id).catch(() => undefined);
  if (services?.length === 0) return;
  const lambda = { who: 'the sign-in Lambda', timeoutMs: 28_000 };
  const request = jsonPost({ principal: id, services });
  const reply = await askParty(lambda, new URL(ACCOUNT_PATHS.sweep, url).href, request).catch(() => undefined);
  const left = swept.safeParse(reply?.json).data?.notRevoked;
  if (!left) warn(`warning: the sign-in Lambda did not answer, so no third party was told. Revoke ${id} again.`);
  for (const service of left ?? [])
    warn(
      `note: the third party of ${service} did not take the tokens back. They are deleted here; end the grant there too.`,
    );
}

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
