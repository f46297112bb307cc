import type { Table } from '../../../platform/aws/table.ts';
import type { Change } from '../../../stores/notes/change.ts';
import type { Note } from '../../../stores/notes/note.ts';
import { type Indexer, type PublishOptions, publishSource } from '../../../stores/notes/publish.ts';
import type { Model } from '../meaning/model.ts';
import { buildVectors, type Progress } from '../meaning/vectors.ts';
import { buildIndex, INDEX_VERSION } from '../search/note-index.ts';

interface Options extends PublishOptions {
  /** Without one, the notes are found by their words alone. */
  model?: Model | undefined;
  embedding?: Progress;
}

/** Replaces one source's notes, and stores their search indexes and vectors with them. */
export function publishNotes(table: Table, notes: readonly Note[], options: Options = {}): Promise<Change> {
  const { model, embedding } = options;
  const indexer: Indexer = { version: INDEX_VERSION, build: buildIndex };
  if (model)
    indexer.vectors = { model: model.id, build: (lists, earlier) => buildVectors(lists, model, earlier, embedding) };
  return publishSource(table, notes, indexer, options);
}
