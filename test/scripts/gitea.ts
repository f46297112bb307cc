// Runs the example of docs/openapi.md as a user would, against a real Gitea and with the official client.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { print } from '../../cli/terminal/output.ts';
import { decideAt } from '../approval/approver.ts';
import { ISSUES, startGitea, writeManualConfig } from '../support/gitea.ts';
import { jsonLines, NOTES_MCP, run, startStack } from '../support/processes.ts';

async function assistant(stack, account) {
  const token = (await stack.cli('token', account, '--service', 'tickets')).stdout.trim();
  const client = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL('/tickets/mcp', stack.url), { requestInit }));
  return {
    tools: (await client.listTools()).tools.map(({ name }) => name),
    text: async (name, args) => (await client.callTool({ name, arguments: args })).content[0].text,
    async call(name, args) {
      const { content } = await client.callTool({ name, arguments: args });
      return { value: JSON.parse(content[0].text), notice: content[1]?.text };
    },
  };
}

/** Beside the manual's own. */
const FILE_TOOLS = `
  file: { operation: 'repoGetContents', fixed: ops, arguments: ['filepath'], raw: ['filepath'], allow: ['platform'] },
  diff: { operation: 'repoDownloadCommitDiffOrPatch', fixed: ops, arguments: ['sha', 'diffType'], allow: ['platform'] },`;

async function useFiles(gitea, { call, text }) {
  const add = (path, content) => gitea.api(`/repos/acme/ops/contents/${path}`, { content: btoa(content) });
  await add('checkout/values.yaml', 'replicas: 2\n');
  const { commit } = await add('checkout/db.yaml', 'kind: Secret\ndata:\n  host: ZGIx\n');
  const read = async (filepath) => (await call('file', { filepath })).value;
  assert.equal(atob((await read('checkout/values.yaml')).content), 'replicas: 2\n');
  assert.equal((await read('checkout/db.yaml')).content, '[redacted: secret]');
  assert.match((await read('../issues/1')).error, /plain relative path/);
  assert.match(
    await text('diff', { sha: commit.sha, diffType: 'diff' }),
    /^diff --git .*\+ {2}host: \[redacted: secret\]\n$/s,
  );
}

async function useTickets(gitea, stack) {
  const reader = await assistant(stack, 'oncall-dev');
  const writer = await assistant(stack, 'platform-dev');
  assert.deepEqual(reader.tools, ['search', 'read']);
  assert.deepEqual(writer.tools, ['file', 'diff', 'search', 'read', 'comment']);
  await useFiles(gitea, writer);

  const found = await reader.call('search', { q: 'replica' });
  const record = (number) => ({ number, title: ISSUES[number - 1].title, state: 'open' });
  assert.deepEqual(
    found.value.toSorted((a, b) => a.number - b.number),
    [record(1), record(3)],
  );
  assert.equal(found.notice, undefined);
  const read = await reader.call('read', { index: 2 });
  assert.deepEqual(read.value, { ...record(2), body: ISSUES[1].body, user: { login: 'acme' }, labels: [] });
  assert.match((await reader.call('read', { index: 99 })).value.error, /found nothing/);

  await assert.rejects(reader.call('comment', { index: 1, body: 'From a reader.' }), /not allowed to call comment/);
  const comment = async () => (await writer.call('comment', { index: 1, body: 'Caught up: lag < 1 s.' })).value;
  await decideAt((await comment()).url, { account: 'platform-dev' });
  assert.ok((await comment()).id);
  const comments = await gitea.api('/repos/acme/ops/issues/1/comments');
  assert.deepEqual(
    comments.map(({ body }) => body),
    ['Caught up: lag < 1 s.'],
  );

  for (let more = 0; more < 20; more++) await gitea.api('/repos/acme/ops/issues', { title: `Alert ${more}` });
  const first = await reader.call('search', {});
  const last = await reader.call('search', JSON.parse(/\{.*\}/.exec(first.notice)[0]));
  assert.deepEqual([first.value.length, last.value.length, last.notice], [20, 3, undefined]);

  const audit = jsonLines((await stack.cli('audit', '--tool', 'comment', '--json')).stdout);
  assert.deepEqual(
    audit.map(({ tool, outcome }) => `${tool} ${outcome}`),
    ['comment ok', 'approve ok', 'comment refused', 'comment refused'],
  );
}

const gitea = await startGitea();
try {
  const config = writeManualConfig(gitea);
  writeFileSync(config, readFileSync(config, 'utf8').replace('tools: {', `$&${FILE_TOOLS}`));
  const cwd = dirname(config);
  const listed = await run([...NOTES_MCP, 'operations', 'gitea.json', '--json'], { cwd });
  const operations = JSON.parse(listed.stdout);
  const compiled = operations.filter(({ refused }) => !refused).length;
  print(`${compiled} of Gitea's ${operations.length} operations compile.`);
  assert.ok(compiled >= 0.95 * operations.length);

  const locked = await run([...NOTES_MCP, 'lock'], { cwd });
  assert.equal(locked.code, 0, locked.stderr);
  const stack = await startStack({ cwd, env: { GITEA_TOKEN: gitea.token } });
  await useTickets(gitea, stack).finally(stack.stop);
  print("The manual's example searches, reads, pages and comments once approved, and refuses a reader's comment.");
} finally {
  await gitea.stop();
}
