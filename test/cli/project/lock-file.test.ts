import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { buildLock, currentLock, readLock, writeLock } from '../../../cli/project/lock-file.ts';
import { packagePath } from '../../../cli/project/package-root.ts';
import { hosted, tool } from '../../../lib/index.ts';
import { toolCall } from '../../support/events.ts';
import { tempFolder } from '../../support/processes.ts';
import { own, ownStack } from '../../support/use.ts';

const upTo = (most) => z.object({ hours: z.int().max(most) });
const configWith = (changes) => {
  const tools = [tool({ name: 'list', description: 'Lists.', input: upTo(12), run: (given) => given, ...changes })];
  return { services: { rota: hosted({ allow: ['platform'], tools }) } };
};

async function judging(lock, config) {
  const { path: root } = await own(tempFolder());
  writeLock(root, lock);
  return () => currentLock({ root, config });
}

// Some releases wrote an edition into the file, and some none.
const LOCKS = [{}, { edition: 0 }, { edition: 1 }].map((more) => ({ ...buildLock(configWith()), ...more }));

test.each(LOCKS)('a lock that equals the config is current, whoever wrote it (%#)', async (lock) => {
  expect((await judging(lock, configWith()))()).toEqual(buildLock(configWith()));
});

test.each([
  ['a bound', { input: upTo(9999) }],
  ['a default', { input: z.object({ hours: z.int().max(12).default(12) }) }],
  ['a type', { input: z.object({ hours: z.string() }) }],
  ['a description', { description: 'Lists all.' }],
  ['writes', { writes: true }],
  ['a name', { name: 'other' }],
])('an edit of %s makes every lock stale', async (_, changes) => {
  for (const lock of LOCKS) expect(await judging(lock, configWith(changes))).toThrow('tools.lock.json is stale');
});

test('a tool whose bound has left its pin does not run', async () => {
  const stack = await ownStack({ config: configWith({ input: upTo(9999) }), lock: LOCKS[0] });
  const call = async (hours) => (await stack.send(toolCall('list', { hours }), { service: 'rota' })).text;
  expect([await call(5000), await call(5)]).toEqual([
    expect.stringContaining('hours: 5000 is greater than 12'),
    expect.stringContaining('differs from its pin'),
  ]);
});

test.each(['release-1', 'release-2/project', 'release-3/project'])('the lock of %s opens', async (folder) => {
  const { path: root } = await own(tempFolder());
  cpSync(packagePath(`test/fixtures/${folder}/tools.lock.json`), join(root, 'tools.lock.json'));
  expect(readLock(root).services.notes.tools.map(({ name }) => name)).toContain('search_notes_tool');
});
