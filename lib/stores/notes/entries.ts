import { remembered } from '../../core/remember.ts';
import { measureNotes } from './limits.ts';
import type { Note } from './note.ts';
import { notesDigest } from './owner-notes.ts';

const TELLING_LINES = 8;
const LINE_DIGEST_LENGTH = 8;
const PAGE_ID = /(?:^|\/)(?:\d+|[\da-f]{32})$/;

/** All that imports, rollbacks and the rules of access need to know of a note, whichever engine holds its text. */
export interface Entry extends Pick<Note, 'id' | 'owner' | 'title' | 'path'> {
  /** A digest of what a reader can tell of it. */
  content: string;
  bytes: number;
  /** Digests of its longest lines, by which it is known again under another name. */
  lines: string[];
  /** Whether it is a wiki's. Pages can share a path, and keep their ids wherever they go. */
  isPage: boolean;
}

/** Their digests. Headings and fences are left out, since many notes share them. */
export function longestLines(text: string, count: number): string[] {
  const lines = new Set(text.split('\n').map((line) => line.trim()));
  const longest = [...lines].filter((line) => /^[^#`]/.test(line)).sort((a, b) => b.length - a.length);
  return longest.slice(0, count).map((line) => notesDigest(line).slice(0, LINE_DIGEST_LENGTH));
}

export const entryOf = remembered((note: Note): Entry => {
  const { path, ...readable } = note;
  const fields = Object.entries(readable).filter(([, value]) => value !== undefined);
  return {
    id: note.id,
    owner: note.owner,
    title: note.title,
    path,
    content: notesDigest(fields.sort(([a], [b]) => (a < b ? -1 : 1))),
    bytes: measureNotes([note]).bytes,
    lines: longestLines(note.body, TELLING_LINES),
    isPage: PAGE_ID.test(note.id) && note.body.startsWith('Place: '),
  };
});

export function idsOf(notes: Iterable<{ id: string }>): Set<string> {
  return new Set(Array.from(notes, ({ id }) => id));
}

/** Ids, by what became of their notes. */
export interface Differences {
  added: string[];
  changed: string[];
  removed: string[];
  unchanged: number;
}

export function differencesBetween(before: readonly Entry[], after: readonly Entry[]): Differences {
  const former = new Map(before.map(({ id, content }) => [id, content]));
  const ids = idsOf(after);
  const added = [...ids].filter((id) => !former.has(id));
  const removed = [...former.keys()].filter((id) => !ids.has(id));
  const changed = after.filter(({ id, content }) => former.has(id) && former.get(id) !== content).map(({ id }) => id);
  return { added, changed, removed, unchanged: after.length - added.length - changed.length };
}

export function countDifferences(found: Differences): Record<'added' | 'changed' | 'removed', number> {
  return { added: found.added.length, changed: found.changed.length, removed: found.removed.length };
}
