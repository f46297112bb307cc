import { Failure } from '../../core/failure.ts';
import type { Item } from '../../platform/aws/table.ts';
import { DEFAULT_SOURCE } from './source-name.ts';

/**
 * The stored format, which docs/develop.md describes. The head lists every source and its last imports. An import's
 * notes are a set: gzipped texts, each cut into items. Every later release must go on reading formats 1 and 2.
 */
export const FORMAT = 2;

/**
 * `notes` is a JSON array of `OwnerNotes`, and `index` and `vectors` have a line for each of them. A set that OpenSearch
 * holds has only its `entries`, and as its `index` the keys of its documents.
 */
export const BLOBS = ['notes', 'index', 'vectors', 'entries'] as const;
export type Blob = (typeof BLOBS)[number];

export interface Size {
  notes: number;
  bytes: number;
}

/** How a set was made ready for search. */
export interface Indexing {
  indexVersion: number;
  /** The id of the model that made its vectors, if it has any. */
  model?: string | undefined;
  /** The config's `index`, if OpenSearch holds its notes. */
  cluster?: string | undefined;
}

export interface StoredImport extends Indexing {
  /** Counts the source's imports, from 1. */
  number: number;
  /** The number of the import that was live before it. */
  replaced?: number | undefined;
  set: string;
  /** How many items hold each text. */
  parts: Partial<Record<Blob, number>>;
  /** The optional kinds that were redacted before indexing. */
  redactKinds: readonly string[];
  // Format 1 recorded none of the rest.
  size?: Size | undefined;
  counts?: { added: number; changed: number; removed: number };
  time?: string;
  by?: string | undefined;
  commit?: string | undefined;
  // Release 0.2 recorded none of the rest.
  /** Which of its notes their owners may no longer have, as withheld.ts writes it. */
  withheld?: string | undefined;
  /** The import as it was read, if this set stands for it while some of its notes are withheld. */
  whole?: StoredImport;
}

export interface Source {
  name: string;
  /** Rises with each change to it. */
  revision: number;
  /** The import that readers are served. */
  live: StoredImport;
  /** Those that a rollback can go to. */
  others: StoredImport[];
  /** Counts the changes that took a note from an owner. */
  narrowings?: number;
  /** That of its latest import, if that has been forgotten. No number is used twice. */
  lastNumber?: number;
}

export interface Head {
  /** Rises with each change to any source. It is 0 before the first import. */
  revision: number;
  sources: Source[];
  /** Those that were deleted whole. Their revisions tell what they left behind from a new import of the same name. */
  removed: Pick<Source, 'name' | 'revision'>[];
}

export const HEAD_KEY = { pk: { S: 'head' }, sk: { S: 'head' } };

/** Each part has a partition key of its own, because a partition takes only 1 MB of writes a second. */
export function partKey(set: string, blob: Blob, part: number): Item {
  return { pk: { S: `${blob}#${part}#${set}` }, sk: { S: 'part' } };
}

export function headItem({ revision, sources, removed }: Head): Item {
  return {
    ...HEAD_KEY,
    format: { N: String(FORMAT) },
    revision: { N: String(revision) },
    sources: { S: JSON.stringify(sources) },
    removed: { S: JSON.stringify(removed) },
  };
}

export function parseHead(item: Item | undefined): Head {
  if (!item) return { revision: 0, sources: [], removed: [] };
  const [format, revision] = [Number(item.format?.N), Number(item.revision?.N)];
  if (format > FORMAT) {
    const message = `the notes are stored in format ${format}, and this release reads up to ${FORMAT}`;
    throw new Failure('unavailable', message, { hint: 'Upgrade notes-mcp to the release that imported them.' });
  }
  const sources = format === 1 ? [formatOneSource(item, revision)] : JSON.parse(item.sources?.S ?? '');
  return { revision, sources, removed: JSON.parse(item.removed?.S ?? '[]') };
}

function formatOneSource(item: Item, revision: number): Source {
  const live = {
    number: revision,
    set: item.set?.S ?? '',
    parts: { notes: Number(item.notesParts?.N), index: Number(item.indexParts?.N) },
    indexVersion: Number(item.indexVersion?.N),
    redactKinds: item.redactKinds?.S?.split(',').filter(Boolean) ?? [],
  };
  return { name: DEFAULT_SOURCE, revision, live, others: [] };
}

export function sourceIn({ sources }: Head, name: string): Source | undefined {
  return sources.find((source) => source.name === name);
}

export function revisionOf({ sources, removed }: Head, name: string): number {
  return [...sources, ...removed].find((source) => source.name === name)?.revision ?? 0;
}

/** As they were read, newest first. */
export function storedImports(source: Source | undefined): StoredImport[] {
  return source ? [source.live.whole ?? source.live, ...source.others].sort((a, b) => b.number - a.number) : [];
}

/** Every set that must stay stored. */
export function keptSets(source: Source | undefined): StoredImport[] {
  return source?.live.whole ? [source.live, ...storedImports(source)] : storedImports(source);
}

export function lastNumber(source: Source | undefined): number {
  return Math.max(source?.lastNumber ?? 0, storedImports(source)[0]?.number ?? 0);
}

/** Says so if a set was not redacted of the kinds now chosen. Its index then holds too much, or its text too little. */
export function redactionMismatch(imported: StoredImport, redactKinds: readonly string[]): string | undefined {
  const spelled = (kinds: readonly string[]) => [...new Set(kinds)].sort().join(',') || 'none';
  const [stored, wanted] = [imported.redactKinds, redactKinds].map(spelled);
  if (stored === wanted) return undefined;
  return `the published notes were imported with NOTES_REDACT=${stored}, but it is now ${wanted}`;
}
