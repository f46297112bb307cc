import { Failure } from '../../core/failure.ts';
import type { Table } from '../../platform/aws/table.ts';
import { type Differences, differencesBetween } from './differences.ts';
import { type Head, type Source, type StoredImport, sourceIn, storedImports } from './format.ts';
import { withSizes } from './neighbours.ts';
import type { Note } from './note.ts';
import { compareText } from './owner-notes.ts';
import { readHead, readNotes } from './read.ts';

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
  const { size = { notes: null, bytes: null }, counts = { added: null, changed: null, removed: null } } = imported;
  const current = imported === source.live;
  return { source: source.name, number, current, replaced, time, by, commit, ...size, ...counts };
}

/** What going from one of a source's imports to another adds, changes and removes; with the notes of both. */
export async function compareImports(
  table: Table,
  { source: name, from, to }: { source: string; from: number; to: number },
): Promise<Differences & { before: Note[]; after: Note[] }> {
  const source = knownSource(await readHead(table), name);
  const read = (number: number) => wholeNotes(table, keptImport(source, number));
  const [before, after] = await Promise.all([read(from), read(to)]);
  return { ...differencesBetween(before, after), before, after };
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

async function wholeNotes(table: Table, imported: StoredImport): Promise<Note[]> {
  const notes = await readNotes(table, imported);
  if (notes) return notes;
  throw damaged(imported);
}

export function damaged({ number }: StoredImport): Failure {
  const hint = 'Choose another, or import its folder again.';
  return new Failure('unavailable', `part of import ${number} is missing`, { hint });
}
