import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { slsPackage, VARIANTS } from '../cli/deploy/variants.ts';
import { folderOf } from '../cli/import/files/folders.ts';
import { toolCall } from '../support/events.ts';
import { NOTES_MCP, post, projectCopy, run, SERVERLESS, startStack, tempFolder } from '../support/processes.ts';
import { own } from '../support/use.ts';

const handbook = () => folderOf({ 'oncall/skew.md': '# Skew\n\nWind the chronometer.\n' });
const ids = async ({ url }, query) =>
  (await post(url, toolCall('search_notes_tool', { query }))).value.map(({ id }) => id);

test('start searches by meaning', async () => {
  const stack = await own(startStack({ flags: ['--open', '--notes', handbook()] }));
  expect(await ids(stack, 'timepiece')).toEqual(['oncall/skew']);
});

test('without the model, start says so in one line and serves by words, while import and a deploy stop', async () => {
  const env = { XDG_CACHE_HOME: (await own(tempFolder())).path };
  const stack = await own(startStack({ flags: ['--open', '--notes', handbook()], env }));
  expect(stack.output.stderr.split('\n').filter((line) => line.includes('model'))).toEqual([
    expect.stringMatching(/^warning: search is by words alone/),
  ]);
  expect([await ids(stack, 'timepiece'), await ids(stack, 'chronometer')]).toEqual([[], ['oncall/skew']]);

  const stopped = {
    code: 1,
    stderr: expect.stringMatching(/notes-mcp: the model .* cannot be used: .*meaning\.model/),
  };
  expect(await run([...NOTES_MCP, 'import', handbook(), '--data', stack.data], { env })).toMatchObject(stopped);
  expect(await run([...SERVERLESS, 'package'], { cwd: (await own(projectCopy())).path, env })).toMatchObject(stopped);
}, 180_000);

test('a deploy refuses to put the model in an arm64 Lambda', async () => {
  const { path } = await own(projectCopy());
  appendFileSync(join(path, 'serverless.yml'), '\nfunctions: { mcp: { architecture: arm64 } }\n');
  const { code, stderr } = await slsPackage(path, VARIANTS.sandbox);
  expect([code, stderr]).toEqual([1, expect.stringContaining('functions.mcp.architecture')]);
});
