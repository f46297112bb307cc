import { beforeEach, describe, expect, it } from 'vitest';
import { importNotes } from '../../../../cli/import/import.ts';
import { startDynamoDb } from '../../../../cli/local/dynamodb.ts';
import { allItems } from '../../../../lib/platform/aws/table.ts';
import { builtInSource } from '../../../../lib/services/notes/sources/built-in.ts';
import { HEAD_KEY } from '../../../../lib/stores/notes/format.ts';
import { importHistory } from '../../../../lib/stores/notes/history.ts';
import { printed } from '../../../support/printed.ts';
import { folderOf } from '../files/folders.ts';
import { playAnySequence } from './any-sequence.ts';
import { OWNERS, playedFolder, playedWiki } from './played-sources.ts';

let target;
beforeEach(async () => {
  const { tables, stop } = await startDynamoDb(0);
  target = { tables, allowlist: OWNERS, redactKinds: [], auditDays: 1, operator: async () => 'dana' };
  return stop;
});

const newReader = () => builtInSource({ table: target.tables.notes, fallback: [], redactKinds: [], warn() {} });
const notesOf = async (owner) => (await newReader().list({ owners: [owner], offset: 0, limit: 100 })).notes;
const titles = async (owner = 'oncall') => (await notesOf(owner)).map(({ title }) => title).sort();
const numbers = async () => (await importHistory(target.tables.notes)).map(({ number }) => number);
async function all(table) {
  const items = [];
  for await (const item of allItems(table, 'Scan', {})) items.push(item);
  return items;
}
const audited = async (tool) =>
  (await all(target.tables.audit))
    .map(({ record }) => JSON.parse(record.S))
    .filter((record) => record.tool === tool && record.outcome === 'ok');

it.each([
  ['folder', playedFolder],
  ['wiki', playedWiki],
])('after any sequence of steps, nobody has a note that the latest reading of a %s keeps from them', (_, start) =>
  playAnySequence(target, start, newReader, { seed: 32, numRuns: Number(process.env.RUNS ?? 4) }),
);

describe('a wiki', () => {
  async function imported() {
    const played = await playedWiki(target);
    Object.assign(played.pages, {
      3: { title: 'Keys', parent: 1, body: 'Rotate.' },
      4: { title: 'Pager', parent: 1, body: 'Answer.' },
      5: { title: 'Nodes', parent: 2, body: 'Drain.' },
    });
    await played.publish();
    return played;
  }
  const RESTRICTIONS = [
    ['is restricted', (pages) => Object.assign(pages[3], { readers: 'group' })],
    ['is hidden from the token too', (pages) => delete pages[3]],
  ];

  it.each(RESTRICTIONS)('page that %s comes back by no rollback, until the wiki opens it', async (_, restrict) => {
    const { source, pages, publish, rollback } = await imported();
    const open = { ...pages[3] };
    restrict(pages);
    pages[4].status = 'trashed';
    expect((await publish()).out).toContain('2 removed');
    expect((await rollback()).out).toContain(`withheld ${source}/3`);
    expect(await titles()).toEqual(['Home', 'Pager']);
    pages[3] = open;
    await publish();
    await rollback({ to: 1 });
    expect(await titles()).toEqual(['Home', 'Keys', 'Pager']);
  });

  it.each(RESTRICTIONS)('page that %s is withdrawn, though --max-removed stops the import', async (_, restrict) => {
    const { source, pages, publish } = await imported();
    restrict(pages);
    pages[4].status = 'trashed';
    expect((await publish({ dryRun: true })).err).toContain(`Would withdraw 1 note (${source}/3)`);
    expect(await titles()).toContain('Keys');
    await expect(publish({ maxRemoved: 0 })).rejects.toThrow('would remove 2');
    expect(await titles()).toEqual(['Home', 'Pager']);
    expect(await numbers()).toEqual([1]);
    expect(await audited('withhold')).toMatchObject([{ arguments: { source, removed: 1 } }]);
  });

  it('branch that is restricted is withdrawn, though its glob then matches nothing', async () => {
    const { pages, publish } = await imported();
    pages[2].readers = 'user';
    await expect(publish()).rejects.toThrow('matches no page');
    expect(await titles('platform')).toEqual([]);
  });

  it("page does not show the title of another owner's page above it", async () => {
    await imported();
    expect((await notesOf('platform'))[1].body).toBe('Place: Platform / Nodes\n\nDrain.');
  });

  it('branch that is only renamed keeps its owner', async () => {
    const { pages, publish } = await imported();
    pages[2].title = 'Infrastructure';
    await expect(publish()).rejects.toThrow('matches no page');
    expect([await titles(), await titles('platform')]).toEqual([
      ['Home', 'Keys', 'Pager'],
      ['Nodes', 'Platform'],
    ]);
  });

  it('page is withdrawn, though the wiki then fails to give a body', async () => {
    const { wiki, pages, publish } = await imported();
    pages[3].readers = 'user';
    pages[4].version = 2;
    wiki.fault = (request) => wiki.isBody(request) && { status: 401 };
    await expect(publish()).rejects.toThrow('401');
    expect(await titles()).toEqual(['Home', 'Pager']);
  });

  it.each([
    ['grows too long', 'word '.repeat(220_000)],
    ['comes back empty', ''],
  ])('page that %s keeps its note, unless it also moves to another owner', async (_, body) => {
    const { pages, publish } = await imported();
    Object.assign(pages[3], { body, version: 2 });
    expect((await publish()).err).toContain('OPS/Home/Keys: skipped, and its note is not updated');
    expect((await notesOf('oncall'))[1].body).toContain('Rotate.');
    pages[3].parent = 2;
    await publish({ skipBad: true });
    expect(await titles()).toEqual(['Home', 'Pager']);
  });

  it('page is not served again by a slow import that read it before it was restricted', async () => {
    const { pages, publish, wiki, source } = await imported();
    pages[4].title = 'Bleeper';
    const project = {
      root: '.',
      config: { services: { notes: { kind: 'notes', sources: { [source]: wiki.source } } } },
    };
    async function operator() {
      pages[3].readers = 'user';
      await publish();
      return 'slow';
    }
    const slow = printed(() => importNotes(undefined, { project, model: null }, { ...target, operator }));
    await expect(slow).rejects.toThrow('another import withdrew notes');
    expect(await titles()).toEqual(['Bleeper', 'Home']);
  });

  it('page that release 0.2 removed does not come back, nor a note to its former owner', async () => {
    const { pages, publish, rollback, history } = await imported();
    pages[3].readers = 'user';
    await publish();
    pages[4].parent = 2;
    await publish();
    const { Item } = await target.tables.notes('GetItem', { Key: HEAD_KEY });
    const sources = {
      S: JSON.stringify(JSON.parse(Item.sources.S), (key, it) => (key === 'withheld' ? undefined : it)),
    };
    await target.tables.notes('PutItem', { Item: { ...Item, sources } });
    await history({ forget: 2 });
    await rollback({ to: 1 });
    expect([await titles(), await titles('platform')]).toEqual([['Home'], ['Nodes', 'Pager', 'Platform']]);
  });
});

describe('a folder', () => {
  const FAILOVER = '# Failover\n\nPromote the replica.\n\nThen repoint the clients.';
  const FILES = { 'oncall/home.md': '# Home', 'oncall/db.md': FAILOVER };
  const HOME = { 'oncall/home.md': '# Home' };
  async function imported(files = FILES) {
    const played = playedFolder(target);
    const publish = (next, flags = {}) => {
      played.write(next);
      return played.publish(flags);
    };
    await publish(files);
    return { ...played, publish };
  }

  it.each([
    ['by its front matter', { 'oncall/db.md': `---\nowner: platform\n---\n${FAILOVER}\n\nNew.` }],
    ['by its folder', { 'platform/db.md': `${FAILOVER}\n\nNew.` }],
    ['under another name', { 'platform/replicas.md': `# Replicas\n\nPromote the replica.\n\nNew.` }],
    ['and is written anew', { 'platform/db.md': '# Databases\n\nNew.' }],
  ])('note that moves to another owner %s stays as it is in a rollback, and is named', async (_, moved) => {
    const { source, publish, rollback } = await imported();
    await publish({ 'oncall/home.md': '# Start', ...moved });
    const theirs = await notesOf('platform');
    expect(JSON.parse((await rollback({ json: true })).out).withheld).toEqual([`${source}/oncall/db`]);
    expect(await titles()).toEqual(['Home']);
    expect(await notesOf('platform')).toEqual(theirs);
  });

  it('note that moves and leaves a pointer behind does not come back to its former owner', async () => {
    const { publish, rollback } = await imported();
    await publish({ ...HOME, 'oncall/db.md': 'Ask the platform team.', 'platform/db.md': FAILOVER });
    await rollback();
    expect(JSON.stringify(await notesOf('oncall'))).not.toContain('Promote');
    expect(await titles('platform')).toEqual(['Failover']);
  });

  it('note that was removed, and turns up with another owner in a faulty file, does not come back', async () => {
    const { publish, rollback } = await imported();
    await publish(HOME);
    await publish({ ...HOME, 'platform/replicas.md': `---\ntitle: [a\n---\n${FAILOVER}` }, { skipBad: true });
    await rollback({ to: 1 });
    expect(await titles()).toEqual(['Home']);
  });

  it('note that moves to another owner in another source does not come back, unlike one of which that had a copy', async () => {
    const elsewhere = (files) => printed(() => importNotes(folderOf(files), { source: 'other', model: null }, target));
    const copy = { 'platform/home.md': '# Start\n\nWelcome.' };
    await elsewhere(copy);
    const { publish, rollback } = await imported({ ...FILES, 'oncall/home.md': '# Home\n\nWelcome.' });
    await publish({ 'oncall/new.md': '# New' });
    await elsewhere({ ...copy, 'platform/db.md': FAILOVER });
    expect((await rollback()).out).toMatch(/withheld .*oncall\/db/);
    expect(await titles()).toEqual(['Home']);
  });

  it('note that a wrong import merely removed comes back, though another owner has one like it', async () => {
    const theirs = { 'platform/db.md': FAILOVER };
    const { publish, rollback } = await imported({ ...FILES, ...theirs });
    await publish({ ...theirs, 'platform/other.md': 'Unrelated.' });
    await rollback();
    expect(await titles()).toEqual(['Failover', 'Home']);
  });

  it.each([
    ['a typo', 'owner: platform\ntitle: [a'],
    ['a typo in the owner', 'owner: "platform'],
    ['no colon', 'title: A\nowner platform'],
    ['a list', 'owner:\n  - platform\ntitle: [a'],
    ['two owners', 'owner: oncall\nowner: platform'],
    ['a byte that is not UTF-8', 'owner: platform\ntitle: caf\xe9'],
  ])('file that gains another owner and %s is withheld, with or without --skip-bad', async (_, keys) => {
    const faulty = { ...HOME, 'oncall/db.md': Buffer.from(`---\n${keys}\n---\n${FAILOVER}`, 'latin1') };
    const { publish } = await imported();
    await expect(publish(faulty)).rejects.toThrow('Nothing was published');
    expect(await titles()).toEqual(['Home']);
    await publish(FILES);
    await publish(faulty, { skipBad: true });
    expect(await titles()).toEqual(['Home']);
  });

  it('file with a typo keeps its copy for the owner that it still names', async () => {
    const file = (more) => ({
      ...HOME,
      'oncall/db.md': `---\nowner: platform\n${more}---\n${FAILOVER}\n\n    owner: x`,
    });
    const { publish } = await imported(file(''));
    await publish(file('title: [a\n'), { skipBad: true });
    expect(await titles('platform')).toEqual(['Failover']);
  });

  it('file that is faulty takes nothing from the note whose id it would have', async () => {
    const files = { 'oncall/db.md': `---\nowner: platform\n---\n${FAILOVER}`, 'oncall/db.rst': Buffer.of(0x41, 0) };
    const { publish } = await imported(files);
    expect((await publish(files)).out).toContain('Already published');
  });

  it('HTML file that turns faulty stops the import as Markdown does, once it is published', async () => {
    const faulty = (head = '') => ({ ...HOME, 'oncall/db.html': Buffer.from(`${head}<p>caf\xe9\0`, 'latin1') });
    const { publish } = await imported(faulty());
    await publish({ ...HOME, 'oncall/db.html': '<h1>Failover</h1><p>Promote.' });
    await expect(publish(faulty())).rejects.toThrow(/db\.html.*Nothing was published/);
    await publish(faulty(), { skipBad: true });
    expect(await titles()).toEqual(['Failover', 'Home']);
    await publish(faulty('<meta content="platform" name="owner">'), { skipBad: true });
    expect(await titles()).toEqual(['Home']);
  });

  it.each([
    ['from a level too high', { 'docs/oncall/home.md': '# Home', 'docs/oncall/db.md': FAILOVER }, ['Failover', 'Home']],
    [
      'whose notes all go to an owner off the allowlist',
      { 'security/home.md': '# Home', 'security/db.md': FAILOVER },
      [],
    ],
  ])('%s is refused, and only a real change of owner withdraws', async (_, files, left) => {
    const { publish } = await imported();
    await expect(publish(files)).rejects.toThrow('has an owner on the allowlist');
    expect(await titles()).toEqual(left);
  });

  it('that `owners` names cannot hand its notes to the default owner by being renamed, though a file can move', async () => {
    const project = (path) => ({
      root: '.',
      config: {
        services: {
          notes: { kind: 'notes', sources: { book: { path, owner: 'oncall', owners: { 'infra/**': 'platform' } } } },
        },
      },
    });
    const publish = (file) =>
      printed(() =>
        importNotes(undefined, { project: project(folderOf({ ...HOME, [file]: FAILOVER })), model: null }, target),
      );
    await publish('infra/db.md');
    await expect(publish('infrastructure/db.md')).rejects.toThrow(
      'matches no file, so infrastructure/db.md would go to oncall',
    );
    expect([await titles(), await titles('platform')]).toEqual([['Home'], ['Failover']]);
    await publish('oncall/db.md');
    expect([await titles(), await titles('platform')]).toEqual([['Failover', 'Home'], []]);
  });

  it("note shows no sign of another owner's with the same title or id", async () => {
    const mine = { 'oncall/db.md': `---\nid: failover\n---\n${FAILOVER}` };
    const { publish } = await imported(mine);
    const before = await newReader().list({ owners: ['oncall'], offset: 0, limit: 100 });
    await publish({ ...mine, 'platform/dns.md': '---\nid: failover\n---\n# Failover\n\nLower the TTL.' });
    expect(await newReader().list({ owners: ['oncall'], offset: 0, limit: 100 })).toEqual(before);
    expect(await titles('platform')).toEqual(['Failover']);
  });

  describe('import that is forgotten', () => {
    const sets = async () => new Set((await all(target.tables.notes)).flatMap(({ set }) => set?.S ?? [])).size;

    it('is deleted and audited, and its number is not used again', async () => {
      const { source, publish, rollback, history } = await imported();
      await publish({ ...FILES, 'oncall/leak.md': 'The door code is 4711.' });
      await expect(history({ forget: 2 })).rejects.toThrow('is the one that the source');
      await rollback();
      expect((await history({ forget: 2 })).out).toContain('Deleted import 2');
      expect(await sets()).toBe(1);
      await expect(rollback({ to: 2 })).rejects.toThrow('no import 2');
      expect(await audited('forget')).toMatchObject([{ arguments: { source, import: 2 } }]);
      await publish(HOME);
      expect(await numbers()).toEqual([3, 1]);
    });

    it('is not called deleted while its parts are left, and the same command finishes it', async () => {
      const { publish, history } = await imported();
      await publish(HOME);
      const { notes } = target.tables;
      target.tables.notes = (call, input) => (call === 'DeleteItem' ? Promise.reject(new Error()) : notes(call, input));
      await expect(history({ forget: 1 })).rejects.toThrow('not all deleted yet');
      target.tables.notes = notes;
      await expect(history({ forget: 1 })).rejects.toThrow('no import 1');
      expect(await sets()).toBe(1);
    });

    it('must be named with its source, if there are several', async () => {
      const { history, publish } = await imported();
      await publish(HOME);
      await printed(() => importNotes(folderOf(FILES), { model: null }, target));
      await expect(history({ forget: 1, source: undefined })).rejects.toThrow('needs to know the source');
    });

    it('may be all of a source, which is then gone for a warm reader too, and can be imported anew', async () => {
      const { publish, history } = await imported();
      let time = 0;
      const warm = builtInSource({ table: target.tables.notes, fallback: [], redactKinds: [], now: () => time });
      const total = async () => (await warm.list({ owners: OWNERS, offset: 0, limit: 1 })).total;
      expect(await total()).toBe(2);
      await history({ forget: 'all' });
      time += 10_000;
      expect([await total(), await numbers(), await sets()]).toEqual([0, [], 0]);
      await publish(HOME);
      expect(await titles()).toEqual(['Home']);
    });
  });
});
