// One index holds a document for each version of a note, and no document ever changes. The table says which of them
// make up a set. So a set goes live with one write to the table, and a withdrawal or a rollback writes nothing here.
import * as z from 'zod';
import type { Table } from '../../../platform/aws/table.ts';
import type { SetLabel } from '../../../stores/notes/engine.ts';
import type { Entry } from '../../../stores/notes/entries.ts';
import type { StoredImport } from '../../../stores/notes/format.ts';
import { CLUSTER_LIMIT } from '../../../stores/notes/limits.ts';
import type { Note } from '../../../stores/notes/note.ts';
import { compareText, notesDigest } from '../../../stores/notes/owner-notes.ts';
import { readParts } from '../../../stores/notes/read.ts';
import { SEARCH_MAPPING, searchFields } from '../search/opensearch.ts';
import { lookupKeysOf, namesOfNote } from '../sources/link.ts';

/** Documents that were sent together share a second key, so that a set names them all in one word while it has them all. */
const LOT = 64;
const KEYWORD = { type: 'keyword' };

export const INDEX_DEFINITION = {
  settings: {
    number_of_shards: 1,
    auto_expand_replicas: '0-1',
    max_result_window: CLUSTER_LIMIT.notes,
    max_terms_count: CLUSTER_LIMIT.notes,
  },
  mappings: {
    dynamic: 'strict',
    properties: {
      ...SEARCH_MAPPING,
      keys: { ...KEYWORD, doc_values: false },
      id: KEYWORD,
      owner: KEYWORD,
      source: KEYWORD,
      revision: { type: 'long' },
      lookup: { ...KEYWORD, doc_values: false, ignore_above: 1000 },
      names: { type: 'text', analyzer: 'whitespace', similarity: 'boolean' },
      note: { type: 'object', enabled: false },
    },
  },
};

export function documentKey({ set }: SetLabel, position: number): string {
  return `${set.slice(-12)}.${Math.floor(position / LOT)}.${position % LOT}`;
}

function lotOf(key: string): string {
  return key.slice(0, key.lastIndexOf('.'));
}

/** Every three letters in a row, by which the names that are near a mistyped one are found. */
export function triples(names: readonly string[]): string {
  const letters = names.map((name) => [...name].slice(0, 100));
  return letters.flatMap((all) => all.slice(2).map((_, at) => all.slice(at, at + 3).join(''))).join(' ');
}

export function documentOf(note: Note, key: string, label: SetLabel, vectors?: Parameters<typeof searchFields>[1]) {
  const { id, owner } = note;
  const { source, revision } = label;
  const lookups = { lookup: lookupKeysOf(note), names: triples(namesOfNote(note)) };
  return { keys: [key, lotOf(key)], id, owner, source, revision, ...lookups, note, ...searchFields(note, vectors) };
}

export interface HeldEntry extends Entry {
  /** That of its document. */
  key: string;
}

/** What a reader must know of a set. Its size grows with the edits since the first import, and hardly with the notes. */
export interface Members {
  keys: string[];
  /** By owner. Each changes with any of that owner's notes, and with no other's. */
  digests: [owner: string, digest: string][];
}

export function membersOf(entries: readonly HeldEntry[]): Members {
  const lots = new Map<string, number>();
  const owners = new Map<string, string[]>();
  for (const { key, owner, content } of entries) {
    lots.set(lotOf(key), (lots.get(lotOf(key)) ?? 0) + 1);
    owners.get(owner)?.push(content) ?? owners.set(owner, [content]);
  }
  return {
    keys: [...new Set(entries.map(({ key }) => (lots.get(lotOf(key)) === LOT ? lotOf(key) : key)))],
    digests: [...owners].sort(([a], [b]) => compareText(a, b)).map(([owner, all]) => [owner, notesDigest(all.sort())]),
  };
}

export async function readMembers(table: Table, set: StoredImport): Promise<Members | undefined> {
  return JSON.parse((await readParts(table, set, 'index')) ?? 'null') ?? undefined;
}

export const noteHits = z
  .object({
    hits: z.object({
      total: z.object({ value: z.number() }),
      hits: z.array(z.object({ _source: z.object({ note: z.custom<Note>() }) })),
    }),
  })
  .transform(({ hits }) => ({ total: hits.total.value, notes: hits.hits.map(({ _source }) => _source.note) }));
