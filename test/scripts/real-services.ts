// One gateway in front of the notes, a real Gitea and two third-party MCP servers, used through the official clients.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client as Client2, StreamableHTTPClientTransport as Transport2 } from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { packagePath } from '../../cli/project/package-root.ts';
import { serve } from '../../cli/terminal/loopback-server.ts';
import { print } from '../../cli/terminal/output.ts';
import { decideAt } from '../approval/approver.ts';
import { startGitea, writeManualConfig } from '../support/gitea.ts';
import { freePorts, jsonLines, NOTES_MCP, run, startStack, tempFolder } from '../support/processes.ts';

/** Where .ci/run installs them. */
const SERVERS = process.env.MCP_SERVERS ?? packagePath('.ci/tools/mcp-servers');

/** Starts one on loopback, with an empty environment and HOME. */
async function startServer(script, flagsFor) {
  const home = tempFolder();
  const port = await freePorts();
  const command = [
    join(SERVERS, 'node_modules', script),
    '--host',
    '127.0.0.1',
    '--port',
    String(port),
    ...flagsFor(port),
  ];
  const child = spawn(process.execPath, command, { cwd: home.path, env: { HOME: home.path }, stdio: 'ignore' });
  const ended = new Promise((resolve) => child.once('exit', resolve));
  const url = `http://127.0.0.1:${port}/mcp`;
  for (let tries = 0; tries < 300 && child.exitCode === null && !(await fetch(url).catch(() => false)); tries++)
    await sleep(200);
  function stop() {
    child.kill();
    return ended.then(home.stop);
  }
  return { url, stop };
}

/** The manual's config, and two services more. */
function writeConfig(gitea, browser, db) {
  const path = writeManualConfig(gitea);
  renameSync(path, join(dirname(path), 'manual.ts'));
  const text = `import { defineConfig, remote } from 'notes-mcp';
    import manual from './manual.ts';
    const browser = remote({
      allow: ['oncall'],
      api: { url: '${browser.url}', credential: 'none' },
      tools: { browser_navigate: { writes: true, approval: 'none' }, browser_snapshot: { writes: false } },
    });
    const db = remote({
      allow: ['platform'],
      api: { url: '${db.url}', credential: 'none' },
      tools: { search_objects: { writes: false }, execute_sql: { writes: true, approval: 'none', description: 'Run one statement on the replica.' } },
    });
    export default defineConfig({ services: { ...manual.services, browser, db } });`;
  writeFileSync(path, text);
  return dirname(path);
}

/** Each call that was made, as the audit trail should have it. */
const made = [];

async function assistant(stack, service, account, age = 'old') {
  const token = (await stack.cli('token', account, '--service', service)).stdout.trim();
  const info = { name: 'test', version: '1' };
  const client = age === 'old' ? new Client(info) : new Client2(info, { versionNegotiation: { mode: 'auto' } });
  const transport = new (age === 'old' ? StreamableHTTPClientTransport : Transport2)(
    new URL(`/${service}/mcp`, stack.url),
    {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
    },
  );
  await client.connect(transport);
  async function call(name, args, outcome = 'ok') {
    made.push(`person:${account} ${service}/${name} ${outcome}`);
    const { content } = await client.callTool({ name, arguments: args });
    return content.map(({ text }) => text).join('\n');
  }
  return { call, transport, tools: (await client.listTools()).tools.map(({ name }) => name) };
}

async function useNotesAndTickets(stack, gitea) {
  const notes = await assistant(stack, 'notes', 'oncall-dev');
  assert.match(await notes.call('search_notes_tool', { query: 'deploy' }), /Fridays are frozen/);

  const reader = await assistant(stack, 'tickets', 'oncall-dev');
  assert.match(await reader.call('search', { q: 'replica' }), /Replica lag/);
  assert.match(await reader.call('read', { index: 1 }), /40 minutes behind/);
  await assert.rejects(reader.call('comment', { index: 1, body: 'From a reader.' }, 'refused'), /not allowed/);
  const writer = await assistant(stack, 'tickets', 'platform-dev');
  const comment = (outcome) => writer.call('comment', { index: 1, body: 'Caught up.' }, outcome);
  await decideAt(JSON.parse(await comment('refused')).url, { account: 'platform-dev' });
  made.push('person:platform-dev -/approve ok');
  await comment('ok');
  assert.deepEqual(
    (await gitea.api('/repos/acme/ops/issues/1/comments')).map(({ body }) => body),
    ['Caught up.'],
  );
}

async function useBrowser(stack, page) {
  const first = await assistant(stack, 'browser', 'oncall-dev');
  const second = await assistant(stack, 'browser', 'platform-dev', 'new');
  assert.deepEqual(second.tools, ['browser_navigate', 'browser_snapshot']);
  await first.call('browser_navigate', { url: page.url });
  assert.doesNotMatch(await second.call('browser_snapshot', {}), /All systems normal/);
  assert.match(await first.call('browser_snapshot', {}), /All systems normal/);
  await assert.rejects(first.call('browser_evaluate', { function: '() => 1' }, 'refused'), /not an approved tool/);
  for (const { transport } of [first, second]) await transport.terminateSession();
}

async function useDatabase(stack) {
  for (const [age, revision] of [
    ['old', '2025-11-25'],
    ['new', '2026-07-28'],
  ]) {
    const db = await assistant(stack, 'db', 'platform-dev', age);
    assert.deepEqual([db.transport.protocolVersion, db.tools], [revision, ['search_objects', 'execute_sql']]);
    assert.match(await db.call('search_objects', { object_type: 'table' }), /employee/);
    assert.match(await db.call('execute_sql', { sql: 'select 6 * 7 as answer' }), /"answer": ?42/);
    assert.match(await db.call('execute_sql', { sql: 7 }, 'refused'), /sql: /);
    assert.match(await db.call('execute_sql', { sql: 'select * from absent' }, 'error'), /no such table/);
  }
}

const started = [];
const start = async (starting) => started[started.push(await starting) - 1];
try {
  const chromium = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  const browserFlags = ['--headless', '--isolated', '--executable-path', chromium];
  if (process.getuid() === 0) browserFlags.push('--no-sandbox');
  const gitea = await start(startGitea());
  const browser = await start(
    startServer('@playwright/mcp/cli.js', (port) => [...browserFlags, '--allowed-hosts', `127.0.0.1:${port}`]),
  );
  const db = await start(startServer('@bytebase/dbhub/dist/index.js', () => ['--transport', 'http', '--demo']));
  const page = await start(
    serve(0, () => ({ status: 200, headers: { 'content-type': 'text/html' }, body: '<h1>All systems normal</h1>' })),
  );

  const project = { cwd: writeConfig(gitea, browser, db), env: { GITEA_TOKEN: gitea.token } };
  for (const flags of [[], ['--check']]) {
    const { code, stderr } = await run([...NOTES_MCP, 'lock', ...flags], project);
    assert.equal(code, 0, stderr);
  }
  const stack = await start(startStack(project));
  await useNotesAndTickets(stack, gitea);
  await useBrowser(stack, page);
  await useDatabase(stack);

  const records = jsonLines((await stack.cli('audit', '--json')).stdout).reverse();
  assert.deepEqual(
    records.map(({ principal, service = '-', tool, outcome }) => `${principal} ${service}/${tool} ${outcome}`),
    made,
  );
  assert.doesNotMatch(stack.output.stderr, /tool dropped/);
  print(`Four services answered ${made.length} calls through one gateway, and each call has one audit record.`);
} finally {
  for (const server of started.reverse()) await server.stop();
}
