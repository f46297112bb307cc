import { Failure } from '../../../core/failure.ts';
import type { Table } from '../../../platform/aws/table.ts';
import type { Engine, Packed, Picked, SetLabel } from '../../../stores/notes/engine.ts';
import { entryOf } from '../../../stores/notes/entries.ts';
import { type Indexing, keptSets, revisionOf, type StoredImport, sourceIn } from '../../../stores/notes/format.ts';
import { damaged } from '../../../stores/notes/history.ts';
import { CLUSTER_LIMIT } from '../../../stores/notes/limits.ts';
import type { Note } from '../../../stores/notes/note.ts';
import { indexName } from '../../../stores/notes/parts.ts';
import { readEntries } from '../../../stores/notes/read.ts';
import type { Model } from '../meaning/model.ts';
import { buildVectors, type Progress } from '../meaning/vectors.ts';
import { CLUSTER_VERSION } from '../search/opensearch.ts';
import { ClusterRefusal, type ClusterRequest } from './client.ts';
import {
  documentKey,
  documentOf,
  type HeldEntry,
  INDEX_DEFINITION,
  membersOf,
  noteHits,
  readMembers,
} from './documents.ts';

/** Of notes' text. With its fields, a request then stays under the 10 MB that AWS's smallest instances take. */
const BATCH = { bytes: 2 ** 20, notes: 500 };

/** The way to a cluster, and how the name of the index begins there. */
export interface Cluster {
  index: string;
  request: ClusterRequest;
}

interface Options {
  model?: Model | undefined;
  sending?: Progress | undefined;
}

function* inBatches<Item>(items: readonly Item[], bytesOf: (item: Item) => number): Generator<Item[]> {
  let [batch, bytes] = [[] as Item[], 0];
  for (const item of items) {
    if (batch.length === BATCH.notes || (batch.length > 0 && bytes + bytesOf(item) > BATCH.bytes)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(item);
    bytes += bytesOf(item);
  }
  if (batch.length > 0) yield batch;
}

function unless(type: string) {
  return (error: Error) => {
    if (!(error.cause instanceof ClusterRefusal && error.cause.type === type)) throw error;
  };
}

function packed({ indexVersion, model, cluster }: Indexing, entries: readonly HeldEntry[]): Packed {
  const texts = { entries: JSON.stringify(entries), index: JSON.stringify(membersOf(entries)) };
  return { indexVersion, model, cluster, texts };
}

/** Keeps the notes in OpenSearch, and in the table only each set's entries and members. */
export function clusterEngine(table: Table, { index, request }: Cluster, { model, sending }: Options = {}): Engine {
  const indexing = { indexVersion: CLUSTER_VERSION, model: model?.id, cluster: index };
  const entriesOf = (set: StoredImport) => readEntries(table, set) as Promise<HeldEntry[] | undefined>;
  let naming: Promise<string> | undefined;
  async function ask(...[method, path, body]: Parameters<ClusterRequest>): Promise<unknown> {
    naming ??= indexName(table, index);
    return request(method, (await naming) + path, body);
  }

  async function find(keys: readonly string[], size: number) {
    const query = { bool: { filter: { terms: { keys } } } };
    const reply = await ask('POST', '/_search?ignore_unavailable=true', {
      query,
      size,
      track_total_hits: true,
      _source: ['note'],
    });
    return noteHits.parse(reply);
  }

  async function isWhole(set: StoredImport): Promise<boolean> {
    const members = await readMembers(table, set);
    return members !== undefined && (await find(members.keys, 0)).total === set.size?.notes;
  }

  /** A batch at a time, so that no more than one batch's vectors and fields are ever in memory. */
  async function send(due: readonly [Note, HeldEntry][], label: SetLabel): Promise<void> {
    await ask('PUT', '', INDEX_DEFINITION).catch(unless('resource_already_exists_exception'));
    const bar = due.length > 0 ? sending?.(due.length) : undefined;
    let done = 0;
    for (const batch of inBatches(due, ([, { bytes }]) => bytes)) {
      const alone = batch.map(([note]) => [note]);
      const vectors = model && (await buildVectors(alone, model));
      const lines = batch.flatMap(([note, { key }], at) => [
        { index: { _id: key } },
        documentOf(note, key, label, model && { model: model.id, line: vectors?.[at] ?? '' }),
      ]);
      await ask('POST', '/_bulk', lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
      done += batch.length;
      bar?.update(done);
    }
    bar?.end();
    await ask('POST', '/_refresh');
  }

  async function picked({ from, ids }: Picked): Promise<HeldEntry[]> {
    const entries = ids.size > 0 ? await entriesOf(from) : [];
    if (!entries) throw damaged(from);
    return entries.filter(({ id }) => ids.has(id));
  }

  return {
    indexing,
    limit: CLUSTER_LIMIT,
    isWhole,

    async pack(notes, label, earlier) {
      const isAlike = earlier?.cluster === index && earlier.indexVersion === CLUSTER_VERSION;
      const sent = isAlike && earlier.model === model?.id && (await isWhole(earlier)) ? await entriesOf(earlier) : [];
      const keys = new Map(sent?.map(({ content, path, key }) => [`${content} ${path}`, key]));
      const due: [Note, HeldEntry][] = [];
      const entries = notes.map((note) => {
        const entry = entryOf(note);
        const known = keys.get(`${entry.content} ${entry.path}`);
        const held = { ...entry, key: known ?? documentKey(label, due.length) };
        if (!known) due.push([note, held]);
        return held;
      });
      await send(due, label);
      return packed(indexing, entries);
    },

    pick: async (base, others) => packed(base.from, [...(await picked(base)), ...(await picked(others))]),

    async read(from, ids) {
      const entries = (await entriesOf(from))?.filter(({ id }) => ids?.has(id) ?? true);
      const notes: Note[] = [];
      for (const batch of inBatches(entries ?? [], ({ bytes }) => bytes)) {
        const keys = batch.map(({ key }) => key);
        notes.push(...(await find(keys, keys.length)).notes);
      }
      return notes.length === entries?.length ? notes : undefined;
    },

    // As in the table, a document is written for one revision of its source. Once that has passed, no new set can
    // take it up unless a kept one has it.
    async clear(head, name) {
      const sets = keptSets(sourceIn(head, name)).filter(({ cluster }) => cluster === index);
      const kept = await Promise.all(sets.map((set) => readMembers(table, set)));
      if (kept.includes(undefined)) throw new Failure('unavailable', 'it is not known which notes the history keeps');
      const filter = [{ term: { source: name } }, { range: { revision: { lte: revisionOf(head, name) } } }];
      const query = { bool: { filter, must_not: kept.map((members) => ({ terms: { keys: members?.keys } })) } };
      await ask('POST', '/_refresh?ignore_unavailable=true');
      await ask('POST', '/_delete_by_query?ignore_unavailable=true&conflicts=proceed&refresh=true', { query });
    },
  };
}
