import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Failure } from '../../../lib/core/failure.ts';
import { ExactNumber, mapLeaves } from '../../../lib/core/json.ts';
import { readMessage } from '../../../lib/core/rpc/message.ts';
import { rpc } from '../../support/events.ts';
import { SEEDED, sharedStack } from '../../support/use.ts';

const stack = sharedStack({ settings: { NOTES_RATE_LIMIT: '10000', NOTES_ALLOWED_ORIGINS: 'https://app.example' } });
const nested = (depth) =>
  `{"jsonrpc":"2.0","id":1,"method":"ping","params":{"a":${'['.repeat(depth)}${']'.repeat(depth)}}}`;

test.each([
  ['a batch', [rpc('ping')], /batches/],
  ['an empty array', '[]', /batches/],
  ['null', 'null', /not a JSON object/],
  ['a number', '42', /not a JSON object/],
  ['nothing', '', /not valid JSON/],
  ['cut-off JSON', '{"jsonrpc":"2.0","id":1,"meth', /not valid JSON/],
  ['30,000 brackets', '['.repeat(30_000), /not valid JSON/],
  ['deep nesting', nested(30_000), /nests deeper/],
  ['another version', { ...rpc('ping'), jsonrpc: '1.0' }, /"jsonrpc"/],
  ['a method that is a list', rpc(['tools/call']), /"method"/],
  ['a null id', rpc('ping', undefined, null), /"id"/],
  ['an id that would lose digits', '{"jsonrpc":"2.0","id":12345678901234567890,"method":"ping"}', /"id"/],
  ['params that are a list', rpc('ping', []), /"params"/],
  ['a tool call with no id', { jsonrpc: '2.0', method: 'tools/call', params: { name: 'list_notes_tool' } }, /"id"/],
  ['a response', { jsonrpc: '2.0', id: 1, result: {} }, /"method"/],
  ['a tool call with no name', rpc('tools/call'), /"params.name"/],
  ['arguments that are text', rpc('tools/call', { name: 'list_notes_tool', arguments: '{}' }), /"params.arguments"/],
])('%s gets 400 naming the cause, and is not forwarded', async (_, body, cause) => {
  const before = stack.forwarded.length;
  const { status, json } = await stack.send(body);
  expect(status).toBe(400);
  expect(json).toMatchObject({
    jsonrpc: '2.0',
    error: { code: expect.any(Number), message: expect.stringMatching(cause) },
  });
  expect(stack.forwarded).toHaveLength(before);
});

test('bytes that are not UTF-8 get 400, also inside a string', async () => {
  const body = Buffer.from(JSON.stringify(rpc('ping', { a: 'é' })), 'latin1').toString('base64');
  expect(await stack.send(body, { isBase64Encoded: true })).toMatchObject({
    status: 400,
    text: expect.stringMatching(/UTF-8/),
  });
});

test('a body of 64 KB passes, and one more byte gets 413', async () => {
  const padded = (bytes) => JSON.stringify(rpc('ping')).padEnd(bytes);
  expect((await stack.send(padded(65_536))).status).toBe(200);
  expect(await stack.send(padded(65_537))).toMatchObject({ status: 413, json: { error: {} } });
  expect((await stack.send(rpc('ping', { a: 'é'.repeat(40_000) }))).status).toBe(413);
});

test.each([
  [{ 'content-type': 'text/plain' }, 415],
  [{ 'content-type': undefined }, 415],
  [{ 'mcp-session-id': 'a\r\nx-notes-token: b' }, 400],
  [{ 'mcp-protocol-version': '1999-01-01' }, 400],
  [{ origin: 'https://evil.example' }, 403],
  [{ origin: 'https://app.example.evil.example' }, 403],
  [{ origin: 'null' }, 403],
  [{ host: 'evil.example' }, 403],
  [{ host: undefined }, 403],
])('the header %o gets %i with a JSON-RPC error', async (headers, status) => {
  expect(await stack.send(rpc('ping'), { headers })).toMatchObject({ status, json: { jsonrpc: '2.0', error: {} } });
});

test("an allowed Origin passes, and so does this machine's other name", async () => {
  const host = `localhost:${new URL(stack.url).port}`;
  expect((await stack.send(rpc('ping'), { headers: { origin: 'https://app.example' } })).status).toBe(200);
  expect((await stack.send(rpc('ping'), { headers: { host, origin: `http://${host}` } })).status).toBe(200);
});

test.each([
  ['initialize', undefined],
  ['initialize', { protocolVersion: 5 }],
  ['tools/list', { cursor: 5 }],
  ['tools/call', { name: 'list_notes_tool', _meta: 5 }],
  ['resources/read', { uri: 'file:///etc/passwd' }],
  ['constructor', {}],
])("%s with %j is the caller's fault, not the server's", async (method, params) => {
  const { status, json } = await stack.send(rpc(method, params));
  expect(status).toBeLessThan(500);
  expect([-32600, -32601, -32602, -32700]).toContain(json.error.code);
});

const anyMessage = fc.record(
  {
    jsonrpc: fc.constant('2.0'),
    id: fc.oneof(fc.integer(), fc.string(), fc.jsonValue({ maxDepth: 1 })),
    method: fc.oneof(
      fc.constantFrom('initialize', 'tools/list', 'tools/call', 'server/discover', 'notifications/cancelled'),
      fc.string(),
    ),
    params: fc.dictionary(
      fc.constantFrom('name', 'arguments', '_meta', 'cursor', 'task', '__proto__'),
      fc.oneof(fc.constant('search_notes_tool'), fc.jsonValue({ maxDepth: 2 })),
    ),
  },
  { requiredKeys: ['jsonrpc', 'method'] },
);

test('whatever message comes in, the answer is JSON-RPC and never a 5xx', async () => {
  const property = fc.asyncProperty(anyMessage, async (message) => {
    const { status, json, text } = await stack.send(message);
    expect(status).toBeLessThan(500);
    expect(status === 202 || json.jsonrpc === '2.0').toBe(true);
    expect(text).not.toMatch(/\bat .*\.[tj]s:\d/);
  });
  await fc.assert(property, SEEDED);
});

test('whatever bytes come in, the parser gives the message that they spell or a refusal', () => {
  const spliced = fc.tuple(anyMessage, fc.nat(80), fc.uint8Array({ maxLength: 2 })).map(([message, at, bytes]) => {
    const whole = Buffer.from(JSON.stringify(message));
    return Buffer.concat([whole.subarray(0, at), bytes, whole.subarray(at)]);
  });
  const property = fc.property(fc.oneof(spliced, fc.uint8Array().map(Buffer.from)), (body) => {
    let message;
    try {
      message = readMessage({ method: 'POST', headers: { 'content-type': 'application/json' }, body }, 65_536);
    } catch (error) {
      return error instanceof Failure && error.kind.status === 400;
    }
    expect(mapLeaves(message, (leaf) => (leaf instanceof ExactNumber ? Number(leaf) : leaf))).toEqual(
      JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(body)),
    );
    return typeof message.method === 'string';
  });
  fc.assert(property, { ...SEEDED, numRuns: 2000 });
});
