import fc from 'fast-check';
import { expect, test } from 'vitest';
import { audit } from '../../../../cli/commands/audit.ts';
import { usage } from '../../../../cli/commands/usage.ts';
import { MAX_GAPS } from '../../../../cli/operate/audit/gaps.ts';
import { countUsage } from '../../../../cli/operate/audit/usage.ts';
import { clip } from '../../../../lib/core/clip.ts';
import { printed } from '../../../support/printed.ts';
import { jsonLines } from '../../../support/processes.ts';
import { oldRecord, storeAll } from '../../../support/records.ts';
import { ownStack, SEEDED } from '../../../support/use.ts';

const DAY = 86_400;
const search = (args, fields) => oldRecord(1, { tool: 'search_notes_tool', arguments: args, ...fields });

test('usage counts real calls beside old records, and audit finds who was given a note', async () => {
  const { target, tables, call } = await ownStack();
  await storeAll(tables, [
    oldRecord(2 * DAY, { noteIds: ['n2'] }),
    search({ query: 'kafka partitions' }),
    search({ query: 'deploy' }, { noteIds: ['n1'] }),
    oldRecord(3, { principal: 'operator:o', tool: 'revoke' }),
    oldRecord(4, { service: 'rota', outcome: 'unknown' }),
    oldRecord(8 * DAY, { noteIds: ['n2'] }),
  ]);
  await call('get_note_tool', { note_id: 'n2' });
  await call('get_note_tool', { note_id: 'n3' }, { as: 'oncall-dev' });
  await call('search_notes_tool', { query: 'The partition of Kafka?' });

  const used = JSON.parse((await printed(() => usage(target, { since: '7d', json: true }))).out);
  expect(used).toMatchObject({ calls: 7, refused: 1, errors: 1, searches: 3 });
  expect(used.days[0]).toMatchObject({ day: oldRecord(2 * DAY).time.slice(0, 10), calls: 1 });
  expect(used.tools.at(-1)).toEqual({
    service: 'rota',
    tool: 'get_note_tool',
    calls: 1,
    asked: 0,
    refused: 0,
    errors: 1,
  });
  expect(used.principals.map(({ name, calls }) => `${name} ${calls}`)).toEqual([
    'a 4',
    'platform-dev 2',
    'oncall-dev 1',
  ]);
  expect(used.notes).toEqual([{ id: 'n2', reads: 2, principals: 2 }]);
  expect(used.gaps).toMatchObject([{ searches: 2, nothing: 2, principals: 2, missing: ['partition', 'Kafka'] }]);
  expect((await printed(() => usage(target, { since: '7d' }))).out).toMatch(
    /^7 calls .*\nThe partition of Kafka\? +2 /s,
  );

  const found = async (filter) => jsonLines((await printed(() => audit(target, { ...filter, json: true }))).out);
  expect((await found({ note: 'n2' })).map(({ name }) => name)).toEqual(['platform-dev', 'a', 'a']);
  expect(await found({ service: 'notes' })).toHaveLength(7);
  expect((await printed(() => audit(target, { service: 'note' }))).err).toContain('services are notes');
});

test('a weak search is a gap; a good one, a refused one and a further page are not', async () => {
  const { gaps, notes } = await countUsage([
    search({ query: 'weak', cursor: 'null' }, { hits: 3, weak: true, noteIds: ['n1'] }),
    search({ query: 'weak', cursor: 'abc' }, { hits: 3, weak: true }),
    search({ query: 'good' }, { hits: 3, weak: false }),
    search({ query: '*' }, { outcome: 'refused' }),
    search({ query: 'of another service' }, { service: 'tickets' }),
    oldRecord(1, { arguments: { cursor: 'abc' }, noteIds: ['n1'] }),
  ]);
  expect(gaps).toMatchObject([{ query: 'weak', searches: 1, nothing: 0 }]);
  expect(notes).toEqual([]);
});

test('one alert is one gap whenever it fired, and searches that differ stay apart', async () => {
  const alert = (time) => search({ truncated: '{"pas' }, { pasted: `[FIRING:1] DiskFull at ${time} on web-${time}` });
  const queries = ['SEV-1', 'SEV-3', 'ダウン', 'ログ', 'how', 'why'];
  const { gaps } = await countUsage([alert(1030), alert(1145), ...queries.map((query) => search({ query }))]);
  expect(gaps.map(({ query, searches }) => [query, searches])).toEqual([
    ['', 2],
    ...queries.map((query) => [query, 1]),
  ]);
});

test('past the limit no gap is added, and those that are kept go on being counted', async () => {
  const searches = Array.from({ length: MAX_GAPS + 1 }, (_, n) => search({ query: `host${n}` }));
  const { gaps, unanswered } = await countUsage([...searches, searches[7]]);
  expect([gaps.length, unanswered]).toEqual([MAX_GAPS, MAX_GAPS + 2]);
  expect(gaps[0]).toMatchObject({ query: 'host7', searches: 2 });
});

test('as much of a query is recovered as a cut record holds, wherever the cut fell', async () => {
  const texts = fc.string({ unit: fc.constantFrom('a', '"', '\\', 'u', '\u0001', '😀', ':'), minLength: 1 });
  const property = fc.asyncProperty(texts, fc.integer({ min: 12, max: 60 }), async (text, length) => {
    const query = `q${text}`;
    const whole = JSON.stringify({ query, chatInput: 'x'.repeat(2000) });
    const [gap] = (await countUsage([search({ truncated: clip(whole, length) })])).gaps;
    expect(gap.query).toMatch(/^q/);
    expect(query.startsWith(gap.query)).toBe(true);
  });
  await fc.assert(property, SEEDED);
});
