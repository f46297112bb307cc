import { Client as Client2, StreamableHTTPClientTransport as Transport2 } from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { remote } from '../../../../lib/index.ts';
import { listCallers } from '../../../../lib/stores/known-callers.ts';
import { rpc, toolCall } from '../../../support/events.ts';
import { startInProcess } from '../../../support/in-process.ts';
import { remoteOptions, startRemoteServer } from '../../../support/remote-server.ts';
import { shared } from '../../../support/use.ts';

const KINDS = ['sessions', 'stateless', 'modern', 'both'];
const servers = Object.fromEntries(KINDS.map((kind) => [kind, shared(() => startRemoteServer(kind))]));
const stack = shared(() => {
  const services = Object.fromEntries(
    KINDS.map((kind) => [kind, remote({ ...remoteOptions(servers[kind]), instructions: 'Our words.' })]),
  );
  return startInProcess({ config: { services }, settings: { NOTES_RATE_LIMIT: '1000' } });
});
beforeEach(() => KINDS.map((kind) => servers[kind].reset()) && undefined);

const info = { name: 'test', version: '1' };
const capabilities = { sampling: {}, elicitation: {}, roots: {} };
const CLIENTS = {
  old: [() => new Client(info, { capabilities }), StreamableHTTPClientTransport],
  new: [() => new Client2(info, { capabilities, versionNegotiation: { mode: 'auto' } }), Transport2],
};

test.each([
  ['old', 'sessions', '2025-11-25'],
  ['old', 'stateless', '2025-11-25'],
  ['old', 'modern', '2026-07-28'],
  ['old', 'both', '2025-11-25'],
  ['new', 'sessions', '2025-11-25'],
  ['new', 'stateless', '2025-11-25'],
  ['new', 'modern', '2026-07-28'],
  ['new', 'both', '2026-07-28'],
])('the %s official client works with a server of the kind %s, which hears %s', async (age, kind, revision) => {
  const [newClient, Transport] = CLIENTS[age];
  const client = newClient();
  const token = await stack.token('oncall-dev');
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new Transport(new URL(`/${kind}/mcp`, stack.url), { requestInit }));
  onTestFinished(() => client.close());

  expect(client.getInstructions()).toBe('Our words.');
  expect(client.getServerVersion()).toEqual({ name: kind, version: '1.0.0' });
  expect(client.getServerCapabilities()).toEqual({ tools: { listChanged: false } });
  expect((await client.listTools()).tools).toMatchObject([
    { name: 'echo', annotations: { readOnlyHint: true } },
    { name: 'count', annotations: { readOnlyHint: false, destructiveHint: true } },
  ]);
  const { content } = await client.callTool({ name: 'echo', arguments: { text: ' Zürich ' } });
  expect(content).toEqual([{ type: 'text', text: ' Zürich ' }]);

  expect(servers[kind].received('tools/call')).toMatchObject([
    { headers: { 'mcp-protocol-version': revision, 'x-notes-principal': 'person:oncall-dev' } },
  ]);
  const heard = JSON.stringify(servers[kind].requests);
  expect(heard).not.toMatch(/sampling|elicitation|roots/);
  expect(heard).not.toContain(token);
  expect((await stack.audit())[0]).toMatchObject({ service: kind, tool: 'echo', outcome: 'ok' });
  expect(stack.metrics).toEqual([]);
});

describe('a session', () => {
  const service = 'sessions';
  const hello = rpc('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: info });
  const open = async (as) => (await stack.send(hello, { service, as })).headers['mcp-session-id'];
  const within = (id, more) => ({ service, headers: { 'mcp-session-id': id }, handler: stack.newGateway(), ...more });
  const count = async (id, more) => (await stack.call('count', {}, within(id, more))).value;
  const statusOf = async (id, more) => (await stack.send(toolCall('count', {}), within(id, more))).status;

  test('keeps its own state, whichever instance of the gateway is called', async () => {
    const [first, second] = [await open(), await open()];
    expect([await count(first), await count(first), await count(second)]).toEqual([1, 2, 1]);
    expect((await listCallers(stack.tables.callers)).filter(({ kind }) => kind !== 'person')).toEqual([]);
  });

  test("works for no other principal or service, and the server's own id works for nobody", async () => {
    const id = await open();
    const theirs = [...servers.sessions.sessions.keys()].at(-1);
    servers.sessions.reset();
    expect(await statusOf(id, { as: 'oncall-dev' })).toBe(404);
    expect(await statusOf(id, { as: 'oncall-dev', method: 'DELETE' })).toBe(404);
    expect(await statusOf(id, { service: 'stateless' })).toBe(404);
    expect(await statusOf(theirs)).toBe(404);
    expect(servers.sessions.requests).toEqual([]);
    expect(await count(id)).toBe(1);
  });

  test('ends at the server too when the client ends it', async () => {
    const before = servers.sessions.sessions.size;
    const id = await open();
    expect(await statusOf(id, { method: 'DELETE' })).toBe(204);
    expect(servers.sessions.sessions.size).toBe(before);
    expect(await statusOf(id)).toBe(404);
  });

  test.each([404, 400])('that the server has forgotten, saying so with %i, is a 404', async (status) => {
    const id = await open();
    const error = { code: -32000, message: 'Bad Request: No valid session ID provided' };
    servers.sessions.state.instead = (_, response) => response.writeHead(status).end(JSON.stringify({ error }));
    expect(await statusOf(id)).toBe(404);
  });

  test('is asked for by name when a client sends none', async () => {
    expect(await stack.send(rpc('tools/list'), { service })).toMatchObject({
      status: 400,
      text: expect.stringContaining('needs a session. Send initialize first'),
    });
  });
});
