import { createHash } from 'node:crypto';
import type { Note } from './note.ts';

/**
 * One owner's notes in one source. No such group depends on another, so a caller learns nothing of those that they
 * cannot read.
 */
export interface OwnerNotes {
  owner: string;
  /** Changes with any of the notes. */
  digest: string;
  notes: readonly Note[];
  /** Its search index as the import saved it, if this release can open that. */
  savedIndex?: string | undefined;
  /** Its passages' vectors, if the reader's model made them. */
  savedVectors?: string | undefined;
}

export function notesDigest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('base64url').slice(0, 16);
}

/** By code unit: unlike `localeCompare`, the same on every machine. */
export function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

/** Groups in order of owner, and their notes in order of id. */
export function groupByOwner(all: readonly Note[]): OwnerNotes[] {
  const byOwner = new Map<string, Note[]>();
  for (const note of all.toSorted((a, b) => compareText(a.owner, b.owner) || compareText(a.id, b.id))) {
    const notes = byOwner.get(note.owner) ?? [];
    notes.push(note);
    byOwner.set(note.owner, notes);
  }
  return [...byOwner].map(([owner, notes]) => ({ owner, digest: notesDigest(notes), notes }));
}

export function notesIn(groups: readonly OwnerNotes[]): Note[] {
  return groups.flatMap(({ notes }) => notes);
}
