import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serve } from '../../cli/terminal/loopback-server.ts';
import { rpc, toolCall } from '../support/events.ts';
import {
  freePorts,
  jsonLines,
  NOTES_MCP,
  portsAreFree,
  post,
  projectCopy,
  run,
  startStack,
  tempFolder,
} from '../support/processes.ts';
import { chooseAccount, oauthProvider, searchWith, signedInClient } from '../support/sign-in.ts';
import { own } from '../support/use.ts';

async function runbooks() {
  const { path } = await own(tempFolder());
  mkdirSync(join(path, 'oncall'));
  writeFileSync(join(path, 'oncall/QueueStalled.md'), '# QueueStalled\n\nRestart the consumer.\n');
  return path;
}

const passed = { code: 0, stdout: expect.stringMatching(/\ne2e: passed\n$/) };
const search = toolCall('search_notes_tool', { query: 'queue stalled' });

test('npm start and npx serverless offline run side by side, and SIGTERM leaves nothing behind', async () => {
  const env = { AWS_ACCESS_KEY_ID: 'from-the-shell', AWS_PROFILE: 'from-the-shell' };
  const open = await own(
    startStack({ command: ['npm', 'start', '--'], flags: ['--open', '--notes', await runbooks()], env }),
  );
  const plain = await own(startStack({ command: ['npx', 'serverless', 'offline'], portFlag: '--httpPort' }));
  expect(open.output.stdout).toContain(open.url);

  expect((await post(open.url, search)).value).toMatchObject([{ id: 'oncall/QueueStalled' }]);
  expect((await post(plain.url, search)).status).toBe(401);
  expect((await post(plain.url, search, await plain.token('oncall-dev'))).value).toEqual([]);
  expect(await open.cli('check')).toMatchObject(passed);
  expect(await plain.cli('check')).toMatchObject(passed);
  const byUrl = await run([...NOTES_MCP, 'check'], { env: { MCP_URL: plain.url } });
  expect(byUrl).toMatchObject({ code: 0, stdout: expect.stringContaining('refuses a direct call') });
  expect(readFileSync(join(open.data, 'running.json'), 'utf8')).not.toContain('from-the-shell');

  for (const stack of [open, plain]) {
    await stack.kill('SIGTERM');
    expect(await portsAreFree(stack.port)).toBe(true);
  }
}, 180_000);

test('after SIGKILL the same --data has every note, revocation, record, key and client; Ctrl-C ends it', async () => {
  const first = await own(startStack({ flags: ['--notes', await runbooks()] }));
  const assistant = oauthProvider();
  const signedIn = await signedInClient(first.url, assistant, { browse: chooseAccount('oncall-dev') });
  expect(await searchWith(signedIn, 'queue stalled')).toEqual(['oncall/QueueStalled']);
  await first.cli('principals', 'revoke', 'person:platform-dev');
  const records = jsonLines((await first.cli('audit', '--json')).stdout);
  expect(records.map(({ tool }) => tool)).toEqual(['revoke', 'search_notes_tool', 'import']);
  expect(records[1].client).toMatch(/^test-assistant-\w+$/);
  await first.kill('SIGKILL');
  expect(await first.cli('audit')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no local stack is running'),
  });

  // As after a container's restart, the dead stack's process id is now a live process's.
  const running = join(first.data, 'running.json');
  writeFileSync(running, JSON.stringify({ ...JSON.parse(readFileSync(running, 'utf8')), pid: process.pid }));
  const second = await own(startStack({ data: first.data, port: first.port }));
  expect(jsonLines((await second.cli('audit', '--json')).stdout)).toEqual(records);
  expect((await post(second.url, search, assistant.kept.tokens.access_token)).value).toHaveLength(1);
  expect((await post(second.url, rpc('ping'), await second.token('platform-dev'))).status).toBe(403);
  assistant.kept.tokens.access_token = 'spent';
  expect(await searchWith(await signedInClient(second.url, assistant), 'consumer')).toHaveLength(1);

  const third = await run([...NOTES_MCP, 'start', '--port', String(await freePorts()), '--data', second.data]);
  expect(third).toMatchObject({ code: 1, stderr: expect.stringContaining('another stack is running') });

  expect((await second.kill('SIGINT')).code).toBe(0);
  expect(await portsAreFree(second.port)).toBe(true);
}, 180_000);

test('start takes a flat folder with --owner, and warns of what will not work as meant', async () => {
  const project = await own(projectCopy());
  const lock = join(project.path, 'tools.lock.json');
  writeFileSync(lock, readFileSync(lock, 'utf8').replace('Read a note', 'Read one note'));
  const stack = await own(
    startStack({
      cwd: project.path,
      flags: ['--notes', join(await runbooks(), 'oncall'), '--owner', 'sre'],
      env: { NOTES_OWNER_ALLOWLIST: 'sre,payments', NOTES_GRANTS: 'oncall=sre', NOTES_RATELIMIT: '5' },
    }),
  );
  const { value } = await post(stack.url, search, await stack.token('oncall-dev'));
  expect(value).toMatchObject([{ id: 'QueueStalled', owner: 'sre' }]);
  expect(stack.output.stderr.match(/^warning: .*/gm)).toEqual([
    expect.stringContaining('NOTES_RATELIMIT is not a setting'),
    expect.stringContaining('no sample account may read payments'),
    expect.stringContaining('tools.lock.json is stale'),
  ]);
});

test('a --data that is a file is named in one line', async () => {
  const file = join(await runbooks(), 'oncall/QueueStalled.md');
  const { code, stderr } = await run([...NOTES_MCP, 'start', '--port', String(await freePorts()), '--data', file]);
  expect(code).toBe(1);
  expect(stderr.trim().split('\n')).toEqual([expect.stringContaining(`${file} is a file`)]);
});

test.each(['start', 'lock'])('%s names the place of a syntax error in a tool, with no stack trace', async (command) => {
  const project = await own(projectCopy());
  writeFileSync(join(project.path, 'notes-mcp.config.ts'), "export { default } from './tools.ts';");
  writeFileSync(join(project.path, 'tools.ts'), 'export const = ;');
  const flags = command === 'start' ? ['--port', String(await freePorts())] : [];
  const { code, stderr } = await run([...project.notesMcp, command, ...flags], { cwd: project.path });
  expect(code).toBe(1);
  expect(stderr).toContain('tools.ts:1:14');
  expect(stderr).not.toMatch(/^\s+at |\\u000a/m);
});

test.each([0, 3, 4])('a taken port (+%i) is named in one line', async (offset) => {
  const port = await freePorts();
  await own(serve(port + offset, () => ({ status: 200 })));
  const { code, stderr } = await run([
    ...NOTES_MCP,
    'start',
    '--port',
    String(port),
    '--data',
    (await own(tempFolder())).path,
  ]);
  expect(code).toBe(1);
  expect(stderr).toMatch(new RegExp(`^notes-mcp: port ${port + offset} is already in use.*\n$`));
});

test.each([
  [['--port', 'abc'], {}, 'port'],
  [['--notes-api', 'other'], {}, '--notes-api'],
  [[], { NOTES_MAX_RESULTS: 'many' }, 'NOTES_MAX_RESULTS'],
  [['--opn'], {}, '--opn'],
  [['--owner', 'oncall'], {}, '--notes'],
])('start %j %j is refused in one line', async (flags, env, named) => {
  const { code, stderr } = await run([...NOTES_MCP, 'start', ...flags], { env, cwd: (await own(tempFolder())).path });
  expect(code).toBe(1);
  expect(stderr.trim().split('\n')).toEqual([expect.stringContaining(named)]);
});
