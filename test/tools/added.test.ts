import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../cli/project/package-root.ts';
import { rpc, toolCall } from '../support/events.ts';
import { freePorts, jsonLines, post, projectCopy, run, SERVERLESS, startStack } from '../support/processes.ts';
import { own } from '../support/use.ts';
import { startWithCommand } from '../support/with-command.ts';

test('a tool that was written in a fork of release 1 gets every guard', { timeout: 180_000 }, async () => {
  const file = readFileSync(packagePath('test/fixtures/release-1/search-tickets.ts'), 'utf8');
  const line = "export { searchTickets } from './search-tickets.ts';";

  const { path: cwd, notesMcp } = await own(projectCopy());
  writeFileSync(join(cwd, 'lib/tools/search-tickets.ts'), file);
  writeFileSync(join(cwd, 'lib/tools/added.ts'), line);
  expect(await run([packagePath('node_modules/.bin/tsc')], { cwd })).toMatchObject({ code: 0, stdout: '' });
  const stale = { code: 1, stderr: expect.stringContaining('tools.lock.json is stale') };
  expect(await run([...notesMcp, 'lock', '--check'], { cwd })).toMatchObject(stale);
  expect(await run([...SERVERLESS, 'package'], { cwd })).toMatchObject(stale);
  expect((await run([...notesMcp, 'lock'], { cwd })).code).toBe(0);

  const port = await freePorts();
  const env = { NOTES_OTHER_APIS: `tickets=http://127.0.0.1:${port + 5}` };
  const stack = await own(
    startStack({ command: [...notesMcp, 'start'], flags: ['--notes-api', 'sample'], port, env, cwd }),
  );
  const [oncall, platform] = await Promise.all(['oncall-dev', 'platform-dev'].map(stack.token));
  const search = async (args, token) => (await post(stack.url, toolCall('search_tickets_tool', args), token)).value;

  expect((await post(stack.url, rpc('tools/list'), oncall)).json.result.tools).toHaveLength(4);
  expect(await search({ query: 'pager' }, oncall)).toMatchObject([
    { id: 'OPS-1', body: expect.stringContaining('[redacted: email]') },
  ]);
  expect(await search({ query: 'pager' }, platform)).toHaveLength(2);
  expect(await search({ query: 'pager', limit: 1 }, platform)).toHaveLength(1);
  expect((await search({ query: '*' }, platform)).error).toMatch(/^query must be/);

  const callers = jsonLines(readFileSync(join(stack.data, 'sample-api.log'), 'utf8')).map(({ caller }) => caller);
  expect(callers).toEqual(['person:oncall-dev', 'person:platform-dev', 'person:platform-dev']);
  expect(jsonLines((await stack.cli('audit', '--tool', 'search_tickets_tool', '--json')).stdout)).toHaveLength(4);
});

test('check warns of a locked tool that the gateway does not list', async () => {
  const [stack, { path, notesMcp }] = await Promise.all([own(startWithCommand()), own(projectCopy())]);
  const lock = JSON.parse(readFileSync(join(path, 'tools.lock.json'), 'utf8'));
  lock.services.notes.tools.push({ name: 'search_tickets_tool' });
  writeFileSync(join(path, 'tools.lock.json'), JSON.stringify(lock));
  expect(await run([...notesMcp, 'check', '--data', stack.data], { cwd: path })).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^warn +tools\/list +search_tickets_tool locked here, but not listed/m),
  });
});
