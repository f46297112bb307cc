import { gunzipSync } from 'node:zlib';
import { remembered } from '../../core/remember.ts';
import type { Table } from '../../platform/aws/table.ts';
import { type Entry, entryOf } from './entries.ts';
import { type Blob, HEAD_KEY, type Head, parseHead, partKey, type StoredImport } from './format.ts';
import type { Note } from './note.ts';
import type { OwnerNotes } from './owner-notes.ts';

export async function readHead(table: Table): Promise<Head> {
  return parseHead((await table('GetItem', { Key: HEAD_KEY, ConsistentRead: true })).Item);
}

/** An import's notes by owner, or `undefined` if its set is damaged, or later imports have cleared it. */
export async function readGroups(
  table: Table,
  from: StoredImport,
  withIndexes = true,
): Promise<OwnerNotes[] | undefined> {
  const [notes, index] = await Promise.all([
    readParts(table, from, 'notes'),
    withIndexes ? readParts(table, from, 'index') : '',
  ]);
  if (notes === undefined || index === undefined) return undefined;
  const groups: OwnerNotes[] = JSON.parse(notes);
  const lines = index.split('\n');
  return withIndexes ? groups.map((group, position) => ({ ...group, savedIndex: lines[position] })) : groups;
}

export async function readNotes(table: Table, from: StoredImport): Promise<Note[] | undefined> {
  return (await readGroups(table, from, false))?.flatMap(({ notes }) => notes);
}

/** A set never changes, and an import asks for each kept one several times. Each store has a `Table` of its own. */
const entriesRead = remembered((_: Table) => new Map<string, Entry[] | undefined>());

export async function readEntries(table: Table, from: StoredImport): Promise<Entry[] | undefined> {
  const known = entriesRead(table);
  async function read(): Promise<Entry[] | undefined> {
    if (!from.cluster) return (await readNotes(table, from))?.map(entryOf);
    return JSON.parse((await readParts(table, from, 'entries')) ?? 'null') ?? undefined;
  }
  if (!known.get(from.set)) known.set(from.set, await read());
  return known.get(from.set);
}

/** A line for each owner, or `undefined` unless this very model made them and they are whole. */
export async function readVectors(table: Table, from: StoredImport, model: string): Promise<string[] | undefined> {
  return from.model === model ? (await readParts(table, from, 'vectors'))?.split('\n') : undefined;
}

export async function readParts(table: Table, from: StoredImport, blob: Blob): Promise<string | undefined> {
  const parts = await Promise.all(
    Array.from({ length: from.parts[blob] ?? 0 }, async (_, part) => {
      const { Item } = await table('GetItem', { Key: partKey(from.set, blob, part), ConsistentRead: true });
      return Buffer.from(Item?.data?.B ?? '', 'base64');
    }),
  );
  if (parts.some((part) => part.length === 0)) return undefined;
  try {
    return gunzipSync(Buffer.concat(parts)).toString();
  } catch {
    return undefined;
  }
}
