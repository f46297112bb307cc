import { afterAll, expect, it } from 'vitest';
import { guardSearch } from '../../../../lib/safety/query-guard.ts';
import { buildVectors } from '../../../../lib/services/notes/meaning/vectors.ts';
import { SEARCH_MAPPING, searchCluster, searchFields } from '../../../../lib/services/notes/search/opensearch.ts';
import { NoteSet } from '../../../../lib/services/notes/sources/note-set.ts';
import { groupByOwner } from '../../../../lib/stores/notes/owner-notes.ts';
import { startOpenSearch } from '../../../support/opensearch.ts';
import { ANSWERED, note, RUNBOOKS } from './runbooks.ts';

const server = await startOpenSearch();
afterAll(() => server.stop());
const keyword = { type: 'keyword' };
const properties = { ...SEARCH_MAPPING, id: keyword, owner: keyword, note: { type: 'object', enabled: false } };
await server.api('/notes', { mappings: { dynamic: 'strict', properties } }, 'PUT');

/** To it, a text is either about clocks or about nothing. */
const model = { id: 'clocks', embed: async (text) => Float32Array.of(Number(/chronometer|timepiece/i.test(text))) };

async function store(notes) {
  const lines = await buildVectors(
    notes.map((it) => [it]),
    model,
  );
  const documents = notes.map((it, at) => ({
    id: it.id,
    owner: it.owner,
    note: it,
    ...searchFields(it, { model: model.id, line: lines[at] }),
  }));
  const bulk = documents.map((document) => `{"index":{}}\n${JSON.stringify(document)}\n`).join('');
  expect((await server.api('/notes/_bulk?refresh=true', bulk, 'POST')).errors).toBe(false);
}

const terms = (pasted) => guardSearch({ pasted }, 'words', String);
const ask = (body) => server.api('/notes/_search', body, 'POST');
const search = (text, owner, { offset = 0, limit = 20, ...options } = {}) =>
  searchCluster(ask, { term: { owner } }, terms(text), { offset, limit }, options);

const SMALL = [
  ...RUNBOOKS,
  note('versions', 'Agent', 'Agent 1.2.3 is in C++, and the chronometer is at 8.8.8.8.'),
  { ...note('old', 'Disk nearly full', 'Delete the disk.'), status: 'deprecated' },
];
const pumps = Array.from({ length: 230 }, (_, n) =>
  note(`many/${n}`, `Pump ${n}`, `${'The pump is dry. '.repeat(1 + (n % 9))} ${'Water. '.repeat(n)} code${n}x`, 'many'),
);
const LARGE = [...pumps, note('many/named', 'Dry', `${'Sand. '.repeat(3000)} A valve.`, 'many')];
await store([...SMALL, ...LARGE]);

const QUERIES = [
  ...ANSWERED.map(([, query]) => query),
  ...[
    'agent 1.2.3',
    'C++',
    'xéc++',
    'the',
    'zookeeper',
    'consumrstaled',
    'nearlydisk',
    'jumpbox',
    '__proto__ constructor',
  ],
  'Incident 7\nUrgency: high\nqueue consumer stalled',
];

it('answers a small set exactly as the built-in engine does, whatever other owners have', async () => {
  await store(QUERIES.map((query, at) => note(`theirs/${at}`, query, `${query} zookeepers certifcat`, 'finance')));
  const set = new NoteSet(groupByOwner(SMALL));
  const synonyms = [['jumpbox', 'old logs']];
  for (const query of QUERIES) {
    const { notes, total, match, nearest } = set.search(
      terms(query),
      { owners: ['oncall'], offset: 0, limit: 20 },
      synonyms,
    );
    expect(await search(query, 'oncall', { synonyms }), query).toEqual({ notes, total, match, nearest });
  }
});

it('uses the stored vectors only if the same model made them', async () => {
  const found = (id) => search('timepiece', 'oncall', { asked: { model: id, vector: Float32Array.of(1) } });
  expect(await found(model.id)).toMatchObject({ notes: [{ id: 'versions' }], match: { weak: false } });
  expect(await found('other')).toMatchObject({ notes: [], total: 0, match: { weak: true } });
});

it('pages through every hit of a large set once, and leads with the note of that name', async () => {
  const ids = [];
  while (ids.length < LARGE.length) {
    const { notes, total } = await search('dry', 'many', { offset: ids.length, limit: 70 });
    expect([total, notes.length > 0]).toEqual([LARGE.length, true]);
    ids.push(...notes.map(({ id }) => id));
  }
  expect(ids[0]).toBe('many/named');
  expect(ids.toSorted()).toEqual(LARGE.map(({ id }) => id).sort());
});

it('counts and corrects within a large set, and finds nothing for a caller with no notes', async () => {
  expect(await search('valvw queue', 'many')).toMatchObject({
    notes: [{ id: 'many/named' }],
    total: 1,
    match: { missing: ['valvw', 'queue'] },
  });
  for (const owner of ['many', 'nobody'])
    expect(await search('certificate', owner)).toMatchObject({ notes: [], total: 0 });
});

it('takes a paste with more words than a query may have clauses', async () => {
  const text = Array.from({ length: 1900 }, (_, n) => String.fromCodePoint(0x4e00 + n)).join('');
  await store([note('many/zh', 'Long', text.replace(/.{100}/gu, '$&\n'), 'many')]);
  expect((await search(text, 'many')).notes).toMatchObject([{ id: 'many/zh' }]);
});
