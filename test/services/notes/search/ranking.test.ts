import fc from 'fast-check';
import { expect, it } from 'vitest';
import { guardQuery, guardSearch } from '../../../../lib/safety/query-guard.ts';
import { buildIndex, INDEX_VERSION } from '../../../../lib/services/notes/search/note-index.ts';
import { stemsIn } from '../../../../lib/services/notes/search/words.ts';
import { NoteSet } from '../../../../lib/services/notes/sources/note-set.ts';
import { groupByOwner, notesDigest } from '../../../../lib/stores/notes/owner-notes.ts';
import { ANSWERED, note, RUNBOOKS } from './runbooks.ts';

const ONCALL = { owners: ['oncall'], offset: 0, limit: 20 };
const runbooks = new NoteSet(groupByOwner(RUNBOOKS));
const search = (query: string, set = runbooks) => set.search(guardQuery(query, 'words'), ONCALL);
const ids = (query: string, set = runbooks) => search(query, set).notes.map(({ id }) => id);

it.each(ANSWERED)('puts the right note first for %s', (_, query, id) => {
  expect(ids(query)[0]).toBe(id);
});

const setOf = (...notes) => new NoteSet(groupByOwner([...RUNBOOKS, ...notes]));

it.each(['zookeeper session timeout', 'how do I order a laptop?', 'redacted'])(
  'finds nothing for "%s", of which no note holds a telling word',
  (query) => {
    const set = setOf(note('keys', 'Keys', 'It is [redacted: password].'));
    expect(search(query, set)).toMatchObject({ notes: [], total: 0, match: { weak: true } });
  },
);

it('gives the closest notes when only part of a search matches, and says what it lacks', () => {
  const { notes, match } = search('the Jenkins plugin is throwing 502s in the channel');
  expect(notes[0]?.id).toBe('process/before_a_release');
  expect(match).toMatchObject({ weak: true, missing: ['Jenkins', 'plugin', 'throwing', '502s'] });
});

it.each([
  ['disk nearly full', []],
  ['trainees', []],
  ['qeueu consumer stalled', ['qeueu']],
])('does not call the match for "%s" weak', (query, missing) => {
  expect(search(query).match).toMatchObject({ weak: false, missing });
});

it.each([
  ['us-east-1', 'us-east-2'],
  ['SEV-1', 'SEV-3'],
  ['agent 1.2.3', 'agent 1.4.7'],
  ['agent 1.2.3', 'agent 1.3.2'],
  ['8.8.8.8', '8.8.4.4'],
  ['C++ crash', 'C# crash'],
  ['C#', 'C++'],
  ['plan B', 'plan C'],
])('tells "%s" from "%s"', (...names) => {
  const set = setOf(...names.map((name, number) => note(`page${number}`, 'Details', `This is about ${name}.`)));
  expect(names.map((name) => ids(name, set)[0])).toEqual(['page0', 'page1']);
});

it.each([
  ['valkey', { tags: ['valkey'] }],
  ['SessionStoreFull', { aliases: ['SessionStoreFull'] }],
  ['evicting logins', { description: 'When it evicts logins.' }],
])('finds "%s" in front matter', (query, fields) => {
  expect(ids(query, setOf({ ...note('cache', 'Cache', 'Make it larger.'), ...fields }))[0]).toBe('cache');
});

it.each(['draft', 'deprecated'])('puts a %s note after a current one, though it matches better', (status) => {
  const old = { ...note('old', 'Pump failover', 'Fail the pump over by hand.'), status };
  const set = setOf(old, note('new', 'Water', `${'Water flows. '.repeat(40)} Failover of the pump is automatic.`));
  expect(ids('pump failover', set)).toEqual(['new', 'old']);
});

it.each(['Pump failover', 'pump-failover', 'PumpFailover', 'WaterLow', 'ops/swap'])(
  'puts the note that is called %s before one that says more of it',
  (query) => {
    const named = { ...note('ops/swap', 'Pump failover', 'Turn the key.'), aliases: ['WaterLow'] };
    const text = 'PumpFailover WaterLow ops swap. '.repeat(20);
    const set = setOf(named, note('ops/a', 'On the PumpFailover and WaterLow swap', text));
    expect(ids(query, set).slice(0, 2)).toEqual(['ops/swap', 'ops/a']);
  },
);

it('keeps the order of the word scores past the hundredth hit', () => {
  const pumps = Array.from({ length: 130 }, (_, n) =>
    note(`p${n}`, 'Water', `${'pump '.repeat(n + 1)}${'dry '.repeat(130 - n)}`),
  );
  const { notes } = setOf(...pumps).search(guardQuery('pump', 'words'), { ...ONCALL, limit: 200 });
  expect(notes).toEqual(pumps.toReversed());
});

it('puts a draft after a long current note with the same words, and before one that barely matches', () => {
  const draft = { ...note('draft', 'Pump failover', 'Pump failover. '.repeat(9)), status: 'draft' };
  const long = (id, words) => note(id, 'Water', `${'Water flows. '.repeat(900)} ${words}`);
  const short = ['a', 'b', 'c', 'd'].map((id) => note(id, 'Air', 'It blows.'));
  const set = setOf(draft, long('both', 'pump failover'), long('one', 'pump'), ...short);
  expect(ids('pump failover', set)).toEqual(['both', 'draft', 'one']);
});

it('ranks pasted text by its best line, and not by the boilerplate around it', () => {
  const pager = note('pager', 'Paging', 'Urgency. Escalation policy. Acknowledge, resolve or silence an incident.');
  const set = setOf(pager, note('pump', 'Water', 'The pump stalls when it is dry.'), note('tool', 'Prometheus', 'Up.'));
  const pasted = `Incident 7\nUrgency: high\nEscalation: 2\npump stalls\nAcknowledge\nSilence\nSource: https://prometheus.example/graph`;
  const { notes } = set.search(guardSearch({ pasted }, 'words', String), ONCALL);
  expect(notes[0].id).toBe('pump');
});

it("does not let an alert's time, or the small words of a chat, outweigh its subject", () => {
  const log = note('log', 'Sample', 'At 03:12:09 it began.');
  const set = setOf(log, note('pump', 'Water', 'The pump stalls.'), note('talk', 'Chat', 'Why would we? A valve.'));
  for (const pasted of ['03:12:09 pump stalls', 'why would we valve pump stalls']) {
    expect(set.search(guardSearch({ pasted }, 'words', String), ONCALL).notes[0].id).toBe('pump');
  }
});

it("takes a team's synonyms in both directions, phrases too", () => {
  const set = setOf(
    note('pg', 'Patroni', 'Promote it.'),
    note('lb', 'Load balancers', 'Drain it.'),
    note('x', 'Load', ''),
  );
  const synonyms = [
    ['*', 'patroni', 'Postgres'],
    ['LB', 'load balancer', 'front door'],
  ];
  const found = (query) => set.search(guardQuery(query, 'words'), ONCALL, synonyms);
  expect(ids('postgres', set)).toEqual([]);
  expect(found('postgres')).toMatchObject({ notes: [{ id: 'pg' }], match: { weak: false, missing: [] } });
  for (const query of ['lb', 'front door']) expect(found(query).notes).toMatchObject([{ id: 'lb' }]);
  expect(found('door').notes).toEqual([]);
});

it('finds words among more ids than one table holds', () => {
  const log = (number) => Array.from({ length: 34_000 }, (_, line) => `${number}x${line}`).join(' ');
  const logs = [0, 1, 2, 3].map((number) => note(`log${number}`, 'Dump', log(number)));
  const set = setOf(...logs);
  expect(ids('dump', set)).toHaveLength(4);
  expect(['0x7', '3x33999'].map((query) => ids(query, set))).toEqual([['log0'], ['log3']]);
});

it('answers the same from a saved index as from a fresh one', () => {
  const groups = groupByOwner(RUNBOOKS);
  const saved = new NoteSet(groups.map((group) => ({ ...group, savedIndex: buildIndex(group.notes) })));
  for (const [, query] of ANSWERED) expect(search(query, saved)).toEqual(search(query));
});

it('builds the index that its version stands for: raise INDEX_VERSION when this digest changes', () => {
  expect([INDEX_VERSION, notesDigest(buildIndex(RUNBOOKS))]).toEqual([4, 'TlcOTuZNIK1evuA5']);
});

it("gives the same notes, order, total and version whatever another owner's notes say", () => {
  const word = fc.constantFrom(...'queue qeueu quele full disk consumer certifcate zookeeper release db'.split(' '));
  const text = (maxLength: number) => fc.array(word, { minLength: 1, maxLength }).map((words) => words.join(' '));
  const own = RUNBOOKS.slice(0, 10);
  const alone = new NoteSet(groupByOwner(own));
  fc.assert(
    fc.property(fc.array(text(12), { minLength: 1, maxLength: 20 }), text(3), (bodies, query) => {
      const others = bodies.map((body, number) => note(`other/${number}`, body, body, 'finance'));
      const shared = new NoteSet(groupByOwner([...own, ...others]));
      shared.search(guardQuery(query, 'words'), { ...ONCALL, owners: ['finance', 'oncall'] });
      expect(search(query, shared)).toEqual(search(query, alone));
    }),
    { seed: 4, numRuns: 60 },
  );
});

it('finds a note by any word of its text, in any script', () => {
  const letters = fc.constantFrom(...'bdkzéñøßжλאب磁盘かカ한ก7');
  fc.assert(
    fc.property(fc.string({ unit: letters, minLength: 2, maxLength: 12 }), (word) => {
      fc.pre(stemsIn(word).length > 0);
      const set = new NoteSet(
        groupByOwner([note('it', 'Title', `Some ${word} here`), note('other', 'Other', 'Nothing')]),
      );
      expect(ids(word, set)).toContain('it');
    }),
    { seed: 4, numRuns: 300 },
  );
});

it('takes words that are also the names of object properties', () => {
  const set = new NoteSet(groupByOwner([note('__proto__', 'constructor', 'toString valueOf prototype')]));
  for (const query of ['constructor', '__proto__', 'toString']) expect(ids(query, set)).toEqual(['__proto__']);
});
