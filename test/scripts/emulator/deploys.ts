import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../../cli/project/package-root.ts';
import { print } from '../../../cli/terminal/output.ts';
import { toolCall } from '../../support/events.ts';
import { jsonLines, NOTES_MCP, post, run, startConsoleCommand, tempFolder } from '../../support/processes.ts';
import { EMULATED_AWS } from './aws.ts';
import { addPerson, commandsFor, findStack, memorySizes, signIn, tableNames } from './stage.ts';

const lastRelease = process.argv[2];
const TABLES = ['NotesTableName', 'CallersTableName', 'AuditTableName'];

/** An empty folder in which today's code is installed. */
async function inProject(use) {
  const { path, stop } = tempFolder();
  mkdirSync(join(path, 'node_modules'));
  symlinkSync(packagePath(), join(path, 'node_modules/notes-mcp'));
  await use(path).finally(stop);
}

async function assertFinds({ McpUrl }, { access_token }, query = 'deploy on Friday', title = 'Deploy window') {
  const { value, json } = await post(McpUrl, toolCall('search_notes_tool', { query }), access_token);
  assert.equal(value?.[0]?.title, title, JSON.stringify(json));
}

async function firstDeploy(cwd) {
  await run([...NOTES_MCP, 'init'], { cwd });
  const { sls, cli } = commandsFor(packagePath(), cwd, 'sandbox');
  await sls('deploy');
  const stack = await findStack('sandbox');
  assert.deepEqual(await memorySizes('sandbox'), { gateway: 512, mcp: 512, signIn: 512 });
  print('ok  a new project deploys, with no Lambda over 512 MB');

  writeFileSync(join(cwd, 'notes/first-aid.md'), '# First aid\n\nCall a physician.\n');
  assert.match(await cli('import'), /Published 4 notes/);
  assert.match(await cli('check'), /ok +search[\s\S]*refuses a direct call\ne2e: passed/);
  await addPerson(stack, 'first-user');
  const { tokens } = await signIn(stack, 'first-user');
  await assertFinds(stack, tokens);
  await assertFinds(stack, tokens, 'medic', 'First aid');
  print('ok  import and check work, and a person of its pool signs in and searches, by words and by meaning');

  const { link, stop } = await startConsoleCommand(['--stage', 'sandbox'], { cwd, env: EMULATED_AWS });
  const read = async (view) => (await fetch(`${link}api/${view}`)).text();
  const views = await Promise.all(['callers', 'audit', 'sources', 'services'].map(read)).finally(stop);
  for (const [at, shows] of [/first-user/, /deploy on Friday/, /"notes":4/, /search_notes_tool/].entries()) {
    assert.match(views[at], shows);
  }
  print('ok  the console shows its callers, audit trail, sources and services');

  await sls('remove');
  assert.deepEqual([await memorySizes('sandbox'), await tableNames()], [{}, []]);
  print('ok  removing the sandbox leaves no Lambda and no table');
}

async function upgrade(cwd) {
  const former = commandsFor(lastRelease, lastRelease, 'prod');
  await former.sls('deploy');
  const before = await findStack('prod');
  await former.cli('import', 'template/notes', '--owner', 'oncall');
  await former.cli('principals', 'revoke', 'service:retired-job');
  await addPerson(before, 'old-user');
  const { assistant, tokens } = await signIn(before, 'old-user');
  const [memory, tables] = [await memorySizes('prod'), await tableNames()];

  for (const file of ['serverless.yml', 'notes-mcp.config.ts', 'tools.lock.json']) {
    copyFileSync(join(lastRelease, file), join(cwd, file));
  }
  const { sls, cli } = commandsFor(packagePath(), cwd, 'prod');
  await sls('deploy');
  const after = await findStack('prod');
  assert.equal(after.McpMemory, '1024', 'the stack was not updated');
  for (const name of [...TABLES, 'McpUrl', 'UserPoolId', 'ServiceClientId']) assert.equal(after[name], before[name]);
  assert.deepEqual([await memorySizes('prod'), await tableNames()], [memory, tables]);
  print("ok  an upgrade with the last release's serverless.yml and lock keeps the tables, the pool and the memory");

  await assertFinds(after, tokens);
  // The emulator leaves the groups out of a renewed ID token, so the renewed access token could find nothing.
  assert.equal((await assistant.refresh(tokens)).status, 200);
  await assertFinds(after, (await signIn(after, 'old-user')).tokens);
  assert.match(await cli('check'), /e2e: passed/);
  assert.match(await cli('principals', 'list'), /service:retired-job.*revoked/);
  const actions = jsonLines(await cli('audit', '--json')).map(({ tool }) => tool);
  assert.deepEqual(actions.slice(-2), ['revoke', 'import']);
  print('ok  its notes, user, sign-in, revocation and audit records are as they were');

  await sls('remove');
  assert.deepEqual([await memorySizes('prod'), await tableNames()], [{}, tables]);
  print('ok  removing any other stage keeps its tables');
}

await inProject(firstDeploy);
if (lastRelease) await inProject(upgrade);
else print('SKIPPED: the upgrade, because no checkout of the last release was named.');
