import { Failure } from '../../core/failure.ts';
import type { Table } from '../../platform/aws/table.ts';
import type { NotesStore } from './engine.ts';
import { type Entry, idsOf } from './entries.ts';
import { type Head, type Indexing, type Size, type Source, type StoredImport, sourceIn } from './format.ts';
import { checkMemory, checkSize, type Limit } from './limits.ts';
import { readEntries } from './read.ts';
import { DEFAULT_SOURCE, idPrefix } from './source-name.ts';

export function sizeOf(entries: readonly Entry[]): Size {
  return { notes: entries.length, bytes: entries.reduce((sum, { bytes }) => sum + bytes, 0) };
}

/** Format 1 did not record a set's size, so it is worked out, and then stored with the next head. */
export async function withSizes(table: Table, head: Head): Promise<Head> {
  const sized = async (live: StoredImport) =>
    live.size ? live : { ...live, size: sizeOf((await readEntries(table, live)) ?? []) };
  const sources = head.sources.map(async (source) => ({ ...source, live: await sized(source.live) }));
  return { ...head, sources: await Promise.all(sources) };
}

/** Refuses to make these the notes of the source `name` if they do not fit, or take an id of another source. */
export async function checkBeside(
  { table, memoryMb }: NotesStore,
  head: Head,
  name: string,
  entries: readonly Entry[],
  { limit, indexing }: { limit: Limit; indexing: Indexing },
): Promise<void> {
  const others = head.sources.filter((other) => other.name !== name);
  const size = sizeOf(entries);
  const sizes = others.map(({ live }) => (live.cluster === indexing.cluster && live.size) || sizeOf([]));
  checkSize(size, sizes, limit);
  if (memoryMb !== undefined) {
    const beside = others.map(({ live }) => live);
    checkMemory({ ...indexing, size }, sourceIn(head, name)?.live, beside, memoryMb);
  }

  const ids = idsOf(entries);
  // Only the default source's ids have no prefix, so it is one of any two that clash.
  const mayClash = (other: Source) =>
    entries.some(({ id }) => id.startsWith(idPrefix(other.name))) && [name, other.name].includes(DEFAULT_SOURCE);
  for (const other of others.filter(mayClash)) {
    const taken = (await readEntries(table, other.live))?.find(({ id }) => ids.has(id));
    if (!taken) continue;
    const message = `the id "${taken.id}" is taken by the source ${other.name}, so nothing was published`;
    throw new Failure('invalid_input', message, {
      hint: `Choose another --source, or take that note out of ${other.name} first: "import --source ${other.name} --empty" takes them all out.`,
    });
  }
}
