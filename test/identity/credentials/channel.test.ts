import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import * as z from 'zod';
import { LOCAL_AWS } from '../../../cli/local/credentials.ts';
import { isSignedFor } from '../../../cli/local/signature.ts';
import { askServers } from '../../../cli/project/lock-remote.ts';
import { serve } from '../../../cli/terminal/loopback-server.ts';
import { LOCAL_STAGE } from '../../../lib/config/plan.ts';
import { hosted, openapi, remote, secret, tool } from '../../../lib/index.ts';
import { toolCall } from '../../support/events.ts';
import { startInProcess } from '../../support/in-process.ts';
import { writeSpec } from '../../support/openapi.ts';
import { tempFolder } from '../../support/processes.ts';
import { remoteOptions, startRemoteServer } from '../../support/remote-server.ts';
import { FAKE_KEY, shared } from '../../support/use.ts';

const secrets = { EXTRA: 'words+for/a=header', CLIENT_SECRET: 'words-for-a-client' };
const requests = [];
const grants = [];
let answer;
let grant;
let issued = 0;
const api = shared(() =>
  serve(0, (request) => {
    if (request.target !== '/token') return requests.push(request) && answer(request);
    grants.push({
      ...Object.fromEntries(new URLSearchParams(`${request.body}`)),
      basic: request.headers.authorization,
    });
    return grant(grants.at(-1));
  }),
);
const goodGrant = () => ({ status: 200, body: { access_token: `machine-token-${++issued}`, expires_in: '3600' } });
const mcp = shared(startRemoteServer);
const folder = shared(tempFolder);

const input = z.object({ q: z.string().optional(), header: z.string().optional() });
const asking = ({ q, header }) => ({ path: ['a b'], query: { q }, headers: header && { 'X-Scope-OrgId': header } });
const tools = [
  tool({ name: 'read', description: 'Reads.', input, run: (args, { api }) => api.get(asking(args)) }),
  tool({
    name: 'write',
    description: 'Writes.',
    writes: true,
    approval: 'none',
    input,
    run: (args, { api }) => api.post({ ...asking(args), body: { é: 1 } }),
  }),
];
const headers = { 'x-scope-orgid': 'ops', 'X-Extra': secret('EXTRA') };
const machine = () => ({
  clientCredentials: {
    tokenUrl: `${api.url}/token`,
    clientId: 'gw',
    secret: secret('CLIENT_SECRET'),
    scopes: ['a', 'b'],
  },
});
const stack = shared(() => {
  grant = goodGrant;
  for (const [name, value] of Object.entries(secrets)) vi.stubEnv(name, value);
  const service = (more) => hosted({ allow: ['platform'], api: { url: api.url, credential: 'none', ...more }, tools });
  const parameters = [{ name: 'X-Scope-OrgId', in: 'header', required: true, schema: { type: 'string' } }];
  const spec = writeSpec(folder.path, { '/a': { get: { operationId: 'read', summary: 'Reads.', parameters } } });
  const services = {
    hosted: service({ headers }),
    openapi: openapi({ ...service({ headers }), spec, tools: { read: { operation: 'read' } } }),
    remote: remote({ ...remoteOptions(mcp), api: { url: mcp.url, credential: machine(), headers } }),
    machine: service({ credential: machine() }),
    signed: service({ credential: { aws: 'aps' }, headers }),
  };
  return startInProcess({ config: { services }, secrets });
});
const call = (service, name = 'read', args = {}) => stack.call(name, args, { service });
beforeEach(() => {
  for (const list of [requests, grants]) list.length = 0;
  mcp.reset();
  [answer, grant] = [() => ({ status: 200, body: {} }), goodGrant];
  Object.assign(stack.handlers, { mcp: stack.newMcp(), gateway: stack.newGateway() });
});

describe('headers', () => {
  const sent = { 'x-scope-orgid': 'ops', 'x-extra': secrets.EXTRA };

  test.each(['hosted', 'openapi'])('reach the API of a %s service, and a secret one never comes back', async (kind) => {
    answer = ({ headers }) => ({ status: 200, body: { seen: `see ${encodeURIComponent(headers['x-extra'])}` } });
    expect((await call(kind)).value.seen).toMatch(/^see \[redacted/);
    expect(requests[0].headers).toMatchObject(sent);
    expect(JSON.stringify([stack.build, stack.logs])).not.toContain(secrets.EXTRA);
  });

  test('reach a remote server, from the gateway and from lock', async () => {
    await stack.send(toolCall('echo', { text: 'hi' }), { service: 'remote' });
    await askServers(stack.build.config, LOCAL_STAGE);
    expect(mcp.received('initialize').length * mcp.received('tools/call').length).toBe(1);
    for (const { headers } of mcp.requests)
      expect(headers).toMatchObject({ ...sent, authorization: expect.stringMatching(/^Bearer machine/) });
  });

  test('cannot be changed by a tool, or by the model', async () => {
    await call('hosted', 'read', { header: 'payroll' });
    expect(requests[0].headers['x-scope-orgid']).toBe('ops');
    expect(Object.keys(stack.build.lock.services.openapi.tools[0].inputSchema.properties)).toEqual([]);
  });

  test.each(['a\r\nx-admin: 1', 'a\0', '東京'])('of a tool are refused if they hold %j', async (header) => {
    expect((await call('machine', 'write', { header })).value.error).toMatch(/^the header "X-Scope-OrgId"/);
    expect(requests).toEqual([]);
    expect((await stack.audit())[0].outcome).toBe('refused');
  });
});

describe('a token for client credentials', () => {
  test('is fetched once for many calls, and again when it is about to expire', async () => {
    await Promise.all([1, 2, 3].map(() => call('machine')));
    expect(grants).toEqual([
      { grant_type: 'client_credentials', client_id: 'gw', client_secret: secrets.CLIENT_SECRET, scope: 'a b' },
    ]);
    expect(requests.map(({ headers }) => headers.authorization)).toEqual(
      Array(3).fill(`Bearer machine-token-${issued}`),
    );
    grant = () => ({ status: 200, body: { access_token: 'short-lived', expires_in: 60 } });
    stack.handlers.mcp = stack.newMcp();
    await call('machine');
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 31_000 });
    onTestFinished(() => vi.useRealTimers());
    await call('machine');
    expect(grants).toHaveLength(3);
  });

  test.each([
    ['read', 2, undefined],
    ['write', 1, true],
  ])('is fetched again after a 401, and a %s is sent %i times', async (name, times, isError) => {
    answer = () => ({ status: requests.length === 1 ? 401 : 200, body: {} });
    expect((await call('machine', name)).isError).toBe(isError);
    expect(requests).toHaveLength(times);
    expect((await call('machine', name)).value).toEqual({});
    expect(requests.at(-1).headers.authorization).not.toBe(requests[0].headers.authorization);
    expect(grants).toHaveLength(2);
  });

  test('comes from a server that takes only Basic', async () => {
    grant = ({ basic }) => (basic ? goodGrant() : { status: 401, body: { error: 'invalid_client' } });
    expect((await call('machine')).value).toEqual({});
  });

  test.each([
    [
      400,
      { error: 'invalid_scope', error_description: secrets.CLIENT_SECRET },
      /refused the client gw \(invalid_scope\)$/,
    ],
    [503, '<html>', /^the token endpoint failed \(HTTP 503\)$/],
    [200, { access_token: 'a\nb' }, /could not be read/],
  ])('that is refused with %i sends nothing, and is asked for again', async (status, body, error) => {
    grant = () => ({ status, body });
    expect((await call('machine', 'write')).value.error).toMatch(error);
    expect(requests).toEqual([]);
    grant = goodGrant;
    expect((await call('machine')).value).toEqual({});
  });
});

test.each(['read', 'write'])("AWS's own signer agrees with the signature of a %s", async (name) => {
  answer = async (request) => ({
    status: 200,
    body: { valid: await isSignedFor('aps', request), echo: `was ${request.headers['x-amz-security-token']}` },
  });
  const { value } = await call('signed', name, { q: 'rate(up{a="b c"}[5m]) + 1' });
  expect(value.valid).toBe(true);
  expect(value.echo).not.toContain(LOCAL_AWS.credentials.sessionToken);
  expect(requests[0].target).not.toContain('+');
});

describe.each(['hosted', 'openapi'])('a reply to a %s tool', (kind) => {
  test.each([
    [400, '"ends before it starts"', 'ends before it starts'],
    [400, 'bad matcher\nat 1:4\n', 'bad matcher at 1:4'],
    [400, { errorMessages: [], errors: { summary: 'is required' } }, 'summary: is required'],
    [422, { detail: [{ loc: ['body', 'team'], msg: 'required', input: { a: 1 } }] }, 'loc: body, team; required'],
    [422, { message: 'Failed', errors: [{ field: 'title', code: 'missing' }] }, 'Failed; field: title; code: missing'],
    [400, '<html><head><title>No certificate was sent</title><style>', 'No certificate was sent'],
  ])('with %i and the body %j gives the reason', async (status, body, reason) => {
    answer = () => ({ status, body });
    expect((await call(kind)).value.error).toBe(`the ${kind} API refused the request (HTTP ${status}): ${reason}`);
  });

  test('has its reason redacted before it is cut', async () => {
    answer = () => ({ status: 400, body: `${'word '.repeat(118)}${FAKE_KEY} ${'more '.repeat(9000)}` });
    const { error } = (await call(kind)).value;
    expect(error.length).toBeLessThan(700);
    expect(error).not.toContain('AKIA');
  });

  test('that redirects is not followed, and only the log names the new address', async () => {
    answer = () => ({ status: 307, headers: { location: '/v2/a?key=1' } });
    expect(JSON.stringify(await call(kind))).toMatch(/^(?!.*v2).*redirect/);
    expect(requests).toHaveLength(1);
    expect(stack.logs.findLast(({ message }) => message === 'tool failed').cause).toBe(`Moved: ${api.url}/v2/a`);
  });
});

test('lock names the address that a remote server redirects to', async () => {
  mcp.state.instead = (_, response) => response.writeHead(307, { location: '/mcp/' }).end();
  await expect(askServers(stack.build.config, LOCAL_STAGE)).rejects.toMatchObject({
    sentence: expect.stringContaining(`It leads to ${mcp.url}/:`),
  });
});
