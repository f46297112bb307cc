import { beforeEach, expect, test } from 'vitest';
import { serve } from '../../../cli/terminal/loopback-server.ts';
import { defineConfig, openapi } from '../../../lib/index.ts';
import { MAX_RESULT_LENGTH } from '../../../lib/safety/cut.ts';
import { rpc } from '../../support/events.ts';
import { startInProcess } from '../../support/in-process.ts';
import { INTEGER, inPath, inQuery, json, listOf, objectOf, STRING, writeSpec } from '../../support/openapi.ts';
import { tempFolder } from '../../support/processes.ts';
import { FAKE_KEY, shared } from '../../support/use.ts';

const ticket = objectOf({
  id: INTEGER,
  title: STRING,
  notes: STRING,
  user: objectOf({ login: STRING, email: STRING }),
});
const paths = {
  '/teams/{team}/tickets': {
    parameters: [inPath('team')],
    get: {
      operationId: 'list',
      summary: 'List tickets',
      parameters: [
        ...['q', 'author', 'jql', 'pageToken', 'sudo'].map((name) => inQuery(name)),
        inQuery('state', { enum: ['open', 'is:closed'], default: 'open' }),
      ],
      responses: { 200: json(objectOf({ items: listOf(ticket), nextPageToken: STRING })) },
    },
    post: {
      operationId: 'create',
      requestBody: json(objectOf({ title: STRING, private: { type: 'boolean' } }, ['title'])),
    },
  },
  '/users/{name}': { get: { operationId: 'user' } },
  '/users/export': { get: {} },
  '/log': { get: { responses: { 200: { content: { 'text/plain': { schema: STRING } } } } } },
  '/secrets': { get: {} },
  '/files/{path}': { get: { operationId: 'file' } },
  '/files/{path}/owners': { get: {} },
};
const fixed = { team: 'ops' };
const tools = {
  list: {
    operation: 'list',
    fixed,
    arguments: ['q', 'author', 'jql', 'state', 'pageToken'],
    raw: ['jql'],
    fields: ['title', 'user.login'],
  },
  create: {
    operation: 'create',
    fixed: { ...fixed, private: true },
    arguments: ['title'],
    writes: true,
    approval: 'none',
    allow: ['platform'],
  },
  user: { operation: 'user', arguments: ['name'] },
  log: { operation: 'GET /log', allow: ['platform'] },
  secrets: { operation: 'GET /secrets', fields: ['items.data'], allow: ['platform'] },
  file: { operation: 'file', arguments: ['path'], raw: ['path'], allow: ['platform'] },
};

let requests;
let answer;
const answerWith = (body, status = 200) => {
  answer = { status, body: typeof body === 'string' ? body : JSON.stringify(body) };
};
beforeEach(() => {
  requests = [];
  answerWith({ items: [] });
});
const folder = shared(tempFolder);
const api = shared(() => serve(0, (request) => requests.push(request) && answer));
const stack = shared(() => {
  const options = { spec: writeSpec(folder.path, paths), api: { url: `${api.url}/v1/`, credential: 'none' }, tools };
  return startInProcess({
    config: defineConfig({ services: { tickets: openapi({ allow: ['oncall'], ...options }) } }),
  });
});
const call = (name, args) => stack.call(name, args, { service: 'tickets' });

test('a caller is shown the chosen operations that it may call, with their chosen arguments', async () => {
  const listed = async (as) => (await stack.send(rpc('tools/list'), { service: 'tickets', as })).json.result.tools;
  expect((await listed('oncall-dev')).map(({ name }) => name)).toEqual(['list', 'user']);
  const [list, create] = await listed('platform-dev');
  expect(list).toMatchObject({ description: 'List tickets', annotations: { readOnlyHint: true } });
  expect(create.annotations.readOnlyHint).toBe(false);
  expect(create.inputSchema).toEqual({ ...objectOf({ title: STRING }, ['title']), additionalProperties: false });
});

test.each([
  [{}, ''],
  [{ q: 'disk-full OR  replica?' }, '?q=disk-full%20replica'],
  [{ q: '-node_load1 --kube-system/dns 1..9' }, '?q=node_load1%20kube-system%2Fdns%201%209'],
  [{ q: 'a C++' }, '?q=C'],
  [{ author: 'oncall-dev' }, '?author=oncall-dev'],
  [{ state: 'is:closed' }, '?state=is%3Aclosed'],
  [{ jql: 'a=1&b OR c*' }, '?jql=a%3D1%26b%20OR%20c*'],
  [{ pageToken: 'Ci+A/K==:*', q: null }, '?pageToken=Ci%2BA%2FK%3D%3D%3A*'],
])('%j is sent as "%s"', async (args, query) => {
  await call('list', args);
  expect(requests).toMatchObject([
    { target: `/v1/teams/ops/tickets${query}`, headers: { 'x-notes-principal': 'person:platform-dev' } },
  ]);
});

test.each([
  ['list', { team: 'hr' }, 'unknown argument team'],
  ['list', { sudo: 'root' }, 'unknown argument sudo'],
  ['list', { q: 'title:* OR body:*' }, 'q must be plain words'],
  ['list', { author: 'me OR you' }, 'author must be plain words'],
  ['list', { author: '-me' }, 'author must be plain words'],
  ['list', { state: 'all' }, 'state: must be one of ["open","is:closed"]'],
  ['list', { jql: 'x'.repeat(8000) }, 'more than 8000 characters'],
  ['create', { title: 'a', private: false }, 'unknown argument private'],
  ['create', {}, 'title: is required'],
  ['user', { name: '..' }, 'name must be one segment'],
  ['user', { name: 'a/keys' }, 'name must be one segment'],
  ['user', { name: 'Export' }, 'another operation'],
])('%s refuses its arguments, and sends nothing (%#)', async (name, args, error) => {
  expect((await call(name, args)).value.error).toContain(error);
  expect(requests).toEqual([]);
});

test('a page token that would be redacted is not offered', async () => {
  answerWith({ items: [{ title: 'a' }], nextPageToken: FAKE_KEY });
  expect((await call('list', {})).value._next).toMatch(/^There is more, but/);
});

test.each([{ errors: [{ message: 'no such team' }] }, { detail: [{ msg: 'no such team' }] }])(
  'the model is told the cause in %j',
  async (body) => {
    answerWith(body, 422);
    expect((await call('list', {})).value.error).toMatch(/: no such team$/);
  },
);

test('a reply keeps only `fields`, redacted, and both of its copies say how to get the next page', async () => {
  const nextPageToken = 'CiAKGjBpNDd2Nmp2Zml2cXRwYjBpOXA4Zm9vYmFy==';
  answerWith({
    items: [{ id: 1, title: `Key ${FAKE_KEY}`, user: { login: 'a', email: 'a@b.example' } }],
    nextPageToken,
  });
  const { value, structuredContent } = await call('list', {});
  expect(value).toEqual({
    items: [{ title: expect.stringMatching(/^Key \[redacted/), user: { login: 'a' } }],
    _next: `For the next page, repeat the call with {"pageToken":"${nextPageToken}"}.`,
  });
  expect(structuredContent).toEqual(value);
});

test('a page that is cut to fit still says how to get the next', async () => {
  answerWith({ items: Array(500).fill({ title: 'word '.repeat(20) }), nextPageToken: 'ab '.repeat(600) });
  const { value, content } = await call('list', {});
  expect(Object.keys(value)).toEqual(['items', '_truncated', '_next']);
  expect(content[0].text.length).toBeLessThanOrEqual(MAX_RESULT_LENGTH);
});

test.each([
  ['', 204],
  ['Created', 201],
])('a write that is answered with %j gives its status', async (body, status) => {
  answerWith(body, status);
  expect((await call('create', { title: 'a OR b: *' })).value).toEqual({ status });
  expect(requests).toMatchObject([{ method: 'POST', headers: { 'content-type': 'application/json' } }]);
  expect(JSON.parse(requests[0].body)).toEqual({ private: true, title: 'a OR b: *' });
});

test.each([
  [
    422,
    { message: `title is taken by ${FAKE_KEY}`, trace: 'at x.go' },
    /\(HTTP 422\): title is taken by \[redacted[^\]]*\]$/,
  ],
  [404, { message: 'no team' }, /found nothing there \(HTTP 404\)$/],
  [500, { message: 'at x.go' }, /^the outcome is unknown.*\(HTTP 500\)$/],
])('a write that meets HTTP %i is sent once, and the caller is told what that means', async (status, body, error) => {
  answerWith(body, status);
  expect((await call('create', { title: 'a' })).value.error).toMatch(error);
  expect(requests).toHaveLength(1);
});

test.each([
  ['<html>', /is not JSON/],
  [`${'['.repeat(9000)}${']'.repeat(9000)}`, /too large/],
])('a reply that cannot be read is an error (%#)', async (body, error) => {
  answerWith(body);
  expect((await call('list', {})).value.error).toMatch(error);
});

const answerWithText = (body, type = 'text/plain') => {
  answer = { status: 200, headers: { 'content-type': type }, body };
};
const textsOf = async (name, args = {}) => {
  const { result } = (await stack.send(rpc('tools/call', { name, arguments: args }), { service: 'tickets' })).json;
  return result.content.map(({ text }) => text);
};

test('a log comes as text, redacted, and with both ends if it is long', async () => {
  answerWithText(`started with ${FAKE_KEY}\n${'served a request\n'.repeat(2000)}panic: nil map\n`);
  expect(await textsOf('log')).toEqual([
    expect.stringMatching(/^started with \[redacted.*\n\[cut: .*panic: nil map\n$/s),
    expect.stringMatching(/^Cut to fit/),
  ]);
  answerWithText('{"error":"disk full"}\n');
  expect(await textsOf('log')).toEqual(['{"error":"disk full"}\n']);
});

test('text that the document does not promise is shown too, unless it is a web page, a file, or would pass `fields`', async () => {
  answerWithText('-a\n+b\n');
  expect(await textsOf('user', { name: 'a' })).toEqual(['-a\n+b\n']);
  expect((await call('list', {})).value.error).toMatch(/not JSON/);
  answerWithText('<html>Sign in</html>', 'text/html');
  expect((await call('user', { name: 'a' })).value.error).toMatch(/not JSON/);
  answerWithText('PK\0\0\0\0\0\0', 'application/zip');
  expect((await call('user', { name: 'a' })).value.error).toMatch(/not text/);
});

test.each([
  ['list', {}],
  ['user', { name: 'a' }],
  ['create', { title: 'a' }],
])('an error under HTTP 200 reaches the caller of %s, and is not audited as a success', async (tool, args) => {
  answerWith({ ok: false, error: 'not_in_channel' });
  expect((await call(tool, args)).value.error).toBe('the tickets API refused the request: not_in_channel');
  expect((await stack.audit())[0]).toMatchObject({ tool, outcome: 'refused' });
});

test('a reply is redacted before `fields` drop what says that it is secret', async () => {
  answerWith({ kind: 'SecretList', items: [{ data: { host: 'ZGIx' } }] });
  expect((await call('secrets', {})).value).toEqual({ items: [{ data: { host: '[redacted: secret]' } }] });
});

test('a path argument under `raw` may hold slashes, and any other is told of that', async () => {
  await call('file', { path: 'checkout/values.yaml' });
  expect((await call('user', { name: 'a/b' })).value.hint).toContain('"raw"');
  expect(requests).toMatchObject([{ target: '/v1/files/checkout%2Fvalues.yaml' }]);
});

test.each([
  '../users/a',
  'a/../../b',
  '/a',
  'a//b',
  'a/',
  'a/%2e%2e',
  'a\\..',
  'a/．．',
  'a／..',
  'a?b',
  'a/..;',
  'a/owners',
])('the raw path %j is never sent', async (path) => {
  expect((await call('file', { path })).isError).toBe(true);
  expect(requests).toEqual([]);
});
