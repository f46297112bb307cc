import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { askServers } from '../../../../cli/project/lock-remote.ts';
import { listen } from '../../../../cli/terminal/loopback-server.ts';
import { LOCAL_STAGE } from '../../../../lib/config/plan.ts';
import { remote, secret } from '../../../../lib/index.ts';
import { remoteListing } from '../../../../lib/services/remote/listing.ts';
import { rpc, toolCall } from '../../../support/events.ts';
import { startInProcess } from '../../../support/in-process.ts';
import { holdTimeouts, shared } from '../../../support/use.ts';

// A server written by hand, with no SDK. Each test gives it one bad habit.

const KEY = 'made+up/key=for&tests';
const TOOL = {
  name: 'look',
  description: 'Looks.',
  inputSchema: { type: 'object' },
  annotations: { readOnlyHint: true },
};
const DONE = { content: [{ type: 'text', text: 'done' }] };
const RESULTS = { initialize: { protocolVersion: '2025-03-26' }, 'tools/list': { tools: [TOOL] }, 'tools/call': DONE };
const MODERN = {
  _meta: { 'io.modelcontextprotocol/protocolVersion': '2026-07-28', 'io.modelcontextprotocol/clientCapabilities': {} },
};
const modern = (method) => ({ 'mcp-protocol-version': '2026-07-28', 'mcp-method': method, 'mcp-name': 'look' });
const habits = new Map();
const heard = [];

const server = shared(() => {
  const http = createServer(async (request, response) => {
    const message = JSON.parse((await text(request)) || '{}');
    heard.push(message);
    const { id, method } = message;
    if (habits.get(method)?.(response, message)) return;
    const answer = RESULTS[method] ? { id, result: RESULTS[method] } : { error: { code: -32601, message: 'Unknown' } };
    response.writeHead(200, { 'mcp-session-id': 'theirs' }).end(JSON.stringify(answer));
  });
  return listen(http, 0);
});
const configOf = ({ url }) => {
  const api = { url, credential: { header: 'x-key', value: secret('SLOPPY_KEY') } };
  return { services: { db: remote({ allow: ['platform'], api, tools: { look: { writes: false } } }) } };
};
const stack = shared(() => {
  process.env.SLOPPY_KEY = KEY;
  return startInProcess({ config: configOf(server), secrets: { SLOPPY_KEY: KEY } });
});
beforeEach(() => {
  habits.clear();
  heard.length = 0;
});

const send = (message, headers) => stack.send(message, { service: 'db', headers });
const look = (headers) => send(toolCall('look', {}), headers);
const events = (...messages) => messages.map((message) => `data: ${JSON.stringify(message)}\n\n`).join('');
const stream = (response, type, ...messages) =>
  response.setHeader('content-type', type).write(events(...messages)) || true;

test.each([
  ['is a stream labelled as JSON', (response, { id }) => stream(response, 'application/json', { id, result: DONE })],
  [
    'is JSON labelled as a stream',
    (response, { id }) =>
      response.setHeader('content-type', 'text/event-stream').end(JSON.stringify({ id, result: DONE })),
  ],
  ['has the status 202', (response, { id }) => response.writeHead(202).end(JSON.stringify({ id, result: DONE }))],
  [
    'follows a heartbeat and an answer to something else',
    (response, { id }) =>
      stream(response, 'text/event-stream', { type: 'ping' }, { id: 'other', result: {} }, { id, result: DONE }),
  ],
])('a result is read that %s', async (_, habit) => {
  habits.set('tools/call', habit);
  expect((await look()).json.result).toEqual(DONE);
});

test('a result is read in the charset that it names', async () => {
  const result = { content: [{ type: 'text', text: 'Zürich' }] };
  habits.set('tools/call', (response, { id }) =>
    response
      .setHeader('content-type', 'application/json; charset=ISO-8859-1')
      .end(JSON.stringify({ id, result }), 'latin1'),
  );
  expect((await look()).json.result).toEqual(result);
});

test('a caller to whom the server does not list a tool is told so', async () => {
  habits.set('tools/list', (response, { id }) => response.end(JSON.stringify({ id, result: { tools: [] } })));
  expect((await look({ 'mcp-protocol-version': '2024-11-05' })).text).toContain('does not list it to you');
});

test('an error with no id is read from a stream that stays open', async () => {
  habits.set('tools/call', (response) => stream(response, 'text/event-stream', { error: { code: 7, message: 'No' } }));
  expect((await look()).json).toMatchObject({ id: 1, error: { code: 7, message: 'No' } });
});

test.each(['No', { message: 'No' }])('the error %j is passed on', async (error) => {
  habits.set('tools/call', (response, { id }) => response.end(JSON.stringify({ id, error })));
  expect((await look()).json.error).toEqual({ code: -32603, message: 'No' });
});

test.each([
  [{}, {}],
  [{ type: 'object', properties: null, required: null }, {}],
  [{ oneOf: [{ properties: { a: { type: 'string', required: true } } }] }, { properties: { a: { type: 'string' } } }],
])('the schema %j is served as clients accept it', (inputSchema, served) => {
  const { listing } = remoteListing(
    { tools: { look: { writes: false } } },
    [{ ...TOOL, description: null, inputSchema }],
    280,
  );
  expect(listing.tools.map((tool) => tool.inputSchema)).toEqual([{ type: 'object', properties: {}, ...served }]);
});

test('two calls outside a session never reach the server with one id', async () => {
  await Promise.all([look(), look()]);
  expect(new Set(heard.filter(({ method }) => method === 'tools/call').map(({ id }) => id)).size).toBe(2);
});

test.each(['Invalid session ID', '{"error":"Session expired"}', ''])(
  'a 400 with the body %j ends the session',
  async (body) => {
    const { headers } = await send(rpc('initialize'));
    habits.set('tools/list', (response) => response.writeHead(400).end(body));
    expect((await look({ 'mcp-session-id': headers['mcp-session-id'] })).status).toBe(404);
  },
);

test.each([
  ['refuses a notification', 'notifications/initialized', (response) => response.writeHead(400).end()],
  [
    'never ends its reply to a notification',
    'notifications/initialized',
    (response) => stream(response, 'text/event-stream') && setImmediate(vi.advanceTimersToNextTimer),
  ],
  [
    'refuses a later revision than its own',
    'initialize',
    (response, { params }) =>
      params.protocolVersion > '2025-03-26' &&
      response.end(JSON.stringify({ error: { code: -32602, message: 'No', data: { supported: ['2025-03-26'] } } })),
  ],
])('lock reads a server that %s', async (_, method, habit) => {
  holdTimeouts();
  habits.set(method, habit);
  expect(await askServers(configOf(server), LOCAL_STAGE)).toEqual({ db: [TOOL] });
});

test.each([
  ['an error with no id', () => false],
  ['an empty result', (response, { id }) => response.end(JSON.stringify({ id, result: {} }))],
  ['a crash', (response) => response.writeHead(500).end('Traceback')],
])('a new client falls back, and can ping, when server/discover gives %s', async (_, habit) => {
  habits.set('server/discover', habit);
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: 'auto' } });
  const requestInit = { headers: { authorization: `Bearer ${await stack.token('platform-dev')}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL('/db/mcp', stack.url), { requestInit }));
  onTestFinished(() => client.close());
  expect(await client.ping()).toEqual({});
  expect(await client.callTool({ name: 'look' })).toEqual(DONE);
});

test('an empty cursor ends a list before 2026-07-28, and leads to the next page from then on', async () => {
  habits.set('tools/list', (response, { id, params }) =>
    response.end(
      JSON.stringify({ id, result: params.cursor === '' ? { tools: [TOOL] } : { tools: [], nextCursor: '' } }),
    ),
  );
  expect((await send(rpc('tools/list'))).json.result.tools).toEqual([]);
  expect((await send(rpc('tools/list', MODERN), modern('tools/list'))).json.result.tools).toHaveLength(1);
});

test('a new client that begins with another request gets the 400 on which it falls back', async () => {
  habits.set('tools/list', (response) => response.writeHead(400).end('Unsupported protocol version'));
  expect(await send(rpc('tools/list', MODERN), modern('tools/list'))).toMatchObject({
    status: 400,
    text: expect.stringContaining('Send initialize'),
  });
});

test.each([
  { 'mcp-method': 'tools/list' },
  { 'mcp-method': undefined },
  { 'mcp-name': 'other' },
  { 'mcp-name': undefined },
])('a call under the header %j is refused', async (headers) => {
  expect(
    await send(rpc('tools/call', { name: 'look', ...MODERN }), { ...modern('tools/call'), ...headers }),
  ).toMatchObject({
    status: 400,
    json: { error: { code: -32020 } },
  });
  expect(heard).toEqual([]);
});

test.each([
  KEY,
  encodeURIComponent(KEY),
  'made\\u002Bup\\/key\\u003dfor\\u0026tests',
  'made\\\\u002Bup\\\\\\/key=for&tests',
])('a key that is echoed as %s is hidden', async (spelling) => {
  habits.set('tools/call', (response, { id }) =>
    response.end(`{"id":"${id}","result":{"content":[{"type":"text","text":"I got ${spelling}"}]}}`),
  );
  expect((await look()).json.result.content[0].text).toBe('I got [redacted: secret]');
});
