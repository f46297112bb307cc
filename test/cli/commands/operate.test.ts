import { expect, test } from 'vitest';
import { rpc, toolCall } from '../../support/events.ts';
import { jsonLines, NOTES_MCP, run } from '../../support/processes.ts';
import { own, shared } from '../../support/use.ts';
import { startWithCommand } from '../../support/with-command.ts';

const stack = shared(startWithCommand);

test('revoke cuts off one principal, even one that has not called; restore undoes it; both are recorded', async () => {
  const { cli, send, audit } = await own(startWithCommand());
  const status = async (as) => (await send(toolCall('list_notes_tool', {}), { as })).status;
  expect(await status('oncall-dev')).toBe(200);
  expect((await cli('principals', 'revoke', 'person:oncall-dev')).code).toBe(0);
  expect((await cli('principals', 'revoke', 'service:nightly-job')).stderr).toContain('never called');
  expect([await status('oncall-dev'), await status('platform-dev')]).toEqual([403, 200]);

  const lastSeen = expect.stringMatching(/^\d{4}-/);
  const client = 'notes-mcp-cli';
  expect(JSON.parse((await cli('principals', 'list', '--json')).stdout)).toEqual([
    { id: 'person:oncall-dev', kind: 'person', name: 'oncall-dev', lastSeen, client, state: 'revoked' },
    { id: 'person:platform-dev', kind: 'person', name: 'platform-dev', lastSeen, client, state: 'active' },
    { id: 'service:nightly-job', kind: 'service', name: null, lastSeen: null, state: 'revoked' },
  ]);
  expect((await send(rpc('ping'), { as: 'nightly-job' })).json.error.message).toMatch(/revoked\. Ask /);

  await cli('principals', 'restore', 'person:oncall-dev');
  expect(await status('oncall-dev')).toBe(200);
  expect((await audit({ principal: 'person:oncall-dev' })).map(({ outcome }) => outcome)).toEqual([
    'ok',
    'refused',
    'ok',
  ]);
  expect(await audit({ tool: 'revoke' })).toHaveLength(2);
  expect(await audit({ tool: 'restore' })).toMatchObject([{ arguments: { principal: 'person:oncall-dev' } }]);
});

test("audit filters, and prints a caller's text as text", async () => {
  await stack.send(toolCall('evil\u001b[2J\nfake line\u009b', { a: '\u202e' }), { as: 'oncall-dev' });
  await stack.call('list_notes_tool');
  const table = await stack.cli('audit', '--principal', 'person:oncall-dev', '--since', '1h');
  expect(table.stdout.trim().split('\n')).toEqual([expect.stringMatching(/^TIME/), expect.stringContaining('evil')]);
  const json = await stack.cli('audit', '--json');
  expect(jsonLines(json.stdout)).toEqual(await stack.audit());
  expect((table.stdout + json.stdout).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}]/u);
});

test('token prints a working token and nothing else', async () => {
  const { stdout } = await stack.cli('token', 'nightly-job');
  expect(stdout).toMatch(/^[\w.-]+\n$/);
  expect((await stack.send(rpc('ping'), { token: stdout.trim() })).status).toBe(200);
});

test("connect prints each assistant's set-up alone on standard output", async () => {
  const { url } = stack;
  const printed = async (...args) => (await stack.cli('connect', ...args)).stdout;
  expect(JSON.parse(await printed('cursor'))).toEqual({ mcpServers: { notes: { url } } });
  expect(JSON.parse(await printed('vscode'))).toEqual({ servers: { notes: { type: 'http', url } } });
  expect(await printed('codex')).toBe(`[mcp_servers.notes]\nurl = "${url}"\n`);
  expect(await printed('claude-code', '--client-id', "a'b; c")).toBe(
    `claude mcp add --transport http --client-id 'a'\\''b; c' --callback-port 8765 notes ${url}\n`,
  );
});

test.each([
  [['token', 'nobody'], 'oncall-dev'],
  [['connect', 'emacs'], 'cursor'],
  [['principals', 'revoke', 'oncall-dev'], 'person:SUBJECT'],
  [['audit', '--since', 'yesterday'], '1h'],
  [['audit', '--stage', 'prod'], '--data'],
  [['principals', 'revoke', 'person:a', '--profile', 'prod'], '--stage'],
  [['audit', '--region', 'eu-west-1'], '--stage'],
  [['audit', '--principal', 'oncall-dve'], 'person:SUBJECT'],
  [['audit', '--limit', '0'], 'at least 1'],
  [['check', 'ftp://example.com'], 'https'],
])('%j fails in one line that names the remedy', async (args, remedy) => {
  const { code, stdout, stderr } = await stack.cli(...args);
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  expect(stderr.trim().split('\n')).toEqual([expect.stringContaining(remedy)]);
});

test('a subcommand has help', async () => {
  expect(await run([...NOTES_MCP, 'principals', 'revoke', '--help'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('--stage'),
  });
});
