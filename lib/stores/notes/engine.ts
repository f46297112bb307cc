import type { Table } from '../../platform/aws/table.ts';
import type { Blob, Head, Indexing, StoredImport } from './format.ts';
import type { Limit } from './limits.ts';
import type { Note } from './note.ts';

/** A new set, and the revision of its source at which it is to go live. */
export interface SetLabel {
  set: string;
  source: string;
  revision: number;
}

/** What the table is to hold for a set. */
export interface Packed extends Indexing {
  texts: Partial<Record<Blob, string>>;
}

/** Some of the notes of a stored set. */
export interface Picked {
  from: StoredImport;
  ids: ReadonlySet<string>;
}

/** Holds the notes' text and their index. Which set is served, the history and who may read what are the table's. */
export interface Engine {
  /** How it indexes a new set. */
  indexing: Indexing;
  limit: Limit;
  /** @param earlier the set that these notes replace, whose work may be used again */
  pack(notes: readonly Note[], label: SetLabel, earlier: StoredImport | undefined): Promise<Packed>;
  /** A set made of stored notes. It needs no model and no server but the table, so that a withdrawal needs neither. */
  pick(base: Picked, others: Picked): Promise<Packed>;
  /** A set's notes, or those with these ids. `undefined` if the set is damaged. */
  read(from: StoredImport, ids?: ReadonlySet<string>): Promise<Note[] | undefined>;
  isWhole(imported: StoredImport): Promise<boolean>;
  /** Deletes what it holds outside the table for this source, unless `head` keeps it or it may yet be published. */
  clear?(head: Head, source: string): Promise<void>;
}

/** Where a stack keeps its notes. */
export interface NotesStore {
  table: Table;
  /** The one that takes new imports. */
  engine: Engine;
  /** The one that holds a stored set, which is another for a while after the config has changed engines. */
  engineOf(imported: StoredImport): Engine;
  /** That of the MCP Lambda, where it has a limit that is known. */
  memoryMb?: number | undefined;
}
