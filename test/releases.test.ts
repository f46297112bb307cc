// test/fixtures/release-N holds what release N stored. Never write one anew: a change of format adds the next.
import { createPublicKey } from 'node:crypto';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { keptKey } from '../cli/project/files.ts';
import { packagePath } from '../cli/project/package-root.ts';
import { serve } from '../cli/terminal/loopback-server.ts';
import { decideAt, openPage } from './approval/approver.ts';
import { assistantWithId } from './sign-in/assistant.ts';
import { rpc, toolCall } from './support/events.ts';
import { jsonLines, post, projectCopy, run, startStack } from './support/processes.ts';
import { startRemoteServer } from './support/remote-server.ts';
import { seededKey } from './support/seeded-key.ts';
import { chooseAccount, oauthProvider, searchWith, signedInClient } from './support/sign-in.ts';
import { keepFirstStack, upgradeSecond } from './support/upgrade.ts';
import { own } from './support/use.ts';

const stored = (file) => packagePath(`test/fixtures/release-1/${file}`);
const read = (file) => readFileSync(stored(file), 'utf8');
const WITH_AN_API = `import { defineConfig, hosted, notes, tool } from 'notes-mcp';
const tools = [tool({ name: 'rota', description: 'Who is on call.', run: (_, { api }) => api.get({ path: [] }) })];
const rota = hosted({ allow: ['oncall'], api: { url: 'http://127.0.0.1:9', credential: 'caller' }, tools });
export default defineConfig({ services: { notes: notes(), rota } });`;

test("release 1's data folder opens whole, in a checkout that kept its serverless.yml", async () => {
  const { path: cwd, notesMcp } = await own(projectCopy());
  const data = join(cwd, '.notes-mcp');
  keepFirstStack(cwd);
  cpSync(stored('data'), data, { recursive: true });
  // No private key belongs in a repository, so the folder's two are made here, under the names that they had.
  const [issuerKeys, kmsKeys] = ['issuer-key.pem', 'kms-key.pem'].map((file) => ({
    keys: [{ n: createPublicKey(keptKey(join(data, file))).export({ format: 'jwk' }).n }],
  }));
  // Its assistants signed in at the issuer. A service that names its callers has the gateway publish its key.
  const env = { NOTES_SIGN_IN: 'issuer' };
  writeFileSync(join(cwd, 'notes-mcp.config.ts'), WITH_AN_API);
  const stack = await own(startStack({ command: [...notesMcp, 'start'], cwd, data, env }));

  expect(jsonLines((await stack.cli('audit', '--json')).stdout)).toEqual(jsonLines(read('audit.jsonl')));
  expect((await stack.cli('principals', 'list', '--json')).stdout).toBe(read('principals.json'));
  expect((await post(stack.url, rpc('ping'), await stack.token('nightly-job'))).status).toBe(403);

  expect((await post(stack.url, toolCall('list_notes_tool', {}), await stack.token('platform-dev'))).value).toEqual([
    {
      id: 'oncall/QueueStalled',
      owner: 'oncall',
      title: 'QueueStalled',
      body: '# QueueStalled\n\n## Mitigation\n\nRestart the consumer.',
      url: 'https://wiki.example/queue',
      updated: '2026-12-01',
    },
    { id: 'platform/clés', owner: 'platform', title: 'Clés', body: '# Clés\n\nRotate the keys. 鍵を交換する。' },
  ]);

  const assistant = oauthProvider();
  assistant.saveClientInformation(JSON.parse(read('data/issuer.json'))[0][1].payload);
  const { client_id } = assistant.kept.client;
  const client = await signedInClient(stack.url, assistant, { browse: chooseAccount('oncall-dev') });
  expect(await searchWith(client, 'consumer')).toEqual(['oncall/QueueStalled']);
  expect(assistant.kept.client.client_id).toBe(client_id);
  expect(await (await fetch(`http://127.0.0.1:${stack.port + 2}/jwks`)).json()).toMatchObject(issuerKeys);
  expect(await (await fetch(new URL('/.well-known/jwks.json', stack.url))).json()).toMatchObject(kmsKeys);
});

const second = (file) => packagePath(`test/fixtures/release-2/${file}`);
const readSecond = (file) => readFileSync(second(file), 'utf8');

/** Arguments that release 2 took. */
const CALLS = [
  ['notes', 'list_notes_tool', {}, 'handbook/queue-stalled'],
  ['notes', 'get_note_tool', { note_id: 'handbook/queue-stalled' }, 'Restart the consumer.'],
  ['notes', 'search_notes_tool', { query: 'consumer' }, 'Restart the consumer.'],
  ['logs', 'tail', { query: 'disk, full', hours: '2', incident: 'INC-1' }, '"disk full","lines":1000,"hours":2'],
  ['calls', 'list', { q: 'a call?', Start_2: '2027-01-01' }, '/calls?team=ops&q=call&Start%3E=2027-01-01'],
  ['calls', 'place', { to: { type: 'Person' }, minutes: 1 }, 'Person'],
  ['pager', 'echo', { text: 'db-1.eu', note: null }, 'db-1.eu'],
  ['pager', 'page', { text: 'Wake up', teams: ['ops'] }, 'Wake up'],
];

test("release 2's project serves every tool once it is upgraded, on its data folder, to its signed-in assistant", async () => {
  const { path: cwd, notesMcp } = await own(projectCopy());
  const data = join(cwd, '.notes-mcp');
  cpSync(second('project'), cwd, { recursive: true });
  cpSync(second('data'), data, { recursive: true });
  for (const file of ['issuer-key.pem', 'kms-key.pem', 'sign-in-key.pem'])
    writeFileSync(join(data, file), seededKey(file));
  const lock = JSON.parse(readSecond('project/tools.lock.json'));
  const pager = await own(startRemoteServer());
  pager.state.tools = lock.services.pager.upstream;
  const api = await own(serve(0, ({ target, body }) => ({ status: 200, body: { target, sent: String(body) } })));
  // A sign-in is for one URL, so the stack takes the port that it had.
  const { port, client_id, refresh_token } = JSON.parse(readSecond('assistant.json'));
  const env = { CALLS_URL: api.url, PAGER_URL: pager.url };
  upgradeSecond(cwd);
  expect(await run([...notesMcp, 'lock', '--check'], { cwd, env })).toMatchObject({ code: 1 });
  expect(await run([...notesMcp, 'lock'], { cwd, env })).toMatchObject({ code: 0 });
  const stack = await own(startStack({ command: [...notesMcp, 'start'], cwd, data, port, env }));

  const audit = jsonLines((await stack.cli('audit', '--json')).stdout);
  expect(audit).toEqual(expect.arrayContaining(jsonLines(readSecond('audit.jsonl'))));
  expect((await stack.cli('principals', 'list', '--json')).stdout).toBe(readSecond('principals.json'));
  const { access_token } = await assistantWithId(stack, client_id).refresh({ refresh_token });
  expect((await post(stack.url, toolCall('list_notes_tool', {}), access_token)).value).toHaveLength(1);

  for (const [service, { tools }] of Object.entries(lock.services)) {
    const token = (await stack.cli('token', 'oncall-dev', '--service', service)).stdout.trim();
    const headers = { 'content-type': 'application/json', authorization: `Bearer ${token}` };
    async function ask(message) {
      const url = new URL(`/${service}/mcp`, stack.url);
      return (await (await fetch(url, { method: 'POST', headers, body: JSON.stringify(message) })).json()).result;
    }
    expect((await ask(rpc('tools/list'))).tools).toMatchObject(tools.map(({ name }) => ({ name })));
    for (const { name } of tools) {
      const [, , args, text] = CALLS.find((call) => call[0] === service && call[1] === name);
      const { isError, content } = await ask(toolCall(name, args));
      expect([name, isError, content[0].text]).toEqual([name, undefined, expect.stringContaining(text)]);
    }
  }
  expect(stack.output.stderr).not.toContain('tool dropped');
});

const third = (file) => packagePath(`test/fixtures/release-3/${file}`);
const readThird = (file) => readFileSync(third(file), 'utf8');

test("release 3's vectors, connected account, pending approval and switch all hold", async () => {
  const { path: cwd, notesMcp } = await own(projectCopy());
  const data = join(cwd, '.notes-mcp');
  cpSync(third('project'), cwd, { recursive: true });
  cpSync(third('data'), data, { recursive: true });
  for (const file of ['issuer-key.pem', 'kms-key.pem', 'sign-in-key.pem'])
    writeFileSync(join(data, file), seededKey(file));
  const { port, ticketsPort, client_id, refresh_token, approval } = JSON.parse(readThird('assistant.json'));
  // The stored access token has run out there, so the call needs the stored refresh token too.
  const tickets = await own(
    serve(ticketsPort, ({ target, headers, body }) => {
      if (target === '/token' && String(body).includes('refresh_token=renews-kim'))
        return { status: 200, body: { token_type: 'Bearer', access_token: 'second-of-kim' } };
      return headers.authorization === 'Bearer second-of-kim'
        ? { status: 200, body: { user: 'kim' } }
        : { status: 401 };
    }),
  );
  const env = { TICKETS_URL: tickets.url, TICKETS_SECRET: 'words-for-our-app' };
  expect(await run([...notesMcp, 'lock'], { cwd, env })).toMatchObject({ code: 0 });
  const stack = await own(startStack({ command: [...notesMcp, 'start'], cwd, data, port, env }));

  const audit = jsonLines((await stack.cli('audit', '--json')).stdout);
  expect(audit).toEqual(expect.arrayContaining(jsonLines(readThird('audit.jsonl'))));
  const principals = JSON.parse((await stack.cli('principals', 'list', '--json')).stdout);
  expect(principals).toMatchObject(JSON.parse(readThird('principals.json')));

  const { access_token } = await assistantWithId(stack, client_id).refresh({ refresh_token });
  const call = async (name, args = {}) =>
    (await post(new URL('/mcp', stack.url), toolCall(name, args), access_token)).value;
  expect(await call('search_notes_tool', { query: 'timepiece' })).toMatchObject([{ id: 'oncall/skew' }]);
  expect(await call('tickets_me')).toEqual({ user: 'kim' });
  expect(await call('alerts_expire')).toMatchObject({
    error: 'switched off',
    hint: expect.stringContaining('It ends too much'),
  });

  const page = await openPage(approval, { account: 'oncall-dev' });
  expect(page.text).toMatch(/DiskFull.*value="approve"/s);
  // The call now holds its default, which that request did not, so it is asked for anew.
  const silence = () => call('alerts_silence', { alert: 'DiskFull' });
  await decideAt((await silence()).url, { browser: page.browser });
  expect(await silence()).toEqual({ alert: 'DiskFull', hours: 1 });
});
