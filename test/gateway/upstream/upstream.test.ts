import { AwsV4Signer } from 'aws4fetch';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { LOCAL_AWS } from '../../../cli/local/credentials.ts';
import { httpEvent, lambdaContext, rpc, toolCall } from '../../support/events.ts';
import { holdTimeouts, ids, sharedStack } from '../../support/use.ts';

const stack = sharedStack();
const search = toolCall('search_notes_tool', { query: 'deploy' });
const answers =
  (statusCode, body, headers = {}) =>
  async () => ({
    statusCode,
    headers: { 'content-type': 'application/json', ...headers },
    body: typeof body === 'string' ? body : JSON.stringify(body),
  });

describe('a faulty MCP Lambda', () => {
  afterEach(async () => {
    stack.handlers.mcp = stack.newMcp();
    expect(ids(await stack.call('search_notes_tool', { query: 'deploy' }))).toEqual(['n2']);
  });

  test.each([
    ['crashes', () => Promise.reject(new Error('inner detail'))],
    ['returns no response', async () => ({ errorMessage: 'inner detail' })],
    ['sends HTML', answers(200, '<h1>inner detail</h1>', { 'content-type': 'text/html' })],
    ['sends nothing', answers(200, '')],
    ['gives 500', answers(500, { jsonrpc: '2.0', id: 1, error: { code: 1, message: 'inner detail' } })],
    ["gives Lambda's own 403", answers(403, { Message: 'inner detail' })],
    ['redirects', answers(307, '', { location: '/inner' })],
    ['answers another request', answers(200, { jsonrpc: '2.0', id: 2, result: { inner: 1 } })],
    ['sends a batch', answers(200, [{ jsonrpc: '2.0', id: 1, result: { inner: 1 } }])],
    ['sends too much', answers(200, { jsonrpc: '2.0', id: 1, result: { inner: 'x'.repeat(3_000_000) } })],
  ])('that %s gives 502, and is called once', async (_, handler) => {
    stack.handlers.mcp = handler;
    const before = stack.forwarded.length;
    const reply = await stack.send(search);
    expect(reply).toMatchObject({
      status: 502,
      json: { id: 1, error: { message: expect.stringContaining('MCP server') } },
    });
    expect(reply.text).not.toMatch(/inner|127\.0\.0\.1/);
    expect(stack.forwarded).toHaveLength(before + 1);
    expect((await stack.audit())[0]).toMatchObject({ outcome: 'error', requestId: reply.headers['x-request-id'] });
  });

  test("whose URL refuses the gateway's role names the missing permission", async () => {
    stack.handlers.mcp = answers(403, { Message: 'Forbidden' });
    expect((await stack.send(search)).json.error.message).toMatch(/not help.*lambda:InvokeFunctionUrl/);
  });

  test('that is throttled gives 503, and says when to retry', async () => {
    stack.handlers.mcp = answers(429, { Message: 'Rate Exceeded.' });
    expect(await stack.send(search)).toMatchObject({ status: 503, headers: { 'retry-after': '5' } });
  });

  test('that is down gives 502', async () => {
    await stack.parts.functionUrl.stop();
    expect(await stack.send(search)).toMatchObject({
      status: 502,
      text: expect.stringContaining('could not be reached'),
    });
    await stack.parts.functionUrl.resume();
  });

  test("that hangs gives 504 inside the gateway's own time", async () => {
    holdTimeouts();
    stack.handlers.mcp = () => new Promise(() => vi.advanceTimersByTime(27_000));
    expect(await stack.send(search, { remainingMs: 30_000 })).toMatchObject({
      status: 504,
      json: { id: 1, error: {} },
    });
  });
});

describe('the private URL', () => {
  const body = JSON.stringify(rpc('ping'));

  async function call(path, { sent = body, ...signing } = {}) {
    const url = `${stack.parts.functionUrl.url}${path}`;
    const request = { url, method: 'POST', body, service: 'lambda', region: LOCAL_AWS.region };
    const { headers } = await new AwsV4Signer({ ...LOCAL_AWS.credentials, ...request, ...signing }).sign();
    return fetch(url, { method: 'POST', headers, body: sent });
  }

  test('answers a signed call', async () => {
    expect(await (await call('/health')).json()).toEqual({ status: 'ok', server: 'notes-mcp-server' });
  });

  test('refuses an unsigned call, even with a good token', async () => {
    const headers = { 'content-type': 'application/json', 'x-notes-token': await stack.token('oncall-dev') };
    expect((await fetch(`${stack.parts.functionUrl.url}/mcp`, { method: 'POST', headers, body })).status).toBe(403);
  });

  test.each([
    { secretAccessKey: 'wrong' },
    { accessKeyId: 'OTHER' },
    { sessionToken: undefined },
    { service: 'execute-api' },
    { datetime: '20200101T000000Z' },
    { sent: JSON.stringify(rpc('tools/list')) },
  ])('refuses a call signed with %o', async (change) => {
    expect((await call('/health', change)).status).toBe(403);
  });

  test('a direct invoke with a made-up requestContext and no token is refused', async () => {
    const authorizer = { iam: { userArn: 'arn:aws:iam::1:role/gateway' }, jwt: { claims: { sub: 'platform-dev' } } };
    const requestContext = { http: { method: 'POST' }, authorizer };
    const event = httpEvent({
      path: '/mcp',
      headers: { 'content-type': 'application/json' },
      body: search,
      requestContext,
    });
    expect((await stack.handlers.mcp(event, lambdaContext())).statusCode).toBe(401);
  });
});
