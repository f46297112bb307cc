// One suite of the notes tools and commands, run against both engines. OpenSearch is the real one.
import { createServer, request as forward } from 'node:http';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { history, rollback } from '../../../cli/commands/history.ts';
import { differencesView } from '../../../cli/console/views/differences.ts';
import { importNotes } from '../../../cli/import/import.ts';
import { projectModel } from '../../../cli/import/model/project-model.ts';
import { forget } from '../../../cli/import/publishing/undo.ts';
import { servedNotes } from '../../../cli/operate/served-notes.ts';
import { notes, opensearch, secret } from '../../../lib/index.ts';
import { guardQuery } from '../../../lib/safety/query-guard.ts';
import { importHistory } from '../../../lib/stores/notes/history.ts';
import { folderOf } from '../../cli/import/files/folders.ts';
import { playAnySequence } from '../../cli/import/publishing/any-sequence.ts';
import { playedFolder, playedWiki } from '../../cli/import/publishing/played-sources.ts';
import { startInProcess } from '../../support/in-process.ts';
import { startOpenSearch } from '../../support/opensearch.ts';
import { printed } from '../../support/printed.ts';
import { SUBJECTS, writeTinyModel } from '../../support/tiny-model.ts';
import { own } from '../../support/use.ts';

const cluster = await startOpenSearch();
afterAll(cluster.stop);

/** Stands before the cluster, keeps what it is sent, and can answer in its place. The Lambda's key can only search. */
const door = { requests: [], fault: undefined };
const server = createServer(async (request, response) => {
  const body = Buffer.concat(await request.toArray());
  const { method, url, headers } = request;
  door.requests.push({ url, body: `${body}` });
  const isAllowed = headers['x-key'] === 'writer' || (method === 'POST' && /^\/notes-\w{8}\/_search$/.test(url));
  const fault = isAllowed ? door.fault?.(url) : { status: 403 };
  if (fault === 'hang up') return request.socket.destroy();
  if (fault) return response.writeHead(fault.status, { 'content-type': 'application/json' }).end(fault.body ?? '{}');
  forward(cluster.url + url, { method, headers }, (reply) =>
    reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
  ).end(body);
});
await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
afterAll(() => server.close().closeAllConnections());
afterEach(() => {
  door.fault = undefined;
});
const url = `http://127.0.0.1:${server.address().port}`;
const ENGINE = opensearch({ url, credential: { header: 'x-key', value: secret('SEARCH_KEY') }, index: 'notes' });

async function startStack(engine) {
  const config = { services: { notes: notes({ synonyms: [['k8s', 'kubernetes']], ...(engine && { engine }) }) } };
  const settings = { NOTES_RATE_LIMIT: '100000' };
  const stack = await startInProcess({ config, settings, secrets: { SEARCH_KEY: 'reader' } });
  const { target } = stack;
  async function run(command) {
    vi.stubEnv('SEARCH_KEY', 'writer');
    door.requests.length = 0;
    // The built-in engine would serve what it holds for ten more seconds.
    return printed(command).finally(() => Object.assign(stack.handlers, { mcp: stack.newMcp() }));
  }
  const publish = (files, flags = {}, to = target) =>
    run(() => importNotes(folderOf(files), { model: null, ...flags }, to));
  const ask = (name, args = {}) => stack.call(`${name}_tool`, args);
  const ids = async (name, args?) => (await ask(name, args)).value.map(({ id }) => id);
  return { ...stack, run, publish, ask, ids };
}

const FILES = {
  'oncall/alerts/KubePodCrashLooping.md': '# Pod is crash looping\n\n## Meaning\n\nA Kubernetes pod restarts.',
  'oncall/db/failover.md':
    '---\nurl: https://wiki.example.com/wiki/spaces/OPS/pages/98765/Failover\n---\n# Database failover\n\nPromote the replica, then restart the pooler.',
  'oncall/disk.md': '# Disk is full\n\nDelete old snapshots. See [failover](db/failover.md).',
  'oncall/old.md': '---\ndeprecated: true\n---\n# Disk cleanup\n\nDelete old snapshots when the disk is full.',
  'platform/keys.md': '# Bastion keys\n\nRotate the bastion keys, and restart the tunnel.',
};
const ONCALL = Object.keys(FILES).flatMap((file) => (file.startsWith('oncall') ? file.slice(0, -3) : []));
const numbered = (count, text = 'Restart the broker') =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`oncall/n${1000 + at}.md`, `${text} number ${at}.`]));

describe.each([
  ['the built-in engine', undefined],
  ['OpenSearch', ENGINE],
])('%s', (_, engine) => {
  let stack;
  beforeAll(async () => {
    stack = await startStack(engine);
    return stack.stop;
  });
  afterEach(async () => {
    vi.stubEnv('SEARCH_KEY', 'writer');
    const sources = new Set((await importHistory(stack.tables.notes)).map(({ source }) => source));
    for (const source of sources) await forget(stack.target, source, 'all');
  });
  const asOncall = async (name, args = {}) =>
    stack.call(`${name}_tool`, args, { token: await stack.token('oncall-dev') });

  it.each([
    ['KubePodCrashLooping', 'oncall/alerts/KubePodCrashLooping'],
    ['k8s', 'oncall/alerts/KubePodCrashLooping'],
    ['promote replica', 'oncall/db/failover'],
    ['snapshtos', 'oncall/disk'],
    ['disk full', 'oncall/disk'],
  ])('puts the right note first for "%s"', async (query, id) => {
    await stack.publish(FILES);
    expect((await stack.ids('search_notes', { query }))[0]).toBe(id);
  });

  it("gives a caller the same replies, whatever another owner's notes say", async () => {
    const replies = async () => {
      const asked = [
        ['list_notes', { limit: 2 }],
        ...['restart', 'bastion', 'bastoin tunnel', 'restart snapshots'].map((query) => [
          'search_notes',
          { query, limit: 1 },
        ]),
        ...['platform/keys', 'Bastion keys', 'bastion-key'].map((note_id) => ['get_note', { note_id }]),
      ];
      return Promise.all(asked.map(([name, args]) => asOncall(name, args)));
    };
    await stack.publish(Object.fromEntries(Object.entries(FILES).filter(([file]) => file.startsWith('oncall'))));
    const alone = await replies();
    expect(alone[2].structuredContent).toMatchObject({ total: 0, missing: ['bastion'] });
    const noise = Array.from({ length: 150 }, (_, at) => [`platform/n${at}.md`, 'Restart, restart, restart.']);
    await stack.publish({ ...FILES, ...Object.fromEntries(noise) });
    expect(await replies()).toEqual(alone);
  });

  it.each([
    'oncall/db/failover',
    '../db/failover.md',
    'Database failover',
    'https://wiki.example.com/wiki/spaces/OPS/pages/98765/Failover?utm_source=pager',
    'https://wiki.example.com/wiki/pages/viewpage.action?pageId=98765',
    'https://wiki.example.com/wiki/display/OPS/Database+failover',
    'https://runbooks.example.com/db/failover/',
  ])('opens a note by %s', async (link) => {
    await stack.publish(FILES);
    const { value } = await stack.ask('get_note', { note_id: link });
    expect(value).toMatchObject({ id: 'oncall/db/failover', body: expect.stringContaining('Promote') });
  });

  it('names the nearest notes when a name is mistyped', async () => {
    await stack.publish(FILES);
    const { value } = await stack.ask('get_note', { note_id: 'KubePodCrashLoop' });
    expect(value).toMatchObject({ error: 'not found', hint: expect.stringContaining('KubePodCrashLooping') });
  });

  it.each([
    ['list_notes', {}],
    ['search_notes', { query: 'broker' }],
  ])('pages through %s once each, and ends a cursor when the notes change', async (name, args) => {
    await stack.publish(numbered(130));
    const pages = [];
    do {
      const cursor = pages.at(-1)?.next_cursor;
      pages.push((await stack.ask(name, { ...args, ...(cursor && { cursor }) })).structuredContent);
    } while (pages.at(-1).next_cursor);
    const seen = pages.flatMap((page) => page.notes.map(({ id }) => `${id}.md`));
    expect([pages[0].total, seen.sort()]).toEqual([130, Object.keys(numbered(130))]);
    await stack.publish(numbered(129));
    expect((await stack.ask(name, { ...args, cursor: pages[0].next_cursor })).value.error).toBe(
      'cursor is out of date',
    );
  });

  it('serves several sources in one order, and rolls one back', async () => {
    await stack.publish(FILES);
    await stack.publish({ 'oncall/a.md': 'First' }, { source: 'book' });
    expect((await stack.publish(FILES)).out).toContain('Already published');
    const { out } = await stack.publish({ 'oncall/b.md': 'Second' }, { source: 'book' });
    expect(out).toContain('1 added, 0 changed, 1 removed');
    const preview = await differencesView(stack.target, { source: 'book', to: 1 });
    expect(preview.notes.map(({ kind, title }) => `${kind} ${title}`)).toEqual(['removed b', 'added a']);
    await stack.run(() => rollback(stack.target, { source: 'book' }));
    expect(await stack.ids('list_notes', { owner: 'oncall' })).toEqual(['book/oncall/a', ...ONCALL]);
  });

  it('searches by meaning among the notes that hold a word, also after a withdrawal', async () => {
    const meaning = { model: writeTinyModel(`${folderOf({})}/model`, SUBJECTS) };
    const model = await projectModel({ root: '.', config: { services: { notes: notes({ meaning }) } } });
    const files = { 'oncall/car.md': 'Park the automobile.', 'oncall/clock.md': 'Wind the chronometer.' };
    await stack.publish({ ...files, 'oncall/a.md': 'Text' }, { model });
    await expect(stack.publish({ ...files, 'oncall/a.md': '---\nowner: [\n---\n' }, { model })).rejects.toThrow();
    const selection = { owners: ['oncall'], offset: 0, limit: 5 };
    const found = await servedNotes(stack.target, { model }).search(guardQuery('timepiece', 'words'), selection);
    expect(found.notes.map(({ id }) => id)).toEqual(['oncall/clock']);
  });

  it.each([
    ['folder', playedFolder],
    ['wiki', playedWiki],
  ])('keeps from everyone what the latest reading of a %s does, after any steps', (_, start) => {
    vi.stubEnv('SEARCH_KEY', 'writer');
    return playAnySequence(stack.target, start, () => servedNotes(stack.target), { seed: 37, numRuns: 2 });
  });
});

describe('OpenSearch alone', () => {
  const sent = () =>
    door.requests.flatMap(({ url, body }) => (url.endsWith('_bulk') && body.match(/"_id"/g)) || []).length;
  async function held({ tables }) {
    const { Item } = await tables.notes('GetItem', { Key: { pk: { S: 'cluster' }, sk: { S: 'cluster' } } });
    const index = `/notes-${Item.suffix.S}`;
    await cluster.api(`${index}/_refresh`, undefined, 'POST');
    const { hits } = await cluster.api(`${index}/_search`, { size: 1000, _source: ['note'] }, 'POST');
    return { index, bodies: hits.hits.map(({ _source }) => _source.note.body).sort() };
  }

  it('is sent only what changed, and the table holds no text', async () => {
    const stack = await own(startStack(ENGINE));
    await stack.publish(numbered(200));
    expect(sent()).toBe(200);
    await stack.publish({ ...numbered(199), 'oncall/n1003.md': 'Changed.' });
    expect(sent()).toBe(1);
    expect((await stack.ask('search_notes', { query: 'broker' })).structuredContent.total).toBe(198);
    const { Items } = await stack.tables.notes('Scan', {});
    expect(Items.filter(({ pk }) => /^(?:notes|vectors)#/.test(pk.S))).toEqual([]);
  });

  it('serves one whole import wherever the next is cut off, and a later one clears the remains', async () => {
    const stack = await own(startStack(ENGINE));
    const seen = [];
    for (let steps = 0, left = -1; left < 0; steps++) {
      await stack.publish(numbered(2, 'Former'));
      left = steps;
      const dying =
        (call) =>
        (...request) =>
          left-- > 0 ? call(...request) : Promise.reject(new Error('killed'));
      const { tables, cluster } = stack.target;
      const killed = {
        tables: { ...tables, notes: dying(tables.notes) },
        cluster: { ...cluster, request: dying(cluster.request) },
      };
      await stack.publish(numbered(2, 'Next'), {}, { ...stack.target, ...killed }).catch(() => {});
      const [first, second] = (await stack.ask('list_notes')).value.map(({ body }) => body.split(' ')[0]);
      expect(second).toBe(first);
      seen.push(first);
      if (first === 'Next') break;
    }
    expect(seen.join(' ')).toMatch(/^(Former ){5,}Next$/);
    await stack.publish(numbered(2, 'Last'));
    expect((await held(stack)).bodies).toHaveLength(6);
  });

  it("deletes a forgotten import's documents, and no other stack's", async () => {
    const [stack, other] = [await own(startStack(ENGINE)), await own(startStack(ENGINE))];
    await other.publish({ 'oncall/a.md': 'Theirs.' });
    await stack.publish({ 'oncall/a.md': 'The door code is 4711.', 'oncall/b.md': 'Same.' });
    await stack.publish({ 'oncall/a.md': 'Ask for the code.', 'oncall/b.md': 'Same.' });
    await stack.run(() => history(stack.target, { forget: 1 }));
    expect((await held(stack)).bodies).toEqual(['Ask for the code.', 'Same.']);
    await stack.run(() => history(stack.target, { source: 'default', forget: 'all' }));
    expect([(await held(stack)).bodies, (await held(other)).bodies]).toEqual([[], ['Theirs.']]);
  });

  it('withdraws a note while the cluster is down', async () => {
    const stack = await own(startStack(ENGINE));
    await stack.publish(FILES);
    door.fault = () => 'hang up';
    const moved = { ...FILES, 'oncall/disk.md': '---\nowner: security\n---\nText' };
    await expect(stack.publish(moved)).rejects.toThrow('OpenSearch cluster could not be reached');
    door.fault = undefined;
    expect(await stack.ids('list_notes', { owner: 'oncall' })).toEqual(ONCALL.filter((id) => id !== 'oncall/disk'));
  });

  it('publishes nothing if the cluster refuses a document, and waits while it is busy', async () => {
    const stack = await own(startStack(ENGINE));
    const item = (status, type) => ({
      status: 200,
      body: JSON.stringify({ items: [{ index: { status, error: { type, reason: 'Full' } } }] }),
    });
    door.fault = (url) => url.endsWith('_bulk') && item(403, 'cluster_block_exception');
    await expect(stack.publish(FILES)).rejects.toMatchObject({ hint: 'cluster_block_exception Full.' });
    expect(await importHistory(stack.tables.notes)).toEqual([]);
    let busy = 2;
    door.fault = (url) => url.endsWith('_bulk') && busy-- > 0 && item(429, 'rejected_execution_exception');
    await stack.publish(FILES);
    expect(await stack.ids('list_notes', { owner: 'oncall' })).toEqual(ONCALL);
  });

  it('says that it cannot answer, and never that nothing was found', async () => {
    const stack = await own(startStack(ENGINE));
    await stack.publish(FILES);
    async function expectFault() {
      stack.handlers.mcp = stack.newMcp();
      for (const [name, args] of [
        ['list_notes'],
        ['search_notes', { query: 'disk' }],
        ['get_note', { note_id: 'a' }],
      ]) {
        expect(await stack.ask(name, args)).toMatchObject({
          isError: true,
          value: { error: expect.stringContaining('OpenSearch') },
        });
      }
    }
    const halfDone = JSON.stringify({ _shards: { failed: 1 }, hits: { total: { value: 0 }, hits: [] } });
    for (const fault of [
      'hang up',
      { status: 503 },
      { status: 200, body: halfDone },
      { status: 200, body: '<html>' },
    ]) {
      door.fault = () => fault;
      await expectFault();
    }
    door.fault = undefined;
    const { index } = await held(stack);
    const remove = (query) => cluster.api(`${index}/_delete_by_query?refresh=true`, { query }, 'POST');
    await remove({ term: { id: 'oncall/disk' } });
    stack.handlers.mcp = stack.newMcp();
    expect((await stack.ask('search_notes', { query: 'disk' })).structuredContent.partial).toBe(true);
    await remove({ match_all: {} });
    await expectFault();
    await cluster.api(index, undefined, 'DELETE');
    await expectFault();
    await stack.publish(FILES);
    expect(await stack.ids('list_notes', { owner: 'oncall' })).toEqual(ONCALL);
  });

  it('takes over from the built-in engine with one import, and serves the table until then', async () => {
    const stack = await own(startStack(ENGINE));
    await stack.publish(FILES, {}, { ...stack.target, cluster: undefined });
    expect(await stack.ids('list_notes', { owner: 'oncall' })).toEqual(ONCALL);
    expect((await stack.publish(FILES)).out).toContain('Published 5 notes: 0 added, 0 changed');
    expect(sent()).toBe(5);
    expect(await stack.ids('list_notes', { owner: 'oncall' })).toEqual(ONCALL);
    await expect(stack.run(() => rollback(stack.target, {}))).rejects.toThrow('made for another engine');
  });
});
