import { Client as Client2, StreamableHTTPClientTransport as Transport2 } from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { ALL_SERVICES } from '../../../lib/core/service.ts';
import { sharedNames } from '../../../lib/core/shared-names.ts';
import { hosted, notes, remote, tool } from '../../../lib/index.ts';
import { rpc, toolCall } from '../../support/events.ts';
import { startInProcess } from '../../support/in-process.ts';
import { remoteOptions, startRemoteServer } from '../../support/remote-server.ts';
import { chooseAccount, oauthProvider, searchWith, signedInClient } from '../../support/sign-in.ts';
import { ownStack, shared } from '../../support/use.ts';

const NOTES = ['list_notes_tool', 'get_note_tool', 'search_notes_tool'];
const LONG = 'a'.repeat(44);
const says = (name, more) => tool({ name, description: 'Says its name.', run: () => name, ...more });
const clock = { time: Date.now() };
const server = shared(() => startRemoteServer('sessions'));
const modernServer = shared(() => startRemoteServer('modern'));
const stack = shared(() => {
  const services = {
    notes: notes(),
    rota: hosted({
      allow: ['oncall'],
      instructions: 'Rota words.',
      tools: [says('who', { rate: 1 }), says('x_y'), says(LONG)],
    }),
    rota_x: hosted({ allow: ['oncall'], tools: [says('y')] }),
    vault: hosted({ allow: ['platform'], instructions: 'Vault words.', tools: [says('open')] }),
    db: remote(remoteOptions(server)),
    new: remote(remoteOptions(modernServer)),
  };
  return startInProcess({ config: { services }, now: () => clock.time, settings: { NOTES_RATE_LIMIT: '1000' } });
});
beforeEach(() => {
  server.reset();
  clock.time += 60_000;
});

const send = (message, options) => stack.send(message, { service: ALL_SERVICES, as: 'oncall-dev', ...options });
const call = (name, args = {}, options = {}) =>
  stack.call(name, args, { service: ALL_SERVICES, as: 'oncall-dev', ...options });
const lastRecord = async () => (await stack.audit({ since: new Date(clock.time) }))[0];

const info = { name: 'test', version: '1' };
test.each([
  ['1.x', () => new Client(info), StreamableHTTPClientTransport],
  ['2.x', () => new Client2(info, { versionNegotiation: { mode: { pin: '2026-07-28' } } }), Transport2],
])('the %s client gets what its caller may use, and calls each kind of service', async (_, newClient, Transport) => {
  const client = newClient();
  const requestInit = { headers: { authorization: `Bearer ${await stack.token('oncall-dev')}` } };
  await client.connect(new Transport(new URL('/mcp', stack.url), { requestInit }));
  onTestFinished(() => client.close());
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect(names).toEqual([...NOTES, 'rota_who', 'db_echo', 'db_count', 'new_echo', 'new_count']);
  expect(client.getInstructions()).toMatch(/^notes: Read-only.*\n\nrota, whose tools begin with rota_: Rota words\.$/);
  expect(server.requests).toEqual([]);

  const text = async (name, args) => (await client.callTool({ name, arguments: args })).content[0].text;
  expect(await text('search_notes_tool', { query: 'deploy' })).toContain('"n2"');
  expect(await text('rota_who', {})).toBe('"who"');
  expect([await text('db_echo', { text: 'a' }), await text('new_echo', { text: 'b' })]).toEqual(['a', 'b']);
  const audited = (await stack.audit({ since: new Date(clock.time) })).map(({ service, tool }) => `${service}/${tool}`);
  expect(audited.sort()).toEqual(['db/echo', 'new/echo', 'notes/search_notes_tool', 'rota/who']);
});

test('a tool whose name collides or is too long is left off, and stays on its own route', async () => {
  const left = sharedNames(Object.entries(stack.build.lock.services)).filter(({ fault }) => fault);
  expect(left.map(({ fault }) => fault)).toEqual([
    'rota_x_y is also the name of rota_x/y',
    `rota_${LONG} is over 48 characters`,
    'rota_x_y is also the name of rota/x_y',
  ]);
  expect((await call('rota_x_y')).value.error).toBe('there is no such tool');
  expect((await call('x_y', {}, { service: 'rota' })).value).toBe('x_y');
});

test("a name has no dot, and none takes the notes' from them", () => {
  const services = [
    ['get', { tools: [{ name: 'note_tool' }, { name: 'a.b' }] }],
    ['notes', { tools: [{ name: 'get_note_tool' }] }],
  ];
  expect(sharedNames(services).flatMap(({ service, name, fault }) => (fault ? [] : `${service} ${name}`))).toEqual([
    'get get_a_b',
    'notes get_note_tool',
  ]);
});

describe('a refusal is a tool result', () => {
  test('that is the same for a tool of others as for an unknown one, while the audit tells them apart', async () => {
    const unknown = await call('vault_shut');
    expect(unknown).toMatchObject({ isError: true, value: { hint: expect.not.stringContaining('vault') } });
    clock.time += 1;
    expect(await call('vault_open')).toEqual(unknown);
    expect(await lastRecord()).toMatchObject({
      service: 'vault',
      tool: 'open',
      reason: 'you are not allowed to call open',
    });
  });

  test("beyond a tool's rate, which its own route shares", async () => {
    await call('who', {}, { service: 'rota' });
    expect((await call('rota_who')).value.error).toContain('over the rate limit of who');
  });

  test('for a remote tool that has left its pin', async () => {
    server.state.tools[0].description = 'Other.';
    expect((await call('db_echo', { text: 'a' })).value.error).toBe('echo differs from its pin');
    expect(server.received('tools/call')).toEqual([]);
  });

  test('for a tool of the MCP Lambda that has left its pin', async () => {
    const lock = structuredClone(stack.build.lock);
    lock.services.notes.tools[0].description = 'Other.';
    const stale = await ownStack({ lock });
    const { value } = await stale.call('list_notes_tool', {}, { service: ALL_SERVICES });
    expect(value).toEqual({
      error: 'list_notes_tool differs from its pin',
      hint: expect.stringMatching(/^Retrying will not/),
    });
  });
});

test('someone who may read no notes is not offered their tools, and is told why there are none', async () => {
  const handler = stack.newGateway({ NOTES_OWNER_ALLOWLIST: ['security'] });
  const { tools } = (await send(rpc('tools/list'), { handler })).json.result;
  expect(tools.map(({ name }) => name)).not.toContain('get_note_tool');
  const alone = await ownStack({ settings: { NOTES_OWNER_ALLOWLIST: 'security' } });
  const { instructions } = (await alone.send(rpc('initialize'), { service: ALL_SERVICES })).json.result;
  expect(instructions).toMatch(/none of the tools here.*names the groups/);
});

test('with one server hung, the list and the other tools answer', async () => {
  const held = [];
  server.state.instead = (_, response) => held.push(response);
  const hung = call('db_echo', { text: 'a' });
  await expect.poll(() => held.length).toBe(1);
  expect((await send(rpc('tools/list'))).json.result.tools).toHaveLength(8);
  expect((await call('new_echo', { text: '1' })).value).toBe(1);
  held[0].destroy();
  expect((await hung).value.error).toBe('the db server could not be reached');
});

describe("a remote server's session", () => {
  const count = async (options) => (await call('db_count', {}, options)).value;
  beforeEach(() => server.sessions.clear());

  test('is opened once for each principal, whichever instance is called', async () => {
    expect((await Promise.all([count(), count()])).sort()).toEqual([1, 2]);
    expect(await count({ handler: stack.newGateway() })).toBe(3);
    expect(await count({ as: 'platform-dev' })).toBe(1);
    expect(server.received('initialize')).toHaveLength(2);
  });

  test('is opened again when the server has forgotten it, and no write is sent twice', async () => {
    await count();
    server.sessions.clear();
    expect((await call('db_echo', { text: '7' })).value).toBe(7);
    server.sessions.clear();
    server.reset();
    expect(await count()).toBe(1);
    expect(server.received('tools/call')).toHaveLength(1);
  });

  test('that ends under a write leaves the write to the model', async () => {
    server.state.instead = ({ method }, response) => method === 'tools/call' && response.writeHead(404).end();
    expect((await count()).error).toBe('the db server ended the session, and did not take the call');
    expect(server.received('tools/call')).toHaveLength(1);
  });
});

test.each(['gateway', 'issuer'])('one sign-in at the %s is good at /mcp, and there alone', async (NOTES_SIGN_IN) => {
  const own = NOTES_SIGN_IN === 'gateway' ? stack : await ownStack({ settings: { NOTES_SIGN_IN } });
  const signIn = async (url) => {
    const assistant = oauthProvider();
    const client = await signedInClient(url, assistant, { browse: chooseAccount('oncall-dev') });
    return { found: await searchWith(client, 'deploy'), token: assistant.tokens().access_token };
  };
  const { found, token } = await signIn(new URL('/mcp', own.url).href);
  expect(found).toEqual(['n2']);
  expect((await own.send(rpc('ping'), { token })).status).toBe(401);
  if (own !== stack) return;
  const refused = await send(rpc('ping'), { token: (await signIn(own.url)).token });
  expect(refused).toMatchObject({
    status: 401,
    headers: { 'www-authenticate': expect.stringContaining('resource/mcp"') },
  });
  expect((await send(toolCall('rota_who', {}), { token })).json.result.isError).toBeUndefined();
});

test.each([
  ['1999-01-01', rpc('tools/list'), 400],
  ['soon', toolCall('rota_who', {}), 400],
  ['1999-01-01', rpc('initialize'), 200],
  ['2025-03-26', rpc('tools/list'), 200],
])('the revision %s in the header of %j gets HTTP %i', async (revision, message, status) => {
  expect((await send(message, { headers: { 'mcp-protocol-version': revision } })).status).toBe(status);
});
