import { Failure } from '../../core/failure.ts';
import type { Table } from '../../platform/aws/table.ts';
import type { Head, Source, StoredImport } from './format.ts';
import { checkSize, measureNotes } from './limits.ts';
import type { Note } from './note.ts';
import { readNotes } from './read.ts';
import { DEFAULT_SOURCE, idPrefix } from './source-name.ts';

/** Format 1 did not record a set's size, so it is worked out, and then stored with the next head. */
export async function withSizes(table: Table, head: Head): Promise<Head> {
  const sized = async (live: StoredImport) =>
    live.size ? live : { ...live, size: measureNotes((await readNotes(table, live)) ?? []) };
  const sources = head.sources.map(async (source) => ({ ...source, live: await sized(source.live) }));
  return { ...head, sources: await Promise.all(sources) };
}

/** Refuses to make `notes` those of the source `name` if they pass the limits, or take an id of another source. */
export async function checkBeside(table: Table, others: Source[], name: string, notes: readonly Note[]): Promise<void> {
  checkSize(
    measureNotes(notes),
    others.flatMap(({ live }) => live.size ?? []),
  );
  const ids = new Set(notes.map(({ id }) => id));
  // Only the default source's ids have no prefix, so it is one of any two that clash.
  const mayClash = (other: Source) =>
    notes.some(({ id }) => id.startsWith(idPrefix(other.name))) && [name, other.name].includes(DEFAULT_SOURCE);
  for (const other of others.filter(mayClash)) {
    const taken = (await readNotes(table, other.live))?.find(({ id }) => ids.has(id));
    if (!taken) continue;
    const message = `the id "${taken.id}" is taken by the source ${other.name}, so nothing was published`;
    throw new Failure('invalid_input', message, {
      hint: `Choose another --source, or take that note out of ${other.name} first: "import --source ${other.name} --empty" takes them all out.`,
    });
  }
}
