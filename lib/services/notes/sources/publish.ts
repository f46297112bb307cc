import { Failure } from '../../../core/failure.ts';
import type { Table } from '../../../platform/aws/table.ts';
import type { Change } from '../../../stores/notes/change.ts';
import type { Engine, NotesStore, Picked } from '../../../stores/notes/engine.ts';
import type { StoredImport } from '../../../stores/notes/format.ts';
import { damaged } from '../../../stores/notes/history.ts';
import { BUILT_IN_LIMIT } from '../../../stores/notes/limits.ts';
import type { Note } from '../../../stores/notes/note.ts';
import { groupByOwner, type OwnerNotes } from '../../../stores/notes/owner-notes.ts';
import { retryingThrottled } from '../../../stores/notes/parts.ts';
import { type PublishOptions, publishSet } from '../../../stores/notes/publish.ts';
import { readGroups, readNotes, readParts, readVectors } from '../../../stores/notes/read.ts';
import { DEFAULT_SOURCE } from '../../../stores/notes/source-name.ts';
import { type Cluster, clusterEngine } from '../cluster/engine.ts';
import type { Model } from '../meaning/model.ts';
import { buildVectors, type Progress, pickVectors } from '../meaning/vectors.ts';
import { buildIndex, INDEX_VERSION } from '../search/note-index.ts';

export interface StoreOptions extends Pick<NotesStore, 'memoryMb'> {
  /** Without one, new notes are found by their words alone. */
  model?: Model | undefined;
  embedding?: Progress;
  /** With one, it takes the new imports. */
  cluster?: Cluster | undefined;
  sending?: Progress;
}

export function notesStore(to: Table, options: StoreOptions = {}): NotesStore {
  const table = retryingThrottled(to);
  const { cluster, memoryMb } = options;
  const builtIn = builtInEngine(table, options);
  const engine = cluster ? clusterEngine(table, cluster, options) : builtIn;
  function engineOf({ cluster: index }: StoredImport): Engine {
    if (index === undefined) return builtIn;
    return index === cluster?.index ? engine : clusterEngine(table, { index, request: cluster?.request ?? noCluster });
  }
  return { table, engine, engineOf, memoryMb };
}

async function noCluster(): Promise<never> {
  throw new Failure('unavailable', 'those notes are in OpenSearch, which this stack no longer uses', {
    hint: 'Import them again from their folder or wiki.',
  });
}

/** Replaces one source's notes, and stores their search indexes and vectors with them. */
export function publishNotes(
  table: Table,
  notes: readonly Note[],
  options: Partial<PublishOptions> & StoreOptions = {},
): Promise<Change> {
  return publishSet(notesStore(table, options), notes, { source: DEFAULT_SOURCE, ...options });
}

/** Keeps a set in the table: its notes by owner, and for each owner a line of index and a line of vectors. */
function builtInEngine(table: Table, { model, embedding }: StoreOptions): Engine {
  const indexing = { indexVersion: INDEX_VERSION, model: model?.id };

  function texts(groups: readonly OwnerNotes[], vectors: string[] | undefined) {
    const index = groups.map(({ notes }) => buildIndex(notes)).join('\n');
    return { notes: JSON.stringify(groups), index, ...(vectors && { vectors: vectors.join('\n') }) };
  }

  /** Each note, with where its vectors are if this model made them. */
  async function picked({ from, ids }: Picked, madeBy: string | undefined) {
    const groups = ids.size > 0 ? await readGroups(table, from, false) : [];
    if (!groups) throw damaged(from);
    const lines = madeBy ? await readVectors(table, from, madeBy) : undefined;
    const all = groups.flatMap(({ notes }, group) =>
      notes.map((note, position) => [note, { line: lines?.[group] ?? '', position }] as const),
    );
    return all.filter(([{ id }]) => ids.has(id));
  }

  return {
    indexing,
    limit: BUILT_IN_LIMIT,
    async pack(notes, _, earlier) {
      const groups = groupByOwner(notes);
      const known = model && earlier && (await readVectors(table, earlier, model.id));
      const byOwner = groups.map((group) => group.notes);
      return { ...indexing, texts: texts(groups, model && (await buildVectors(byOwner, model, known, embedding))) };
    },
    async pick(base, others) {
      const madeBy = base.from.model;
      const places = new Map([...(await picked(base, madeBy)), ...(await picked(others, madeBy))]);
      const groups = groupByOwner([...places.keys()]);
      const lineOf = ({ notes }: OwnerNotes) => pickVectors(notes.flatMap((note) => places.get(note) ?? []));
      return { ...indexing, model: madeBy, texts: texts(groups, madeBy ? groups.map(lineOf) : undefined) };
    },
    read: async (from, ids) => (await readNotes(table, from))?.filter(({ id }) => ids?.has(id) ?? true),
    isWhole: async (imported) =>
      (await readParts(table, imported, 'index')) !== undefined &&
      (!model || (await readVectors(table, imported, model.id)) !== undefined),
  };
}
