import { beforeEach, expect, it } from 'vitest';
import { importNotes } from '../../../cli/import/import.ts';
import { announceStack } from '../../../cli/local/state.ts';
import { importHistory } from '../../../lib/stores/notes/history.ts';
import { printed } from '../../support/printed.ts';
import { launch, NOTES_MCP, tempFolder } from '../../support/processes.ts';
import { startTableProxy } from '../../support/table-proxy.ts';
import { own, shared } from '../../support/use.ts';
import { startWithCommand } from '../../support/with-command.ts';
import { folderOf } from '../import/files/folders.ts';

const stack = shared(startWithCommand);
const notesOf = (body) => folderOf({ 'oncall/a.md': body, 'oncall/b.md': body });
const movesHead = ({ input }) => input.ConditionExpression?.includes('revision');

/** The real command in its own process. `before` sees each of its calls on the way to the table. */
async function startImport(body, before) {
  const proxy = await own(startTableProxy(stack.environment.AWS_ENDPOINT_URL_DYNAMODB, before));
  const { path } = await own(tempFolder());
  const environment = { ...stack.environment, AWS_ENDPOINT_URL_DYNAMODB: proxy.url };
  announceStack(path, environment, stack.inventory);
  return launch([...NOTES_MCP, 'import', notesOf(body), '--data', path]);
}

/** What a cold instance lists and finds. */
async function served() {
  stack.handlers.mcp = stack.newMcp();
  const bodies = (await stack.call('list_notes_tool', {})).value.map(({ body }) => body);
  expect((await stack.call('search_notes_tool', { query: bodies[0] })).value).toHaveLength(2);
  return bodies;
}

/** The outcomes in the audit records of the imports after this one. */
async function auditedAfter(number) {
  const records = await stack.audit({ tool: 'import' });
  return records.filter((record) => record.arguments.import > number).map(({ outcome }) => outcome);
}

const publish = (body) => printed(() => importNotes(notesOf(body), { json: true }, stack.target));
let former;
beforeEach(async () => {
  former = JSON.parse((await publish('pager')).out).import;
});

it('an import killed as it publishes leaves the former notes, and a record that says that its outcome is unknown', async () => {
  const { child, ended } = await startImport('freeze', (call) => {
    if (!movesHead(call)) return undefined;
    child.kill('SIGKILL');
    return { status: 500, body: {} };
  });
  await ended;
  expect(await served()).toEqual(['pager', 'pager']);
  expect(await auditedAfter(former)).toEqual(['unknown']);
  // The next test's import must not share this one's number.
  await publish('rollback');
});

it.each([
  ['SIGINT', 'ok'],
  ['SIGKILL', 'unknown'],
])('an import that gets %s just as its notes go live is audited', async (signal, outcome) => {
  const { child, ended } = await startImport('freeze', (call) => {
    if (movesHead(call)) child.kill(signal);
  });
  await ended;
  expect(child.signalCode).toBe(signal);
  await expect.poll(async () => (await importHistory(stack.tables.notes))[0].number).toBe(former + 1);
  expect(await served()).toEqual(['freeze', 'freeze']);
  expect(await auditedAfter(former)).toEqual([outcome]);
});

it('of two imports that move the head at once, both finish, and the later set is served whole', async () => {
  const waiting = [];
  function meet(call) {
    if (!movesHead(call) || waiting.length === 2) return undefined;
    return new Promise((resolve) => {
      if (waiting.push(resolve) === 2) for (const go of waiting) go();
    });
  }
  const bodies = ['freeze', 'rollback'];
  const results = await Promise.all(bodies.map(async (body) => (await startImport(body, meet)).ended));
  expect(results.map(({ code }) => code)).toEqual([0, 0]);
  const later = bodies.filter((_, at) => results[at].stderr.includes('Another import finished first'));
  expect(later).toHaveLength(1);
  expect(await served()).toEqual([later[0], later[0]]);
  expect(await auditedAfter(former)).toEqual(['ok', 'ok']);
});
