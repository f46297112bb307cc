import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startConsole } from '../../../cli/console/server.ts';
import { stackFinder } from '../../../cli/console/stack.ts';
import { announceStack, withdrawStack } from '../../../cli/local/state.ts';
import { takeInventory } from '../../../cli/project/inventory.ts';
import { writeLock } from '../../../cli/project/lock-file.ts';
import { remote } from '../../../lib/index.ts';
import { publishNotes } from '../../../lib/services/notes/sources/publish.ts';
import { jsonLines } from '../../support/processes.ts';
import { oldRecord, storeAll } from '../../support/records.ts';
import { startRemoteServer } from '../../support/remote-server.ts';
import { own, ownStack, shared } from '../../support/use.ts';
import { startWithCommand } from '../../support/with-command.ts';

const stack = shared(startWithCommand);
const served = shared(() => startConsole(stack.target, { folder: stack.data, findStack: stackFinder(stack) }));

async function ask(path, body) {
  const reply = await fetch(`${served.link}api/${path}`, body && { method: 'POST', body: JSON.stringify(body) });
  const line = jsonLines(await reply.text()).at(-1);
  return 'value' in line ? line.value : line;
}
const tools = async (query) => (await ask(`audit?${query}`)).records.map(({ tool }) => tool);
const writeConfig = (notes) =>
  writeFileSync(
    join(stack.data, 'notes-mcp.config.ts'),
    `import { notes } from 'notes-mcp'; export default { services: { notes: ${notes} } };`,
  );
function announce({ plan = stack.build.plan, lock = stack.build.lock } = {}) {
  announceStack(stack.data, stack.environment, takeInventory(stack.build.config, plan, lock));
}

test('each page says that the stack is stopped, and follows it when it starts with another service', async () => {
  withdrawStack(stack.data);
  for (const path of ['overview', 'gaps', 'audit', 'callers', 'sources', 'services']) {
    expect((await ask(path)).error).toMatch(/is stopped.*notes-mcp start --data /);
  }
  const { plan } = stack.build;
  announce({ plan: { ...plan, services: [...plan.services, { name: 'rota', kind: 'hosted', tools: [] }] } });
  expect((await ask('services')).services).toMatchObject([{ name: 'notes' }, { name: 'rota', tools: [] }]);
  announce();
});

test("the page keeps to what the stack's gateway does, and shows apart what the folder's tools would change", async () => {
  const stale = structuredClone(stack.build.lock);
  stale.services.notes.tools[0].description = 'Older words.';
  announce({ lock: stale });
  writeLock(stack.data, stack.build.lock);
  writeConfig("notes({ allow: ['sre'] })");
  const { services } = await ask('services');
  const { name } = stale.services.notes.tools[0];
  expect((await ask('pins')).inFolder).toMatchObject([{ subject: `notes/${name}`, pin: 'changed' }]);
  expect(services[0].tools.map(({ pin }) => pin)).toEqual(['changed', 'same', 'same']);
  expect(JSON.stringify(services)).not.toContain('sre');

  announce();
  expect(await ask('pins')).toEqual({ inFolder: [], faults: [], remote: {} });
});

test("a remote tool's description that was edited in the config is shown, and its server's address is of no matter", async () => {
  const server = await own(startRemoteServer());
  const options = {
    allow: ['oncall'],
    api: { url: server.url, credential: 'none' },
    tools: { echo: { writes: false } },
  };
  const other = await ownStack({ config: { services: { db: remote(options) } } });
  const { link } = await own(startConsole(other.target, { folder: other.data }));
  writeLock(other.data, other.build.lock);
  async function pinsWith(changes) {
    const config = `import { remote } from 'notes-mcp'; export default { services: { db: remote(${JSON.stringify({ ...options, ...changes })}) } };`;
    writeFileSync(join(other.data, 'notes-mcp.config.ts'), config);
    return (await (await fetch(`${link}api/pins`)).json()).value;
  }
  const moved = { api: { url: 'http://127.0.0.1:9/mcp', credential: 'none' } };
  expect(await pinsWith(moved)).toMatchObject({ inFolder: [], faults: [], remote: { 'db/echo': { pin: 'same' } } });
  const { inFolder } = await pinsWith({ tools: { echo: { writes: false, description: 'Our own words.' } } });
  expect(JSON.stringify(inFolder)).toMatch(/db\/echo.*Our own words/);
});

test('a Disable with no reason keeps the one that was given, and leaves no second record', async () => {
  await ask('disable', { name: 'notes', reason: 'It leaks.' });
  expect(await ask('disable', { name: 'notes', reason: '' })).toMatchObject({ reason: 'It leaks.' });
  expect((await ask('services')).switches).toMatchObject([{ reason: 'It leaks.' }]);
  expect(await stack.audit({ tool: 'disable' })).toHaveLength(1);
  await ask('enable', { name: 'notes' });
});

test('a source counts the notes that it serves, marks the words that changed, and can be taken out', async () => {
  const note = (id, owner, end = '') => ({
    id: `wrong/${id}`,
    owner,
    title: id,
    body: 'Then wait. '.repeat(110) + end,
  });
  const others = [note('b', 'nobody'), note('c', 'nobody')];
  for (const end of ['Stop it.', 'Start it.'])
    await publishNotes(stack.tables.notes, [note('a', 'oncall', end), ...others], { source: 'wrong' });
  const imports = async () => (await ask('sources')).filter(({ source }) => source === 'wrong');
  expect((await imports())[0]).toMatchObject({ notes: 3, served: 1 });
  const [{ lines }] = (await ask('differences?source=wrong&from=1&to=2')).notes;
  const marked = lines.flatMap(({ sign, parts }) =>
    parts.flatMap(({ text, isMarked }) => (isMarked ? sign + text : [])),
  );
  expect(marked).toEqual(['-Stop', '+Start']);
  await ask('forget', { source: 'wrong' });
  expect(await imports()).toEqual([]);
});

test("a pin that the stack's own limit drops is not shown as served", async () => {
  const { config, plan, lock } = stack.build;
  announceStack(stack.data, { ...stack.environment, NOTES_MAX_DESCRIPTION: '100' }, takeInventory(config, plan, lock));
  const search = (await ask('services')).services[0].tools.find(({ name }) => name === 'search_notes_tool');
  expect(search).toMatchObject({ pin: 'dropped', verdict: [expect.stringContaining('100')] });
  announce();
});

test("a gap among one owner's notes is its own, and a broken config takes no page down", async () => {
  for (const owner of [undefined, undefined, undefined, 'platform']) {
    await stack.call('search_notes_tool', { query: 'zebra herd', owner });
  }
  const zebra = { id: 'book/zebra', owner: 'oncall', title: 'Zebra herd', body: 'Count the zebra herd.' };
  await publishNotes(stack.tables.notes, [zebra], { source: 'book' });
  writeConfig('notes(');
  expect((await ask('gaps')).gaps).toMatchObject([
    { searches: 3, now: { state: 'answered' } },
    { searches: 1, owner: 'platform', now: { state: 'open' } },
  ]);
  const [{ faults }, { services }] = [await ask('pins'), await ask('services')];
  expect([faults, services[0].tools.length]).toEqual([[expect.stringContaining('notes-mcp.config.ts:1:')], 3]);
});

test('a rollback does what its preview showed, or nothing', async () => {
  const note = (id) => ({ id: `plans/${id}`, owner: 'platform', title: id, body: id });
  const publish = (...ids) => publishNotes(stack.tables.notes, ids.map(note), { source: 'plans' });
  await publish('a');
  await publish('a', 'b');
  const { from } = await ask('differences?source=plans&to=1');
  await publish('a', 'b', 'c');
  expect((await ask('rollback', { source: 'plans', from, to: 1 })).error).toContain('import 3 went live');
  expect(await ask('differences?source=plans&to=1')).toMatchObject({ from: 3, counts: { removed: 2 } });
  await ask('rollback', { source: 'plans', from: 3, to: 1 });
  expect(await stack.audit({ tool: 'rollback' })).toMatchObject([{ arguments: { removed: 2 } }]);
});

test("a caller is found by name, with what any operator did to it, and a stale tab's repeat is not recorded", async () => {
  await stack.call('list_notes_tool', {}, { as: 'oncall-dev' });
  const other = await startConsole({ ...stack.target, operator: async () => 'another' });
  await fetch(`${other.link}api/revoke`, { method: 'POST', body: '{"id":"person:oncall-dev"}' }).finally(other.stop);
  for (const path of ['revoke', 'restore', 'restore']) await ask(path, { id: 'person:oncall-dev' });
  await ask('revoke', { id: 'person:someone-else' });
  expect(await tools('principal=Oncall-Dev')).toEqual(['restore', 'revoke', 'list_notes_tool']);
  expect((await ask('audit?principal=nobody')).error).toContain('nobody in this period is named nobody');
  expect(await tools('principal=Another')).toEqual(['revoke']);
});

test('a period of dates holds its whole days, and each count opens just its own records', async () => {
  const day = new Date(Date.now() - 3 * 86_400_000).toISOString().slice(0, 10);
  const at = (ms, fields) => oldRecord(0, { time: new Date(Date.parse(day) + ms).toISOString(), ...fields });
  const noteIds = ['n3'];
  await storeAll(stack.tables, [
    ...[-1, 0, 86_399_999, 86_400_000].map((ms) => at(ms, { noteIds })),
    at(1, { noteIds, arguments: { cursor: 'next' } }),
    at(2, { noteIds, tool: 'search_notes_tool' }),
    at(3, { principal: 'operator:a', tool: 'import' }),
  ]);
  const period = `since=${day}&until=${day}`;
  expect(await ask(`overview?${period}`)).toMatchObject({ calls: 4, notes: [{ id: 'n3', reads: 2 }] });
  expect(await tools(`${period}&only=calls`)).toHaveLength(4);
  expect(await tools(`${period}&only=reads&note=n3`)).toHaveLength(2);
  expect((await ask(`audit?since=${day}&until=2020-01-01`)).error).toContain('before it begins');
  expect((await ask('audit?since=2026-02-31')).error).toContain('not a time');
});
