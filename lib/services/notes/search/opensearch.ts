// Search on OpenSearch, with no plugin. The cluster counts words and picks the likeliest notes, and `rankAndJudge` does
// the rest. Its own BM25 is not used, since that takes its statistics from every note in the index, readable or not.
import * as z from 'zod';
import type { Terms } from '../../../safety/query-guard.ts';
import type { Note } from '../../../stores/notes/note.ts';
import type { SearchVector } from '../meaning/model.ts';
import { Vectors } from '../meaning/vectors.ts';
import type { Found, Selection } from '../sources/source.ts';
import { Collection, K1, termWeight, weightedCount } from './bm25.ts';
import { indexNote, lookUp, type Postings, writeTable } from './note-index.ts';
import { expandWords, type Phrases, type Synonyms, type Term, tellingTerms, termsByLine } from './query.ts';
import { DEPTH } from './rank.ts';
import { rankAndJudge } from './search.ts';
import { correctTerms, suspectTerms } from './spelling.ts';
import { nameKey, nameKeys } from './words.ts';

/** Raise it with any change to what `searchFields` gives, and with `INDEX_VERSION`. */
export const CLUSTER_VERSION = 1;

export const SEARCH_MAPPING = {
  stems: { type: 'rank_features' },
  spellings: { type: 'keyword', eager_global_ordinals: true },
  called: { type: 'keyword', doc_values: false, ignore_above: 1000 },
  length: { type: 'integer', index: false },
  ranking: { type: 'object', enabled: false },
};

/** In stems. It stands in for the mean while the likeliest are picked, so that no note's fields depend on the others. */
const USUAL_LENGTH = 500;
/** A query may have 1,024 clauses, and a page must end within the first 10,000 hits, unless the cluster is set otherwise. */
const [MAX_CLAUSES, MAX_HITS] = [900, 10_000];
/** A set of up to so many notes is ranked whole, so that meaning can find a note that holds none of the words. */
const SMALL_SET = 200;
/** Bounds what a typo costs: so many of the notes that hold a word like it are read for guesses. */
const MAX_SPELLING_NOTES = 5000;
/** More than any note can score by its words. */
const NAMED_BOOST = 100_000;

/** What a search needs in a note's document, beside its `id` and the `note` itself. */
export function searchFields(note: Note, vectors?: { model: string; line: string }): Record<string, unknown> {
  const spellings = new Set<string>();
  const { entries, length } = indexNote(note, spellings);
  const counts = [...entries].map(
    ([stem, entry]) => [featureName(stem), weightedCount(entry, length / USUAL_LENGTH)] as const,
  );
  const table = writeTable(new Map([...entries].map(([stem, entry]) => [stem, [entry]])));
  return {
    stems: Object.fromEntries(counts.map(([name, count]) => [name, Number(count.toPrecision(2))])),
    spellings: [...spellings],
    called: nameKeys(note),
    length,
    ranking: { table, ...vectors },
  };
}

/** Sends the body of a `_search`, and gives its reply. It throws unless every shard has answered. */
type Ask = (body: object) => Promise<unknown>;
/** Searches the caller's notes alone. */
type Within = <Reply>(reply: z.ZodType<Reply>, body: object, query?: object) => Promise<Reply>;

interface Options {
  synonyms?: Synonyms | undefined;
  asked?: SearchVector | undefined;
}

/** @param filter the clause that matches all the notes that the caller may read, and no others */
export async function searchCluster(
  ask: Ask,
  filter: object,
  { words, lines }: Terms,
  { offset, limit }: Pick<Selection, 'offset' | 'limit'>,
  { synonyms = [], asked }: Options = {},
): Promise<Omit<Found, 'version'>> {
  const within: Within = async (reply, body, must = { match_all: {} }) =>
    reply.parse(await ask({ ...body, query: { bool: { filter, must } } }));
  const { terms, size, meanLength, count } = await weighTerms(within, expandWords(words, synonyms));
  const query = likeliest(termsByLine(tellingTerms(terms), lines), nameKey(words), count, size);
  const wanted = size <= SMALL_SET ? SMALL_SET : DEPTH;
  const picked = await within(candidates, { ...IN_ORDER, size: wanted, _source: CANDIDATE_FIELDS }, query);

  const nearest = new Map(
    picked.rows.flatMap(({ note, ranking: { model, line = '' } }) =>
      asked && asked.model === model ? new Vectors(line).nearest(asked).map((it) => [note, it] as const) : [],
    ),
  );
  const similarities = new Map([...nearest].map(([note, { similarity }]) => [note, similarity]));
  const collection = new Collection(picked.rows.map(postings), meanLength);
  const { notes, match } = rankAndJudge({ words, lines, similarities, terms, collection, size, count });

  const total = picked.total > picked.rows.length ? picked.total : notes.length;
  // Further down, hits keep the cluster's order.
  if (offset >= notes.length && offset < total) {
    const rest = { ...IN_ORDER, from: offset, size: Math.min(limit, total - offset), _source: ['note'] };
    return { notes: (await within(wholeNotes, rest, query)).rows.map(({ note }) => note), total, match };
  }
  const page = notes.slice(offset, offset + limit);
  const ids = page.map(({ id }) => id);
  const { rows } = await within(wholeNotes, { size: ids.length, _source: ['note'] }, { terms: { id: ids } });
  const whole = ids.map((id) => rows.find(({ note }) => note.id === id)?.note);
  return { notes: whole, total, match, nearest: page.map((note) => nearest.get(note)?.start) };
}

const IN_ORDER = { sort: ['_score', 'id'], track_total_hits: MAX_HITS };
const CANDIDATE_FIELDS = ['length', 'ranking', 'note.id', 'note.title', 'note.aliases', 'note.status'];

const hitsOf = <Row>(row: z.ZodType<Row>) =>
  z
    .object({ hits: z.object({ total: z.object({ value: z.number() }), hits: z.array(z.object({ _source: row })) }) })
    .transform(({ hits }) => ({ total: hits.total.value, rows: hits.hits.map(({ _source }) => _source) }));
const storedNote = z.custom<Note>((note) => typeof (note as Partial<Note> | undefined)?.id === 'string');
const wholeNotes = hitsOf(z.object({ note: storedNote }));
const candidate = z.object({
  note: storedNote,
  length: z.number(),
  ranking: z.object({ table: z.string(), model: z.string().optional(), line: z.string().optional() }),
});
const candidates = hitsOf(candidate);
const counted = z.object({
  aggregations: z.object({
    lengths: z.object({ count: z.number(), avg: z.number().nullable() }),
    holders: z.object({ buckets: z.array(z.object({ doc_count: z.number() })) }),
  }),
});
const spelt = z.object({
  aggregations: z.record(z.string(), z.object({ buckets: z.array(z.object({ key: z.string() })) })),
});

/** Counts the holders of each term, guesses at those that have none, and counts the holders of the guesses. */
async function weighTerms(within: Within, said: Term[]) {
  const counts = new Map<string, number>();
  const count = (phrases: Phrases) => counts.get(JSON.stringify(phrases)) ?? 0;
  async function countHolders(terms: Term[]) {
    const holders = { filters: { filters: [...terms.map(({ phrases }) => holding(phrases)), { match_none: {} }] } };
    const { aggregations } = await within(counted, {
      size: 0,
      aggs: { holders, lengths: { stats: { field: 'length' } } },
    });
    for (const [at, { phrases }] of terms.entries()) {
      counts.set(JSON.stringify(phrases), aggregations.holders.buckets[at]?.doc_count ?? 0);
    }
    return { size: aggregations.lengths.count, meanLength: aggregations.lengths.avg ?? 0 };
  }

  const all = await countHolders(said);
  const suspects = suspectTerms(said, count).map(({ text }) => text);
  const known = suspects.length > 0 ? await wordsLike(within, suspects) : [];
  const spellings = ([first = '']: string, length: number) =>
    known.filter((it) => it.length === length && it.startsWith(first));
  const terms = correctTerms(said, count, spellings);
  const guessed = terms.filter(({ unknown, phrases }) => unknown && phrases.length > 0);
  if (guessed.length > 0) await countHolders(guessed);
  return { ...all, terms, count };
}

/** At least those of the notes' words that `correctTerms` could take these for. */
async function wordsLike(within: Within, words: string[]): Promise<string[]> {
  const should = words.flatMap((word) => [
    {
      fuzzy: {
        spellings: { value: word, fuzziness: word.length < 8 ? 1 : 2, prefix_length: 1, rewrite: 'constant_score' },
      },
    },
    { prefix: { spellings: word } },
    {
      terms: {
        spellings: [...word].flatMap((_, at, all) =>
          at < 3 || at > all.length - 3 ? [] : [all.slice(0, at).join(''), all.slice(at).join('')],
        ),
      },
    },
  ]);
  const aggs = words.map((word, at) => {
    const letters = [...word].map((letter) => letter.replace(/[^\p{L}\p{M}]/u, '\\$&'));
    const own = `[${[...new Set(letters)].join('')}]`;
    const include = `${letters[0]}${own}*(.${own}*){0,2}|${letters.join('')}.*|${own}+`;
    return [at, { terms: { field: 'spellings', include, size: 2000 } }];
  });
  const body = { size: 0, terminate_after: MAX_SPELLING_NOTES, aggs: Object.fromEntries(aggs) };
  const { aggregations } = await within(spelt, body, { bool: { should } });
  return Object.values(aggregations).flatMap(({ buckets }) => buckets.map(({ key }) => key));
}

/** BM25 of the best line, with our own weights and as many of the rarest terms as fit. */
function likeliest(lines: Term[][], name: string, count: (phrases: Phrases) => number, size: number): object {
  const held = lines.flatMap((terms, line) => terms.map((term) => ({ term, line, holders: count(term.phrases) })));
  const byLine = lines.map((): object[] => [size <= SMALL_SET ? { match_all: {} } : { match_none: {} }]);
  let clauses = lines.length;
  for (const { term, line, holders } of held.filter((it) => it.holders > 0).sort((a, b) => a.holders - b.holders)) {
    clauses += term.phrases.flat().length;
    if (clauses <= MAX_CLAUSES) byLine[line]?.push(holding(term.phrases, termWeight(term, holders, size)));
  }
  const must = { dis_max: { queries: byLine.map((should) => ({ bool: { should } })) } };
  return { bool: { must, should: { constant_score: { filter: { term: { called: name } }, boost: NAMED_BOOST } } } };
}

function holding(phrases: Phrases, weight = 1): object {
  const distinct = new Map(phrases.map((phrase) => [phrase.join(' '), phrase]));
  const feature = (stem: string, boost: number) => ({
    rank_feature: { field: `stems.${featureName(stem)}`, saturation: { pivot: K1 }, boost },
  });
  const queries = [...distinct.values()].map((phrase) => ({
    bool: { must: phrase.map((stem) => feature(stem, weight / phrase.length)) },
  }));
  return { dis_max: { queries } };
}

/** A feature's name may hold no dot, and no stem holds an underscore. */
function featureName(stem: string): string {
  return stem.replaceAll('.', '_') || '_';
}

function postings({ note, length, ranking }: z.infer<typeof candidate>): Postings {
  return {
    forEachHolder(stem, visit) {
      const entry = lookUp(ranking.table, stem);
      if (entry) visit(note, length, Number(entry));
    },
  };
}
