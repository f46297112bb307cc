import { afterAll, expect, it } from 'vitest';
import { notes } from '../../../../lib/index.ts';
import { answerNow } from '../../../../lib/services/notes/search/answer-now.ts';
import { NoteSet } from '../../../../lib/services/notes/sources/note-set.ts';
import { SAMPLE_NOTES } from '../../../../lib/services/notes/sources/sample.ts';
import { groupByOwner } from '../../../../lib/stores/notes/owner-notes.ts';
import { startInProcess } from '../../../support/in-process.ts';
import { FAKE_KEY, ids, ownStack } from '../../../support/use.ts';
import { note } from './runbooks.ts';

const stack = await startInProcess({ config: { services: { notes: notes({ synonyms: [['beeper', 'pager']] }) } } });
afterAll(() => stack.stop());

const search = (args, as = 'platform-dev') => stack.call('search_notes_tool', args, { as });

it.each([
  ['deploy', 'n2'],
  ['deploy freeze', 'n2'],
  ['NOT deploy', 'n2'],
  ['-deploy', 'n2'],
  ['can I deploy on Friday?', 'n2'],
  ['pager', 'n1'],
  ['beeper', 'n1'],
  ["who's on call?", 'n1'],
  ['bastion', 'n3'],
])('finds only the right sample note for "%s"', async (query, id) => {
  expect((await search({ query })).value.map((note) => note.id)).toEqual([id]);
});

it('returns nothing, with a hint, when no note answers', async () => {
  const { value, structuredContent, content } = await search({ query: 'kafka partition rebalance' });
  expect(value).toEqual([]);
  expect(structuredContent).toMatchObject({ total: 0, hint: expect.stringContaining('other words') });
  expect(content[1].text).toBe(structuredContent.hint);
});

it('says in both copies that a match is weak, and which words no note holds', async () => {
  const { value, structuredContent, content } = await search({ query: 'kafka partition keys' });
  expect(value).toMatchObject([{ id: 'n3' }]);
  expect(structuredContent).toMatchObject({ weak: true, missing: ['kafka', 'partition'] });
  expect(structuredContent.hint).toMatch(/weak matches.*No note holds: kafka, partition\. Try other words/);
  expect(content[1].text).toContain(structuredContent.hint);
});

it.each(['bastion', 'bastoin'])(
  'answers "%s" for a caller who may not read it as if no note held it',
  async (query) => {
    const absent = JSON.stringify(await search({ query: 'kafka' }, 'oncall-dev'));
    expect(JSON.stringify(await search({ query }, 'oncall-dev'))).toBe(absent.replaceAll('kafka', query));
  },
);

it('refuses an alert as the query with a hint that names pasted, and finds it as pasted', async () => {
  const alert = '[FIRING:1] BastionKeys (prod)';
  expect((await search({ query: alert })).value.hint).toContain('`pasted`');
  expect(ids(await search({ pasted: alert }))).toEqual(['n3']);
});

it('searches pasted text in which a terminal has lost a character', async () => {
  expect(ids(await search({ pasted: 'caf\ufffd bastion' }))).toEqual(['n3']);
});

it.each([undefined, null, '', 'null'])('takes the query %j beside pasted text for none', async (query) => {
  const { structuredContent } = await search({ query, pasted: 'level=error msg="bastion"' });
  expect(structuredContent).toMatchObject({ notes: [{ id: 'n3' }], missing: ['error'] });
});

it('searches for a query and pasted text together, and for "null" alone', async () => {
  expect(ids(await search({ query: 'pager', pasted: '{bastion}' })).sort()).toEqual(['n1', 'n3']);
  expect((await search({ query: 'null', pasted: '' })).structuredContent.missing).toEqual(['null']);
});

it.each([
  [{}, /^query must be/],
  [{ query: 'title:*', pasted: 'bastion' }, /^query must be/],
  [{ pasted: 'a '.repeat(1001) }, /^pasted must be text of at most 2000/],
  [{ pasted: ['bastion'] }, /^pasted must be text/],
  [{ pasted: '*** {}' }, /^pasted holds no words/],
])('refuses a search that has nothing usable (%#)', async (args, error) => {
  expect((await search(args)).value.error).toMatch(error);
});

it('refuses pasted text under the strict rule, and does not offer it', async () => {
  const strict = await ownStack({ settings: { NOTES_QUERY_RULE: 'strict' } });
  const refusal = async (args) => (await strict.call('search_notes_tool', args)).value;
  expect((await refusal({ pasted: 'bastion' })).error).toBe('pasted is turned off on this server');
  expect((await refusal({ query: '(bastion)' })).hint).not.toContain('pasted');
});

it('audits how a search went, and repeats no part of a secret that it was sent', async () => {
  const own = await ownStack();
  const pasted = `bastion refused ${FAKE_KEY} of zelda@hyrule.example${' ='.repeat(600)}`;
  const reply = await own.call('search_notes_tool', { query: 'ganon@hyrule.example', pasted }, { as: 'platform-dev' });
  const [record] = await own.audit();
  expect(record).toMatchObject({
    hits: 1,
    weak: expect.any(Boolean),
    missing: ['refused'],
    query: '[redacted: email]',
  });
  expect(record.pasted).toMatch(/^bastion refused \[redacted: /);
  expect(JSON.stringify([reply, record])).not.toMatch(/zelda|ganon|hyrule|Q7RZ/i);
});

it('tells whether a past search would succeed now', async () => {
  const set = new NoteSet(groupByOwner(SAMPLE_NOTES));
  const succeeds = (past, owner = 'platform') =>
    answerNow(past, { search: async (...it) => set.search(...it) }, [owner]).then(Boolean);
  expect(await succeeds({ query: 'bastion [redacted: email]' })).toBe(true);
  expect(await succeeds({ pasted: '[ssh] keys' })).toBe(true);
  expect(await succeeds({ query: 'bastion' }, 'oncall')).toBe(false);
  expect(await succeeds({ query: 'kafka partition keys' })).toBe(false);
  expect(await succeeds({ query: '*' })).toBe(false);
});

it("names the caller's own owners, and no others, when it refuses one", async () => {
  const { value } = await search({ query: 'keys', owner: 'finance' }, 'oncall-dev');
  expect(value).toEqual({ error: 'owner is not on the allowlist', hint: expect.stringContaining('oncall') });
  expect(value.hint).not.toContain('platform');
});

it.each(['bastoin', 'jumpbox'])('shows the passage that a typo or a synonym such as "%s" led to', async (query) => {
  const body = `${'Nothing to see here. '.repeat(100)}\n\n## Access\n\nGo through the bastion.`;
  const config = { services: { notes: notes({ synonyms: [['jumpbox', 'bastion']] }) } };
  const own = await ownStack({ config, notes: [{ id: 'long', owner: 'oncall', title: 'Hosts', body }] });
  expect((await own.call('search_notes_tool', { query })).value).toMatchObject([{ section: 'Access' }]);
});

const prose = (words, length) => `${words} `.repeat(length / (words.length + 1));
const pages = (count) =>
  Array.from({ length: count }, (_, n) => note(`more/${n}`, `Pump ${n}`, prose('The pump is dry.', 3000)));

it('gives a note that is asked for by its name room, and leaves most other hits for the next page', async () => {
  const runbook = note('PumpDry', 'Water', `## Signs\n\n${prose('It hums.', 4000)}\n\n## Remedy\n\nPrime it.`);
  const alerts = note('alerts', 'Alerts', `${prose('Filler.', 9000)}\n\n## TankLow\n\nFill it.\n\n## Other\n\nNo.`);
  const quoted = note('quoted', 'Quoted', '"\u0001'.repeat(9000));
  const own = await ownStack({ notes: [runbook, { ...alerts, aliases: ['TankLow'] }, quoted, ...pages(12)] });
  const ask = (args) => own.call('search_notes_tool', args);

  const { value, structuredContent } = await ask({ query: 'PumpDry' });
  expect(value).toHaveLength(3);
  expect(value[0]).toMatchObject({ id: 'PumpDry', body: runbook.body });
  const next = await ask({ query: 'PumpDry', cursor: structuredContent.next_cursor });
  expect(new Set([...value, ...next.value].map(({ id }) => id)).size).toBe(13);
  expect((await ask({ query: 'PumpDry', limit: 13 })).value.length).toBeGreaterThan(3);
  expect((await ask({ query: 'TankLow' })).value[0]).toMatchObject({
    section: 'TankLow',
    body: '## TankLow\n\nFill it.',
  });
  expect((await ask({ query: 'quoted' })).content[0].text.length).toBeLessThan(8000);
});

it('shows more of the first hit than of the last, however many there are', async () => {
  const own = await ownStack({ notes: pages(30) });
  const { value, content } = await own.call('search_notes_tool', { query: 'dry' });
  expect(value[0].body.length).toBeGreaterThan(1400);
  expect(value.at(-1).body.length).toBeLessThan(500);
  expect(content[0].text.length).toBeLessThan(8000);
});
