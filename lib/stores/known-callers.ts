import { itemsUnder, type Table } from '../platform/aws/table.ts';
import { callerKey } from './callers.ts';

export interface KnownCaller {
  id: string;
  kind: string;
  name: string | null;
  lastSeen: string | null;
  /** The assistant or job of that request. An item of format 1 has none. */
  client?: string | undefined;
  state: 'active' | 'revoked';
}

/** Everyone who has called or is revoked, in the order of their ids. */
export async function listCallers(callers: Table): Promise<KnownCaller[]> {
  const rows = new Map<string, KnownCaller>();
  for await (const item of itemsUnder(callers, 'seen#', 'revoked#')) {
    const [, kind, id = ''] = /^(\w+)#(.*)$/s.exec(item.pk?.S ?? '') ?? [];
    const row = rows.get(id) ?? { id, kind: id.replace(/:.*/s, ''), name: null, lastSeen: null, state: 'active' };
    const seen = { name: item.displayName?.S ?? null, lastSeen: item.lastSeen?.S ?? null, client: item.lastClient?.S };
    rows.set(id, { ...row, ...(kind === 'revoked' ? { state: 'revoked' } : seen) });
  }
  return [...rows.values()].sort((a, b) => a.id.localeCompare(b.id));
}

/** Notes who has revoked or restored someone, so that those records can be found by the audit table's index. */
export async function noteOperator(callers: Table, principal: string): Promise<void> {
  await callers('PutItem', { Item: callerKey('operator', principal) });
}

export async function listOperators(callers: Table): Promise<string[]> {
  const operators: string[] = [];
  for await (const { pk } of itemsUnder(callers, 'operator#')) operators.push(String(pk?.S).replace(/^\w+#/, ''));
  return operators;
}
