import { hasCalled } from '../../lib/stores/callers.ts';
import { type KnownCaller, listCallers } from '../../lib/stores/known-callers.ts';
import { restoreAccess, revokeAccess } from '../operate/callers.ts';
import type { Target } from '../project/target.ts';
import { print, printJson, printTable, warn } from '../terminal/output.ts';

function callerRow({ id, kind, name, lastSeen, state, client }: KnownCaller): string[] {
  return [id, kind, name ?? '-', lastSeen ?? 'never', state, client ?? '-'];
}

export async function listPrincipals({ tables }: Target, { json }: { json?: boolean }): Promise<void> {
  const sorted = await listCallers(tables.callers);
  if (json) printJson(sorted);
  else if (sorted.length === 0) print('Nobody has called yet.');
  else printTable(['ID', 'KIND', 'NAME', 'LAST SEEN', 'STATE', 'CLIENT'], sorted.map(callerRow));
}

function report(id: string, state: KnownCaller['state'], json: boolean | undefined): void {
  if (json) printJson({ id, state });
  else print(`${id} is ${state} from its next request on.`);
}

export async function revoke(target: Target, id: string, { json }: { json?: boolean }): Promise<void> {
  const wasActive = await revokeAccess(target, id);
  report(id, 'revoked', json);
  if (!wasActive) warn(`note: ${id} was revoked already.`);
  if (await hasCalled(target.tables.callers, id)) return;
  warn(`note: ${id} has never called. If that is a surprise, compare it with "principals list".`);
}

export async function restore(target: Target, id: string, { json }: { json?: boolean }): Promise<void> {
  const wasRevoked = await restoreAccess(target, id);
  report(id, 'active', json);
  if (!wasRevoked) warn(`note: ${id} was not revoked.`);
}
