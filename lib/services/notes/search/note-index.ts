import { wordsIn } from '../../../safety/query-guard.ts';
import type { Note } from '../../../stores/notes/note.ts';
import { indexed } from './words.ts';

// A table of keys and values as one sorted string, which is searched where it lies. Opening it costs nothing, and a
// key takes its own length in memory, where a Map's takes about a hundred bytes.

/** Keys hold no space or `|`, and values no `|`. */
export function writeTable(rows: ReadonlyMap<string, readonly (string | number)[]>): string {
  const keys = [...rows.keys()].sort();
  return `|${keys.map((key) => `${key} ${rows.get(key)?.join()}|`).join('')}`;
}

/** The values under a key, with commas between them; empty if there are none. */
export function lookUp(table: string, key: string): string {
  let low = 0;
  let high = table.length - 1;
  while (low < high) {
    const start = table.lastIndexOf('|', Math.floor((low + high) / 2));
    const space = table.indexOf(' ', start);
    const end = table.indexOf('|', space);
    const found = table.slice(start + 1, space);
    if (found === key) return table.slice(space + 1, end);
    if (found < key) low = end;
    else high = start;
  }
  return '';
}

/** Raise it with any change to what is indexed, or to the libraries that do it: older indexes are then rebuilt. */
export const INDEX_VERSION = 4;

/**
 * Where a stem stands in a note. An entry is these bits, plus `BODY` for each time that it is in the body.
 * A stored index may also set 4 and 8, which are not read.
 */
export const NAME = 1;
export const LABELS = 2;
export const BODY = 16;

/** A table is written out at this many keys, which bounds the memory that building takes. */
const TABLE_KEYS = 100_000;

/** Each stem's entry, and the body's length in stems. The words before stemming are added to `spellings`. */
export function indexNote(note: Note, spellings: Set<string>): { entries: Map<string, number>; length: number } {
  function textStems(...texts: string[]): string[] {
    const words = wordsIn(texts.join('\n')).map(indexed);
    for (const word of words) for (const spelling of word.spellings) spellings.add(spelling);
    return words.flatMap(({ stems }) => stems);
  }
  const folders = note.id.split('/');
  const fileName = folders.pop() ?? '';
  const body = textStems(note.body);
  const fields = [
    [NAME, textStems(note.title, fileName, ...(note.aliases ?? []))],
    [LABELS, textStems(note.description ?? '', ...folders, ...(note.tags ?? []))],
  ] as const;
  const entries = new Map<string, number>();
  for (const stem of body) entries.set(stem, (entries.get(stem) ?? 0) + BODY);
  for (const [bit, stems] of fields) for (const stem of stems) entries.set(stem, (entries.get(stem) ?? 0) | bit);
  return { entries, length: body.length };
}

/**
 * The index of one owner's notes, as one line with tabs in it: each body's length in stems, and then tables. A table
 * gives each stem's notes and entries, in pairs; and, under `spellingKey`, the words before stemming.
 */
export function buildIndex(notes: readonly Note[]): string {
  const lengths: number[] = [];
  const tables: string[] = [];
  const rows = new Map<string, (string | number)[]>();
  const spellings = new Set<string>();
  const add = (key: string, ...values: (string | number)[]) => rows.get(key)?.push(...values) ?? rows.set(key, values);

  for (const [position, note] of notes.entries()) {
    const { entries, length } = indexNote(note, spellings);
    for (const [stem, entry] of entries) add(stem, position, entry);
    lengths.push(length);

    if (rows.size >= TABLE_KEYS || position === notes.length - 1) {
      for (const spelling of spellings) add(spellingKey(spelling, spelling.length), spelling);
      tables.push(writeTable(rows));
      rows.clear();
      spellings.clear();
    }
  }
  return [JSON.stringify(lengths), ...tables].join('\t');
}

export interface Postings {
  /** Visits each note that holds a stem, with the length of its body and the stem's entry. */
  forEachHolder(stem: string, visit: (note: Note, length: number, entry: number) => void): void;
}

/** One owner's notes, ready to search. */
export class NoteIndex implements Postings {
  readonly notes: readonly Note[];
  /** Of all the bodies, in stems. */
  readonly length: number;
  readonly #lengths: number[];
  readonly #tables: string[];

  /** @param built what `buildIndex` gave for the same notes, under this `INDEX_VERSION` */
  constructor(notes: readonly Note[], built = buildIndex(notes)) {
    const [lengths = '[]', ...tables] = built.split('\t');
    this.notes = notes;
    this.#lengths = JSON.parse(lengths);
    this.#tables = tables;
    this.length = this.#lengths.reduce((sum, length) => sum + length, 0);
  }

  forEachHolder(stem: string, visit: (note: Note, length: number, entry: number) => void): void {
    const pairs: number[] = JSON.parse(`[${this.#values(stem)}]`);
    for (let at = 0; at < pairs.length; at += 2) {
      const position = pairs[at] ?? 0;
      visit(this.notes[position] as Note, this.#lengths[position] ?? 0, pairs[at + 1] ?? 0);
    }
  }

  /** The notes' words of this length that have the first letter of `word`. */
  spellings(word: string, length: number): string[] {
    return this.#values(spellingKey(word, length)).split(',').filter(Boolean);
  }

  #values(key: string): string {
    return this.#tables.flatMap((table) => lookUp(table, key) || []).join();
  }
}

/** No stem begins with `~`. */
function spellingKey([firstLetter]: string, length: number): string {
  return `~${firstLetter}${length}`;
}
