import { afterEach, beforeEach } from 'vitest';
import { startDynamoDb } from '../../../cli/local/dynamodb.ts';
import { allItems, type Table } from '../../../lib/platform/aws/table.ts';
import { builtInSource } from '../../../lib/services/notes/sources/built-in.ts';
import { notesStore } from '../../../lib/services/notes/sources/publish.ts';
import { readHead } from '../../../lib/stores/notes/read.ts';
import { rollBackSource } from '../../../lib/stores/notes/rollback.ts';

export const ALL = { owners: ['oncall', 'platform'], offset: 0, limit: 100 };
export const setOf = (body: string, prefix = '') =>
  ALL.owners.map((owner) => ({ id: `${prefix}${owner}/a`, owner, title: 'A', body }));
export const [FORMER, NEXT, RIVAL] = [setOf('former'), setOf('next'), setOf('rival')];

let dynamodb;

/** Gives each test of this file an empty `table`. */
export function useEmptyTable() {
  beforeEach(async () => {
    dynamodb = await startDynamoDb(0);
  });
  afterEach(() => dynamodb.stop());
}

export const table: Table = (operation, input) => dynamodb.tables.notes(operation, input);

export const instance = (options = {}) =>
  builtInSource({ table, fallback: undefined, redactKinds: [], warn() {}, ...options });
export const served = async (source = instance()) => (await source.list(ALL)).notes;
export const goBack = (options = {}) => rollBackSource(notesStore(table), { source: 'default', ...options });
export const liveImport = async () => (await readHead(table)).sources[0].live;

/** How many sets are stored that no history lists. */
export async function straySets(): Promise<number> {
  const sets = new Set();
  for await (const item of allItems(table, 'Scan', {})) if (item.sk.S === 'part') sets.add(item.set.S);
  for (const { live, others } of (await readHead(table)).sources)
    for (const { set } of [live, ...others]) sets.delete(set);
  return sets.size;
}
