import { Client as Client2, StreamableHTTPClientTransport as Transport2 } from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { describe, expect, test } from 'vitest';
import { rpc, toolCall } from '../../support/events.ts';
import { ownStack, sharedStack } from '../../support/use.ts';

const NAMES = ['list_notes_tool', 'get_note_tool', 'search_notes_tool'];
const MODERN = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientInfo': { name: 'test', version: '1' },
  'io.modelcontextprotocol/clientCapabilities': {},
};
const modern = (method) => ({ headers: { 'mcp-protocol-version': '2026-07-28', 'mcp-method': method } });
const hello = (protocolVersion) => ({ protocolVersion, capabilities: {}, clientInfo: { name: 'test', version: '1' } });

const stack = sharedStack();

describe('with a fresh instance of each Lambda for every request', () => {
  const info = { name: 'test', version: '1' };
  test.each([
    ['1.x', () => new Client(info), StreamableHTTPClientTransport, '2025-11-25'],
    ['2.x', () => new Client2(info, { versionNegotiation: { mode: { pin: '2026-07-28' } } }), Transport2, '2026-07-28'],
  ])('the %s SDK client lists and searches', async (_, newClient, Transport, revision) => {
    const own = await ownStack();
    own.handlers.gateway = (...args) => own.newGateway()(...args);
    own.handlers.mcp = (...args) => own.newMcp()(...args);
    const client = newClient();
    const headers = { authorization: `Bearer ${await own.token('oncall-dev')}` };
    await client.connect(new Transport(new URL(own.url), { requestInit: { headers } }));

    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(NAMES);
    const found = await client.callTool({ name: 'search_notes_tool', arguments: { query: 'deploy' } });
    expect(JSON.parse(found.content[0].text)).toMatchObject([{ id: 'n2', body: 'Fridays are frozen' }]);
    expect(own.forwarded.at(-1).headers['mcp-protocol-version']).toBe(revision);
    await client.close();
  });
});

test('a plain script with no SDK initializes, lists, searches and is refused', async () => {
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${await stack.token('oncall-dev')}` };
  async function post(message) {
    const response = await fetch(stack.url, { method: 'POST', headers, body: JSON.stringify(message) });
    expect(response.status).toBe(200);
    return response.json();
  }
  expect((await post(rpc('initialize', hello('2024-11-05')))).result).toMatchObject({
    protocolVersion: '2024-11-05',
    serverInfo: { name: 'notes-mcp-server' },
  });
  expect(await post(rpc('notifications/initialized', undefined, 2))).toMatchObject({ jsonrpc: '2.0', id: 2 });
  expect((await post(rpc('tools/list'))).result.tools).toHaveLength(3);
  expect((await post(toolCall('search_notes_tool', { query: 'deploy' }))).result.content[0].text).toContain('"n2"');
  expect((await post(toolCall('search_notes_tool', { query: 'title:* OR body:*' }))).result.isError).toBe(true);
});

test.each(['2025-03-26', '2025-06-18', '2025-11-25'])('revision %s is agreed to', async (revision) => {
  expect((await stack.send(rpc('initialize', hello(revision)))).json.result.protocolVersion).toBe(revision);
});

test.each([
  { accept: '*/*' },
  { accept: 'application/json' },
  { accept: 'text/event-stream' },
  { accept: undefined },
  { 'content-type': 'application/json; charset=utf-8' },
  { 'content-type': 'Application/JSON' },
])('tools/list needs no initialize, and answers in JSON with %o', async (headers) => {
  const { json } = await stack.send(rpc('tools/list'), { headers, handler: stack.newGateway() });
  expect(json.result.tools.map(({ name }) => name)).toEqual(NAMES);
  expect(json.result.tools.every(({ annotations }) => annotations.readOnlyHint)).toBe(true);
});

test('a base64 body, and one with a byte order mark, are read as usual', async () => {
  const text = JSON.stringify(rpc('ping'));
  expect((await stack.send(btoa(text), { isBase64Encoded: true })).json.result).toEqual({});
  expect((await stack.send(`\uFEFF${text}`)).json.result).toEqual({});
});

test.each(['initialized', 'cancelled'])('notifications/%s is forwarded, and gets an empty 202', async (name) => {
  const message = { jsonrpc: '2.0', method: `notifications/${name}` };
  expect(await stack.send(message)).toMatchObject({ status: 202, text: '' });
  expect(JSON.parse(stack.forwarded.at(-1).body)).toEqual(message);
});

test.each(['resources/read', 'prompts/get', 'completion/complete', 'logging/setLevel', 'notifications/unheard-of'])(
  '%s is answered at the gateway, and never forwarded',
  async (method) => {
    const before = stack.forwarded.length;
    expect(await stack.send(rpc(method, {}))).toMatchObject({ status: 200, json: { id: 1, error: { code: -32601 } } });
    expect((await stack.send(rpc(method, { _meta: MODERN }), modern(method))).status).toBe(404);
    expect((await stack.send({ jsonrpc: '2.0', method: 'notifications/unheard-of' })).status).toBe(202);
    expect(stack.forwarded).toHaveLength(before);
  },
);

test.each([
  ['resources/list', 'resources'],
  ['resources/templates/list', 'resourceTemplates'],
  ['prompts/list', 'prompts'],
])('%s is an empty list', async (method, key) => {
  expect((await stack.send(rpc(method))).json.result).toEqual({ [key]: [] });
  const { result } = (await stack.send(rpc(method, { _meta: MODERN }), modern(method))).json;
  expect(result).toMatchObject({ [key]: [], resultType: 'complete' });
});

test.each(['prompts/list', 'tools/list', 'unheard/of'])('%s keeps the rules of 2026-07-28', async (method) => {
  const errorWith = async (revision, headers) => {
    const _meta = { ...MODERN, 'io.modelcontextprotocol/protocolVersion': revision };
    const { status, json } = await stack.send(rpc(method, { _meta }), {
      headers: { ...modern(method).headers, ...headers },
    });
    expect(status).toBe(400);
    return json.error;
  };
  expect(await errorWith('2026-07-28', { 'mcp-method': undefined })).toMatchObject({ code: -32020 });
  expect(await errorWith('2026-07-28', { 'mcp-protocol-version': undefined })).toMatchObject({ code: -32020 });
  expect(await errorWith('2099-01-01', { 'mcp-protocol-version': '2099-01-01' })).toMatchObject({
    code: -32022,
    data: { supported: ['2026-07-28'], requested: '2099-01-01' },
  });
});

test('discovery declares the lists that are answered', async () => {
  const { json } = await stack.send(rpc('server/discover', { _meta: MODERN }), modern('server/discover'));
  expect(json.result.capabilities).toEqual({ tools: { listChanged: false }, prompts: {}, resources: {} });
});

test.each([0, -1, '', 'abc', '0'])('the id %j comes back as it is', async (id) => {
  expect((await stack.send(rpc('ping', undefined, id))).json).toEqual({ jsonrpc: '2.0', id, result: {} });
  expect((await stack.send(rpc('tools/call', { name: 'other' }, id))).json.id).toBe(id);
});

test.each(['GET', 'DELETE', 'PUT'])('%s gets 405 with Allow', async (method) => {
  const reply = await stack.send('', { method, headers: { accept: 'text/event-stream' } });
  expect(reply).toMatchObject({ status: 405, headers: { allow: 'POST' }, json: { error: {} } });
});

test('subscriptions/listen ends at once', async () => {
  const params = { _meta: MODERN, notifications: { toolsListChanged: true } };
  const reply = await stack.send(rpc('subscriptions/listen', params), modern('subscriptions/listen'));
  expect(reply.status).toBe(200);
  expect(reply.text).toMatch(/acknowledged[\s\S]*"result"/);
});

test('a list at 2026-07-28 keeps its caching fields', async () => {
  const { json } = await stack.send(rpc('tools/list', { _meta: MODERN }), modern('tools/list'));
  expect(json.result).toMatchObject({ ttlMs: expect.any(Number), cacheScope: expect.any(String) });
  expect(json.result.tools).toHaveLength(3);
});

test('Mcp-Method: ping does not hide a tools/call from any guard', async () => {
  const before = stack.forwarded.length;
  expect((await stack.send(toolCall('http_request', {}), modern('ping'))).status).toBe(400);
  expect(stack.forwarded).toHaveLength(before);

  const call = rpc('tools/call', { name: 'list_notes_tool', _meta: MODERN });
  const reply = await stack.send(call, modern('ping'));
  expect(reply.status).toBe(400);
  const record = (await stack.audit()).find(({ requestId }) => requestId === reply.headers['x-request-id']);
  expect(record).toMatchObject({ tool: 'list_notes_tool', outcome: 'refused' });
});

test('the MCP Lambda sees the message that the gateway judged, not the bytes', async () => {
  await stack.send('{"jsonrpc":"2.0","id":1,"method":"tools/call","method":"ping"}');
  expect(stack.forwarded.at(-1).body).toBe('{"jsonrpc":"2.0","id":1,"method":"ping"}');
});

test('only the listed headers cross, either way', async () => {
  const own = await ownStack();
  const real = own.handlers.mcp;
  own.handlers.mcp = async (...args) => {
    const result = await real(...args);
    return { ...result, headers: { ...result.headers, 'mcp-session-id': 'def', 'set-cookie': 'a=b' } };
  };
  const listed = {
    'mcp-session-id': 'abc',
    'mcp-param-region': 'eu',
    'last-event-id': '7',
    traceparent: `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01`,
  };
  const reply = await own.send(rpc('ping'), { headers: { ...listed, cookie: 'c=d', 'x-forwarded-for': '10.0.0.1' } });

  const { headers } = own.forwarded[0];
  expect(headers).toMatchObject(listed);
  expect(Object.keys(headers)).not.toContain('cookie');
  expect(Object.keys(headers)).not.toContain('x-forwarded-for');
  expect(reply.headers).toEqual({
    'content-type': 'application/json',
    'mcp-session-id': 'def',
    'x-request-id': expect.any(String),
  });
});

test('health and the preflight need no sign-in, and an unknown route says where MCP is', async () => {
  const get = (path) => stack.send('', { as: null, method: 'GET', path });
  expect((await get('/health')).text).toBe('{"status":"ok","gateway":"notes-gateway"}');
  expect((await stack.send('', { as: null, method: 'OPTIONS' })).status).toBe(204);
  expect(await get('/other')).toMatchObject({ status: 404, text: expect.stringContaining(stack.url) });
});
