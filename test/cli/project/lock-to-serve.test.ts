import { expect, test, vi } from 'vitest';
import * as z from 'zod';
import { buildLock, writeLock } from '../../../cli/project/lock-file.ts';
import { currentLock } from '../../../cli/project/lock-to-serve.ts';
import { hosted, notes, tool } from '../../../lib/index.ts';
import release1 from '../../fixtures/release-1/tools.lock.json' with { type: 'json' };
import { rpc } from '../../support/events.ts';
import { tempFolder } from '../../support/processes.ts';
import { ids, own, ownStack } from '../../support/use.ts';

const configWith = (changes) => {
  const input = z.object({ limit: z.int().default(1000) });
  const tools = [tool({ name: 'list', description: 'Lists.', input, run: (given) => given, ...changes })];
  return { services: { notes: notes(), rota: hosted({ allow: ['oncall'], tools }) } };
};

/** As an earlier release would have written it, which did not show this default. */
function earlierLock() {
  const { edition: _, ...lock } = buildLock(configWith());
  delete lock.services.rota.tools[0].inputSchema.properties.limit.default;
  return lock;
}

async function judging(lock, config) {
  const { path: root } = await own(tempFolder());
  writeLock(root, lock);
  return () => currentLock({ root, config });
}

test("under release 1's lock, a model is shown what was approved, and every tool runs with no alarm", async () => {
  const stack = await ownStack({ lock: release1 });
  const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  expect((await stack.send(rpc('initialize', hello))).json.result.instructions).toBe(release1.instructions);
  expect((await stack.send(rpc('tools/list'))).json.result.tools).toEqual(release1.tools);
  expect(ids(await stack.call('search_notes_tool', { query: 'deploy' }))).toEqual(['n2']);
  expect(stack.metrics).toEqual([]);
});

test('a deploy goes ahead with an earlier lock, and says that there is something new', async () => {
  const printed = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const lock = (await judging(earlierLock(), configWith()))();
  expect(printed.mock.calls.join()).toMatch(/new wording for rota\/list.*notes-mcp lock/);
  printed.mockRestore();
  expect(lock.services.rota.tools).toEqual(earlierLock().services.rota.tools);
});

test.each([
  ['a description', { description: 'Lists all.' }],
  ['an argument', { input: z.object({ other: z.string() }) }],
  ['writes', { writes: true }],
  ['a name', { name: 'other' }],
])('an edit of %s still makes an earlier lock stale', async (_, changes) => {
  expect(await judging(earlierLock(), configWith(changes))).toThrow('tools.lock.json is stale');
});

test("any difference makes this release's lock stale", async () => {
  expect(await judging({ ...buildLock(configWith()), ...earlierLock() }, configWith())).toThrow('is stale: rota/list');
});
