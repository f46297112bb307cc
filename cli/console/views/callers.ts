import { type Connection, listConnections } from '../../../lib/stores/connections.ts';
import { type KnownCaller, listCallers } from '../../../lib/stores/known-callers.ts';
import type { Target } from '../../project/target.ts';

export interface CallerView extends KnownCaller {
  connections: Connection[];
}

export async function callersView({ tables: { callers } }: Target): Promise<CallerView[]> {
  const [known, connections] = await Promise.all([listCallers(callers), listConnections(callers)]);
  const rows = new Map<string, CallerView>(known.map((caller) => [caller.id, { ...caller, connections: [] }]));
  for (const connection of connections) {
    const { principal: id, name } = connection;
    // A person may connect an account before their first call.
    const row = rows.get(id) ?? { id, kind: 'person', name, lastSeen: null, state: 'active', connections: [] };
    rows.set(id, { ...row, connections: [...row.connections, connection] });
  }
  return [...rows.values()];
}
