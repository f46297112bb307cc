import { causeChain, Failure, RETRY } from '../../../core/failure.ts';
import type { Table } from '../../../platform/aws/table.ts';
import { redactionMismatch, type Source } from '../../../stores/notes/format.ts';
import type { Note } from '../../../stores/notes/note.ts';
import { compareText, notesDigest } from '../../../stores/notes/owner-notes.ts';
import { indexName } from '../../../stores/notes/parts.ts';
import { readHead } from '../../../stores/notes/read.ts';
import { embedSearch } from '../meaning/model.ts';
import { CLUSTER_VERSION, searchCluster } from '../search/opensearch.ts';
import { type BuiltInOptions, builtInSource, unavailable } from '../sources/built-in.ts';
import { followLink, lookupKeysIn, namesInLink } from '../sources/link.ts';
import { type Found, type NotesSource, PARTIAL } from '../sources/source.ts';
import type { ClusterRequest } from './client.ts';
import { type Members, noteHits, readMembers, triples } from './documents.ts';

const COUNT_EVERY_MS = 10_000;
const MAX_NAMESAKES = 500;
const NEAREST_TRIED = 50;
/** All that a link can know a note by. */
const NAMING = ['id', 'title', 'url', 'path', 'aliases'].map((field) => `note.${field}`);

/** Which of the index's documents are served, at one revision of the head. */
interface Served {
  revision: number;
  index: string;
  sets: Members[];
  /** How many notes all the sources have, and how many of them the cluster had when it was last asked. */
  expected: number;
  counted?: { total: number; at: number };
}

async function readServed(table: Table, prefix: string, revision: number, sources: Source[]): Promise<Served> {
  const held = sources.filter(({ live }) => live.cluster === prefix).sort((a, b) => compareText(a.name, b.name));
  const sets = await Promise.all(held.map(({ live }) => readMembers(table, live)));
  const expected = sources.reduce((sum, { live }) => sum + (live.size?.notes ?? 0), 0);
  return { revision, index: await indexName(table, prefix), sets: sets.filter((set) => set !== undefined), expected };
}

/**
 * The notes that an import has put in OpenSearch. Gives them for one call, which has its own way to the cluster. Until
 * the first such import, those in the table are served, so that a change of engines takes nothing down.
 */
export function clusterSource(prefix: string, options: BuiltInOptions): (request: ClusterRequest) => NotesSource {
  const { table, redactKinds, synonyms, model, warn, now = Date.now } = options;
  let builtIn: NotesSource | undefined;
  let known: Served | undefined;

  /** The head is read for every call, since a set's documents may go as soon as it is no longer live. */
  async function current(): Promise<Served | undefined> {
    const { revision, sources } = await readHead(table);
    if (!sources.some(({ live }) => live.cluster)) return undefined;
    builtIn = undefined;
    if (known?.revision === revision) return known;
    for (const { name, live } of sources.filter((source) => source.live.size?.notes)) {
      const faults = [
        live.cluster !== prefix && 'its notes are not in this index, and are not served',
        redactionMismatch(live, redactKinds),
        model && live.model !== model.id && 'its notes were not imported with this model',
      ];
      for (const fault of faults) if (fault) warn(`source ${name}: ${fault}: import them again`);
    }
    known = await readServed(table, prefix, revision, sources);
    return known;
  }

  async function open(request: ClusterRequest): Promise<NotesSource> {
    const served = await current().catch(unavailable);
    if (!served) {
      builtIn ??= builtInSource(options);
      return builtIn;
    }
    const ask = (body: object) => request('POST', `${served.index}/_search`, body);
    const isLive = { terms: { keys: served.sets.flatMap(({ keys }) => keys) } };
    const readable = (owners: readonly string[]) => ({ bool: { filter: [isLive, { terms: { owner: owners } }] } });
    const find = async (filter: object, body: object, must: object = { match_all: {} }) =>
      noteHits.parse(await ask({ _source: ['note'], ...body, query: { bool: { filter, must } } }));

    // A cluster that has lost documents must not pass for one in which nothing matches.
    if (!served.counted || Math.abs(now() - served.counted.at) >= COUNT_EVERY_MS) {
      served.counted = { total: (await find(isLive, { size: 0, track_total_hits: true })).total, at: now() };
    }
    const partial = served.counted.total < served.expected;
    if (partial && served.counted.total === 0) {
      known = undefined;
      const hint = `${RETRY} If it lasts, ask the operator to run \`notes-mcp import\` again.`;
      throw new Failure('unavailable', "the notes' OpenSearch cluster does not hold the published notes", { hint });
    }

    function paged(found: Omit<Found, 'version'>, owners: readonly string[]): Found {
      const digests = served?.sets.flatMap((set) => set.digests.filter(([owner]) => owners.includes(owner)));
      return { ...found, partial, version: notesDigest([CLUSTER_VERSION, digests]) };
    }

    async function get(id: string, owners: readonly string[]): Promise<Note | undefined> {
      const filter = readable(owners);
      const withId = async (wanted: string) => (await find(filter, { size: 1 }, { term: { id: wanted } })).notes[0];
      const note = await withId(id);
      if (note) return note;
      const named = (size: number, must: object) =>
        find(filter, { size, _source: NAMING, sort: ['_score', 'id'] }, must);
      const [alike, near] = await Promise.all([
        named(MAX_NAMESAKES, {
          bool: { should: lookupKeysIn(id).map((key) => ({ constant_score: { filter: { term: { lookup: key } } } })) },
        }),
        named(NEAREST_TRIED, { match: { names: triples(namesInLink(id)) } }),
      ]);
      const linked = followLink(id, [...new Map([...alike.notes, ...near.notes].map((one) => [one.id, one])).values()]);
      if (!linked && partial) throw new Failure('not_found', 'not found', { hint: PARTIAL });
      return linked && withId(linked.id);
    }

    return {
      get,
      async list({ owners, offset, limit }) {
        const from = Math.min(offset, served.expected);
        const size = Math.min(limit, served.expected - from);
        const page = { from, size, sort: ['source', 'owner', 'id'], track_total_hits: true };
        return paged(await find(readable(owners), page), owners);
      },
      async search(terms, selection) {
        const byWordsAlone = (cause: unknown) =>
          void warn(`the model failed, so search is by words alone: ${causeChain(cause)}`);
        const asked = model && (await embedSearch(model, terms.words).catch(byWordsAlone));
        const found = await searchCluster(ask, readable(selection.owners), terms, selection, { synonyms, asked });
        return paged(found, selection.owners);
      },
    };
  }

  return (request) => ({
    list: async (selection) => (await open(request)).list(selection),
    get: async (id, owners) => (await open(request)).get(id, owners),
    search: async (terms, selection) => (await open(request)).search(terms, selection),
  });
}
