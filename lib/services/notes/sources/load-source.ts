import type { Table } from '../../../platform/aws/table.ts';
import { redactionMismatch, type Source } from '../../../stores/notes/format.ts';
import type { OwnerNotes } from '../../../stores/notes/owner-notes.ts';
import { readGroups, readVectors } from '../../../stores/notes/read.ts';
import type { Model } from '../meaning/model.ts';
import { INDEX_VERSION } from '../search/note-index.ts';

export interface Reader {
  table: Table;
  redactKinds: readonly string[];
  /** Without one, search is by words alone. */
  model?: Model | undefined;
  warn: (message: string) => void;
}

/** A source's live notes, with what this reader can use of their indexes and vectors. `undefined` if part is missing. */
export async function loadSource({ name, live }: Source, reader: Reader): Promise<OwnerNotes[] | undefined> {
  const { table, redactKinds, model, warn } = reader;
  const isIndexed = live.indexVersion === INDEX_VERSION;
  const groups = await readGroups(table, live, isIndexed);
  if (!groups) return void warn(`source ${name}: part of import ${live.number} is missing`);
  // Not meanwhile: unpacking a large set blocks the thread, and these reads would time out behind it.
  const vectors = model && (await readVectors(table, live, model.id));

  const faults = [
    redactionMismatch(live, redactKinds),
    !isIndexed && 'the notes were indexed by another release, so each instance indexes them anew',
    model && !vectors && groups.length > 0 && `${whyNoVectors(live.model, model)}, so they are searched by words alone`,
  ];
  for (const fault of faults) if (fault) warn(`source ${name}: ${fault}: import them again`);
  return groups.map((group, position) => ({ ...group, savedVectors: vectors?.[position] }));
}

function whyNoVectors(madeBy: string | undefined, model: Model): string {
  if (madeBy === model.id) return "part of the notes' vectors is missing";
  return `the notes were imported ${madeBy ? 'with another model' : 'without a model'}`;
}
