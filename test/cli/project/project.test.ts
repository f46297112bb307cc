import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { importConfig } from '../../../cli/project/config-module.ts';
import { packagePath } from '../../../cli/project/package-root.ts';
import { loadProject } from '../../../cli/project/project.ts';
import { commandIn } from '../../support/command.ts';
import { tempFolder } from '../../support/processes.ts';
import { own } from '../../support/use.ts';

const ROTA = `import { defineConfig, hosted, notes, tool } from 'notes-mcp';
import * as z from 'zod';
const who = tool({ name: 'who', description: 'Who is on call.', input: z.object({ tier: z.int() }), run: () => 1 });
export default defineConfig({ services: { notes: notes(), rota: hosted({ allow: ['oncall'], tools: [who] }) } });`;

async function folder(files = {}) {
  const { path } = await own(tempFolder());
  const write = (name, text) => writeFileSync(join(path, name), text);
  for (const [name, text] of Object.entries(files)) write(name, text);
  const read = (name) => readFileSync(join(path, name), 'utf8');
  return { path, write, read, cli: (...args) => commandIn(path, ...args) };
}

test('init makes a project whose lock is current, and overwrites nothing', async () => {
  const manifest = { name: 'ours', scripts: { start: 'ours' }, devDependencies: { zod: '4' } };
  const { path, read, cli } = await folder({ 'package.json': JSON.stringify(manifest), 'serverless.yml': 'ours' });
  expect(JSON.parse((await cli('init', '--json')).stdout).kept).toEqual(['serverless.yml']);
  expect(read('serverless.yml')).toBe('ours');
  const completed = JSON.parse(read('package.json'));
  expect(completed).toMatchObject({ ...manifest, scripts: { start: 'ours', lock: 'notes-mcp lock' } });
  expect(Object.keys(completed.dependencies)).toEqual(['notes-mcp', 'serverless', 'serverless-offline']);
  expect([completed.scripts.test, read('tools.test.ts')]).toEqual([
    expect.stringMatching(/^vitest run/),
    expect.stringContaining('testClient'),
  ]);
  expect(Object.keys(completed.devDependencies)).toEqual(['zod', 'vitest']);
  expect(readdirSync(join(path, 'notes'))).toContain('deploy-window.md');
  expect((await cli('lock', '--check')).code).toBe(0);
  expect(JSON.parse((await cli('init', '--json')).stdout).written).toEqual([]);
});

test("lock reads release 1's file, shows what differs, and writes only when asked to", async () => {
  const { path, read, write, cli } = await folder({ 'notes-mcp.config.ts': ROTA });
  cpSync(packagePath('test/fixtures/release-1/tools.lock.json'), join(path, 'tools.lock.json'));
  const stale = await cli('lock', '--check');
  expect(stale).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/tools.lock.json is stale: .*rota\/who is new\. /),
  });
  expect(stale.stdout).toContain('rota/who is new');
  expect(stale.stdout).not.toContain('get_note_tool');
  expect(JSON.parse(read('tools.lock.json')).format).toBe(1);

  expect((await cli('lock')).code).toBe(0);
  write('notes-mcp.config.ts', ROTA.replace('is on call', 'holds the pager'));
  expect((await cli('lock')).stdout).toMatch(
    /^rota\/who is changed\n {2}- description: "Who is on call."\n {2}\+ description: "Who holds the pager."\n/,
  );
  expect(Object.keys(JSON.parse(read('tools.lock.json')).services)).toEqual(['notes', 'rota']);
});

test("lock replaces a damaged file, and never a later release's", async () => {
  const { read, write, cli } = await folder({ 'notes-mcp.config.ts': ROTA, 'tools.lock.json': '{"format":3}' });
  expect(await cli('lock')).toMatchObject({ code: 1, stderr: expect.stringContaining('Upgrade notes-mcp') });
  write('tools.lock.json', '<<<<<<< ours');
  expect((await cli('lock')).code).toBe(0);
  expect(JSON.parse(read('tools.lock.json')).format).toBe(2);
});

test.each([
  ['export default {', /^notes-mcp\.config\.ts:1:\d+: /],
  ["import './missing.ts';", /^notes-mcp\.config\.ts:1:\d+: Could not resolve/],
  ["throw new Error('no rota');", /^notes-mcp\.config\.ts failed as it loaded: Error: no rota$/],
  ['export const config = {};', /the default export: is required/],
])('the config %j is refused in one line', async (text, message) => {
  const { path } = await folder({ 'notes-mcp.config.ts': text });
  await expect(loadProject(path)).rejects.toThrow(message);
});

test('a config can name a folder from its own URL', async () => {
  const { path } = await folder({ 'notes-mcp.config.ts': "export default new URL('docs', import.meta.url).pathname;" });
  expect(await importConfig(join(path, 'notes-mcp.config.ts'))).toBe(join(path, 'docs'));
});
