import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { AT_ONCE } from '../../cli/local/traffic.ts';
import { serve } from '../../cli/terminal/loopback-server.ts';
import { toolCall } from '../support/events.ts';
import { NOTES_MCP, post, run, startStack, tempFolder } from '../support/processes.ts';
import { shared } from '../support/use.ts';

const CONFIG = `import { randomUUID } from 'node:crypto';
import { hosted, tool } from 'notes-mcp';
import * as z from 'zod';
const instance = randomUUID();
const ask = tool({
  name: 'ask', description: 'Asks the API.', input: z.object({ name: z.string() }),
  run: async ({ name }, { api }) => ({ instance, ...(await api.get({ path: [name] })) }),
});
const api = { url: process.env.API_URL, credential: 'none' };
export default { services: { own: hosted({ allow: ['oncall'], api, tools: [ask] }) } };`;

const asked = [];
let held;

const stack = shared(async () => {
  const api = await serve(0, async ({ target }) => {
    asked.push(target);
    await held;
    return { status: 200, body: { target } };
  });
  const folder = tempFolder();
  writeFileSync(join(folder.path, 'notes-mcp.config.ts'), CONFIG.replace('process.env.API_URL', `'${api.url}'`));
  await run([...NOTES_MCP, 'lock'], { cwd: folder.path });
  const started = await startStack({ cwd: folder.path, env: { NOTES_RATE_LIMIT: '1000' } });
  const token = (await started.cli('token', 'oncall-dev', '--service', 'own')).stdout.trim();
  const stop = () => Promise.all([started.stop(), api.stop()]).then(folder.stop);
  return { url: started.url.replace('/notes/', '/own/'), token, stop };
});

const ask = (name) => post(stack.url, toolCall('ask', { name }), stack.token);

test('300 calls at once are all answered, by a few instances', async () => {
  const names = Array.from({ length: 300 }, (_, at) => `call-${at}`);
  const values = (await Promise.all(names.map(ask))).map(({ value, json }) => value ?? { target: json });
  expect(values.map(({ target }) => target)).toEqual(names.map((name) => `/${name}`));
  expect(new Set(values.map(({ instance }) => instance)).size).toBeLessThanOrEqual(AT_ONCE.call);
});

test('a call whose caller has gone while it waited does not begin', async () => {
  let release;
  held = new Promise((resolve) => {
    release = resolve;
  });
  asked.length = 0;
  const first = Array.from({ length: AT_ONCE.call }, () => ask('first'));
  await vi.waitFor(() => expect(asked).toHaveLength(AT_ONCE.call), 30_000);

  const leaving = new AbortController();
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${stack.token}` };
  const body = JSON.stringify(toolCall('ask', { name: 'gone' }));
  const gone = fetch(stack.url, { method: 'POST', headers, body, signal: leaving.signal }).catch(() => undefined);
  // The documents have a queue of their own, so their answer shows that the stack has seen what came before.
  const caughtUp = () => fetch(new URL('/health', stack.url));
  await caughtUp();
  leaving.abort();
  await gone.then(caughtUp);
  release();
  await Promise.all([...first, ask('last')]);
  expect(new Set(asked)).toEqual(new Set(['/first', '/last']));
});
