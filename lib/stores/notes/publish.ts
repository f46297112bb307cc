import { randomUUID } from 'node:crypto';
import { clip } from '../../core/clip.ts';
import type { Table } from '../../platform/aws/table.ts';
import { type Change, type ChangeOptions, changeSource, type Planner } from './change.ts';
import { countDifferences, type Differences } from './differences.ts';
import { redactionMismatch, type Source, type StoredImport, sourceIn, storedImports } from './format.ts';
import { measureNotes } from './limits.ts';
import type { Note } from './note.ts';
import { groupByOwner, notesDigest, notesIn } from './owner-notes.ts';
import { packParts, writeParts } from './parts.ts';
import { readParts, readVectors } from './read.ts';
import { DEFAULT_SOURCE } from './source-name.ts';

export const IMPORTS_KEPT = 5;
const MAX_NAME_LENGTH = 200;
const VECTORS_LOST = 'warning: this import has no model, so these notes will now be found by their words alone';

/** The store keeps each owner's search index and vectors, and does not look inside them. */
export interface Indexer {
  version: number;
  /** Gives one line. */
  build(notes: readonly Note[]): string;
  vectors?: {
    model: string;
    /** Gives one line for each owner. `earlier` is what the same model gave for the notes that these replace. */
    build(byOwner: readonly (readonly Note[])[], earlier: readonly string[]): Promise<string[]>;
  };
}

export interface PublishOptions extends ChangeOptions {
  source?: string | undefined;
  /** The optional kinds that the notes were redacted of. */
  redactKinds?: readonly string[];
  /** Who is importing, and from which git commit. */
  by?: string | undefined;
  commit?: string | undefined;
  /** Picks the published notes that stay, although they are not among the new ones. */
  carryOver?: (published: readonly Note[]) => Note[];
}

/** Replaces one source's notes. They are stored as they are: redact them, and put the source's prefix on their ids. */
export function publishSource(
  to: Table,
  given: readonly Note[],
  indexer: Indexer,
  options: PublishOptions,
): Promise<Change> {
  const { source: name = DEFAULT_SOURCE, redactKinds = [], by, commit, carryOver, progress } = options;

  const planner: Planner = async (table, head, published) => {
    const source = sourceIn(head, name);
    const notes = [...given, ...(carryOver?.(published ?? []) ?? [])];
    const groups = groupByOwner(notes);
    const mismatch = source && redactionMismatch(source.live, redactKinds);
    if (mismatch) progress?.(`warning: ${mismatch}`);
    const earlier = source && indexer.vectors && (await readVectors(table, source.live, indexer.vectors.model));
    const isPublished =
      source?.live.indexVersion === indexer.version &&
      !mismatch &&
      (!indexer.vectors || earlier !== undefined) &&
      published !== undefined &&
      notesDigest(published) === notesDigest(notesIn(groups)) &&
      // Importing again is the remedy for a damaged set.
      (await readParts(table, source.live, 'index')) !== undefined;

    async function prepare(differences: Differences): Promise<Source> {
      progress?.(`Indexing and publishing ${notes.length} note${notes.length === 1 ? '' : 's'}`);
      const byOwner = groups.map((group) => group.notes);
      const vectors = await indexer.vectors?.build(byOwner, earlier ?? []);
      if (source?.live.model && !vectors && notes.length > 0) progress?.(VECTORS_LOST);
      const parts = packParts(groups, byOwner.map(indexer.build), vectors);
      const next = withImport(name, source, {
        set: randomUUID(),
        parts: {
          notes: parts.notes.length,
          index: parts.index.length,
          ...(vectors && { vectors: parts.vectors.length }),
        },
        indexVersion: indexer.version,
        model: indexer.vectors?.model,
        redactKinds,
        size: measureNotes(notes),
        counts: countDifferences(differences),
        time: new Date().toISOString(),
        by: by && clip(by, MAX_NAME_LENGTH),
        commit,
      });
      await writeParts(table, next, parts);
      return next;
    }
    return isPublished ? { notes } : { notes, prepare };
  };
  return changeSource(to, name, planner, options);
}

/** The import that is replaced is always kept, even if a rollback had made the oldest live, so this can be undone. */
function withImport(name: string, source: Source | undefined, imported: Omit<StoredImport, 'number'>): Source {
  const number = (storedImports(source)[0]?.number ?? 0) + 1;
  const earlier = source ? [source.live, ...storedImports(source).filter((one) => one !== source.live)] : [];
  return {
    name,
    revision: (source?.revision ?? 0) + 1,
    live: { number, replaced: source?.live.number, ...imported },
    others: earlier.slice(0, IMPORTS_KEPT - 1),
  };
}
