import { isDeepStrictEqual } from 'node:util';
import type { Note } from './note.ts';

/** Ids, by what became of their notes. */
export interface Differences {
  added: string[];
  changed: string[];
  removed: string[];
  unchanged: number;
}

/** What a reader can tell of a note. */
function comparedContent({ path: _, ...note }: Note): object {
  return Object.fromEntries(Object.entries(note).filter(([, value]) => value !== undefined));
}

export function differencesBetween(before: readonly Note[], after: readonly Note[]): Differences {
  const former = new Map(before.map((note) => [note.id, comparedContent(note)]));
  const ids = new Set(after.map(({ id }) => id));
  const added = [...ids].filter((id) => !former.has(id));
  const removed = [...former.keys()].filter((id) => !ids.has(id));
  const changed = after
    .filter((note) => former.has(note.id) && !isDeepStrictEqual(former.get(note.id), comparedContent(note)))
    .map(({ id }) => id);
  return { added, changed, removed, unchanged: after.length - added.length - changed.length };
}

export function countDifferences({
  added,
  changed,
  removed,
}: Differences): Record<'added' | 'changed' | 'removed', number> {
  return { added: added.length, changed: changed.length, removed: removed.length };
}
