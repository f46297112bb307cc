import type { OptionalKind } from '../../../lib/safety/redact/redactor.ts';
import type { Entry } from '../../../lib/stores/notes/entries.ts';
import type { Limit } from '../../../lib/stores/notes/limits.ts';
import type { Note } from '../../../lib/stores/notes/note.ts';
import type { Finding } from '../../../lib/stores/notes/withheld.ts';

/** What the source's earlier imports left. */
export interface Former {
  served: readonly Entry[];
  /** The ids of those, and of all that a rollback could bring back. */
  known: readonly string[];
  narrowings: number;
  /** The served notes with their text. */
  notes(): Promise<readonly Note[]>;
  fingerprints: readonly string[];
}

export const NEVER_IMPORTED: Former = { served: [], known: [], narrowings: 0, notes: async () => [], fingerprints: [] };

/** How to read a source of any kind. */
export interface ReadingOptions {
  /** Of every note that names none, and that `owners` does not cover. */
  owner?: string | undefined;
  /** Glob to owner. */
  owners?: Readonly<Record<string, string>> | undefined;
  exclude?: readonly string[] | undefined;
  /** What the ids will begin with once published. Links between notes carry it. */
  idPrefix?: string | undefined;
  redactKinds: readonly OptionalKind[];
  /** The config's `redact.keep`. */
  keep?: readonly string[] | undefined;
  /** By default, that of the built-in engine. */
  limit?: Limit | undefined;
  former?: Former | undefined;
  /** Told who may read what as soon as that is known, even if the reading then fails. The ids have their prefix. */
  learn?: ((findings: Finding[]) => Promise<void>) | undefined;
  progress?: ((done: number, total: number) => void) | undefined;
}

export interface FileError {
  file: string;
  /** The id that its note would have, as far as that can be told. */
  id: string;
  message: string;
}

/** What was read from a folder or a wiki. A wiki page's place in its tree stands for a file's path. */
export interface Reading {
  /** Redacted, and ready to publish. */
  notes: Note[];
  /** Each note's file, by its id. */
  files: Map<string, string>;
  /** Each names a file, and what was left out of it. */
  warnings: string[];
  /** The files that stop the import, unless it is told to skip them. */
  errors: FileError[];
  /** Those, and the faulty files that get only a warning. Any published copy of each stays. */
  refused: FileError[];
  /** How many files were not read, by extension; or how many pages, by cause. */
  leftOut: Record<string, number>;
  /** The git commit that the folder is checked out at. */
  commit?: string | undefined;
  /** For the next import of a wiki to know unchanged pages by. */
  fingerprints?: string[];
}
