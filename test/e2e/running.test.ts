import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect, test, vi } from 'vitest';
import { rpc, toolCall } from '../support/events.ts';
import { jsonLines, post, startStack } from '../support/processes.ts';
import { shared } from '../support/use.ts';

const stack = shared(async () => {
  const started = await startStack({ flags: ['--json'], env: { NOTES_ALLOWED_ORIGINS: 'https://app.example' } });
  return { ...started, bearer: await started.token('oncall-dev') };
});

/** On `node:http`, which lets a test send any header and any bytes. */
function raw({ method = 'POST', headers, body }) {
  const all = { 'content-type': 'application/json', authorization: `Bearer ${stack.bearer}`, ...headers };
  return new Promise((resolve, reject) => {
    const sent = request(stack.url, { method, headers: all }, async (response) =>
      resolve({ status: response.statusCode, headers: response.headers, text: await text(response) }),
    );
    sent.on('error', reject).end(body);
  });
}

test('the 2.x client works at 2026-07-28', async () => {
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  const requestInit = { headers: { authorization: `Bearer ${stack.bearer}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(stack.url), { requestInit }));
  const { structuredContent } = await client.callTool({ name: 'get_note_tool', arguments: { note_id: 'n1' } });
  expect(structuredContent.note.body).toBe('Pager is in #ops');
  await client.close();
});

const PING = JSON.stringify(rpc('ping'));

test('pasted text with a byte that is not UTF-8 is searched', async () => {
  const call = rpc('tools/call', { name: 'search_notes_tool', arguments: { pasted: 'café pager' } });
  const reply = await raw({ body: Buffer.from(JSON.stringify(call), 'latin1') });
  expect([reply.status, reply.text]).toEqual([200, expect.stringContaining('Pager is in #ops')]);
});

test.each([
  ['cut-off JSON', { body: PING.slice(0, -3) }, 400],
  ['no body', {}, 400],
  ['a body of 1 MB', { body: PING.padEnd(1_000_000) }, 413],
  ['a foreign Origin', { body: PING, headers: { origin: 'https://evil.example' } }, 403],
  ['a foreign Host', { body: PING, headers: { host: 'evil.example' } }, 403],
  ['a bearer that is no JWT', { body: PING, headers: { authorization: 'Bearer a.b.c' } }, 401],
  ['a form', { body: 'a=b', headers: { 'content-type': 'application/x-www-form-urlencoded' } }, 415],
  ['an event stream', { method: 'GET', headers: { accept: 'text/event-stream' } }, 405],
])('%s gets its JSON-RPC error through serverless-offline too', async (_, sent, status) => {
  const reply = await raw(sent);
  expect(reply.status).toBe(status);
  expect(JSON.parse(reply.text)).toMatchObject({ jsonrpc: '2.0', error: { message: expect.any(String) } });
});

test('a notification gets an empty body, and a broken cookie does no harm', async () => {
  const body = JSON.stringify({ jsonrpc: '2.0', method: 'notifications/initialized' });
  expect(await raw({ body, headers: { cookie: 'a="b;; c' } })).toMatchObject({ status: 202, text: '' });
});

test('a preflight is allowed from an allowed origin, and from no other', async () => {
  const asked = 'authorization,mcp-protocol-version,mcp-method,mcp-name';
  const preflight = (origin) =>
    fetch(stack.url, {
      method: 'OPTIONS',
      headers: { origin, 'access-control-request-method': 'POST', 'access-control-request-headers': asked },
    });
  const allowed = await preflight('https://app.example');
  expect(allowed.status).toBe(204);
  expect(allowed.headers.get('access-control-allow-origin')).toBe('https://app.example');
  expect(allowed.headers.get('access-control-allow-headers').split(',')).toEqual(
    expect.arrayContaining(asked.split(',')),
  );
  expect((await preflight('https://evil.example')).headers.get('access-control-allow-origin')).toBeNull();
});

test("one request id is in the response, both Lambdas' logs and the audit record", async () => {
  const { headers } = await post(stack.url, toolCall('list_notes_tool', {}), stack.bearer);
  const id = headers.get('x-request-id');
  const services = () => jsonLines(stack.output.stdout).flatMap((line) => (line.requestId === id ? line.service : []));
  await vi.waitFor(() => expect(new Set(services())).toEqual(new Set(['notes-gateway', 'notes-mcp-server'])), 20_000);
  expect((await stack.cli('audit', '--json')).stdout).toContain(id);
  expect(stack.output.stdout + stack.output.stderr).not.toContain(stack.bearer);
});
