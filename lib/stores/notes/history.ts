import { Failure } from '../../core/failure.ts';
import type { Table } from '../../platform/aws/table.ts';
import type { NotesStore } from './engine.ts';
import { type Differences, differencesBetween, type Entry } from './entries.ts';
import { type Head, type Source, type StoredImport, sourceIn, storedImports } from './format.ts';
import { withSizes } from './neighbours.ts';
import type { Note } from './note.ts';
import { compareText } from './owner-notes.ts';
import { readEntries, readHead } from './read.ts';

/** What is `null` was not recorded: format 1 holds little, and a folder may be outside git. */
export interface HistoryEntry {
  source: string;
  number: number;
  /** Whether readers are served this one. */
  current: boolean;
  replaced: number | null;
  time: string | null;
  by: string | null;
  commit: string | null;
  notes: number | null;
  bytes: number | null;
  added: number | null;
  changed: number | null;
  removed: number | null;
}

/** The imports that are kept, of one source or of all: by source, and then newest first. */
export async function importHistory(table: Table, name?: string): Promise<HistoryEntry[]> {
  const head = await withSizes(table, await readHead(table));
  const sources = name === undefined ? head.sources : [knownSource(head, name)];
  return sources
    .toSorted((a, b) => compareText(a.name, b.name))
    .flatMap((source) => storedImports(source).map((imported) => historyEntry(source, imported)));
}

function historyEntry(source: Source, imported: StoredImport): HistoryEntry {
  const { number, replaced = null, time = null, by = null, commit = null } = imported;
  const { counts = { added: null, changed: null, removed: null } } = imported;
  const current = number === source.live.number;
  const { size = { notes: null, bytes: null } } = current ? source.live : imported;
  return { source: source.name, number, current, replaced, time, by, commit, ...size, ...counts };
}

/**
 * What going from one of a source's imports to another adds, changes and removes; with those notes, from both.
 *
 * @param pair.only as a rollback's dry run has found them, which leaves out the notes that it would withhold
 */
export async function compareImports(
  store: NotesStore,
  pair: { source: string; from: number; to: number; only?: Differences | undefined },
): Promise<Differences & { before: Note[]; after: Note[] }> {
  const source = knownSource(await readHead(store.table), pair.source);
  const from = pair.only ? source.live : keptImport(source, pair.from);
  const to = keptImport(source, pair.to);
  const found = pair.only ?? differencesBetween(await wholeEntries(store, from), await wholeEntries(store, to));
  const before = await wholeNotes(store, from, new Set([...found.removed, ...found.changed]));
  const after = await wholeNotes(store, to, new Set([...found.added, ...found.changed]));
  return { ...found, before, after };
}

export function knownSource(head: Head, name: string): Source {
  const source = sourceIn(head, name);
  if (source) return source;
  const names = head.sources.map((other) => other.name).sort();
  const hint = names.length > 0 ? `Name one with --source: ${names.join(', ')}.` : 'Nothing has been imported yet.';
  throw new Failure('not_found', `there is no source ${name}`, { hint });
}

export function keptImport(source: Source, number: number): StoredImport {
  const imports = storedImports(source);
  const found = imports.find((imported) => imported.number === number);
  if (found) return found;
  throw new Failure('not_found', `the source ${source.name} has no import ${number} in its history`, {
    hint: `It has ${imports.map((imported) => imported.number).join(', ')}.`,
  });
}

async function wholeEntries({ table }: NotesStore, imported: StoredImport): Promise<Entry[]> {
  const entries = await readEntries(table, imported);
  if (entries) return entries;
  throw damaged(imported);
}

export async function wholeNotes(store: NotesStore, imported: StoredImport, ids: ReadonlySet<string>): Promise<Note[]> {
  const notes = await store.engineOf(imported).read(imported, ids);
  if (notes) return notes;
  throw damaged(imported);
}

export function damaged({ number }: StoredImport): Failure {
  const hint = 'Choose another, or import its folder again.';
  return new Failure('unavailable', `part of import ${number} is missing`, { hint });
}
