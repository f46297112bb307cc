import fc from 'fast-check';
import { beforeEach, describe, expect, test } from 'vitest';
import * as z from 'zod';
import { serve } from '../../../cli/terminal/loopback-server.ts';
import { parseJsonExactly } from '../../../lib/core/json.ts';
import { hosted, openapi, remote, tool, words } from '../../../lib/index.ts';
import { startInProcess } from '../../support/in-process.ts';
import { inQuery, json, listOf, objectOf, STRING, writeSpec } from '../../support/openapi.ts';
import { tempFolder } from '../../support/processes.ts';
import { SEEDED, shared } from '../../support/use.ts';

// One write, as each kind of service offers it. The same server is behind all three, and keeps the bytes that it got.

const ID = '1234567890123456789';
const INT64 = { type: 'integer', format: 'int64' };
const fields = { id: INT64, note: STRING, count: { type: 'integer', minimum: 1 }, ids: listOf(INT64) };
const REMOTE_TOOLS = [
  { name: 'save', description: 'Saves.', inputSchema: { ...objectOf(fields, ['id']), additionalProperties: false } },
  { name: 'open', description: 'Takes any key.', inputSchema: { type: 'object' } },
  {
    name: 'picky',
    description: 'Has bounds that no portable schema shows.',
    inputSchema: {
      ...objectOf({
        step: { type: 'integer', multipleOf: 5 },
        env: { type: 'string', not: { const: 'prod' } },
        key: { type: 'string', format: 'uuid' },
        size: { allOf: [{ maximum: 5 }, { maximum: 9 }] },
        'uids[]': { type: 'array', contains: STRING },
        one: { items: STRING },
      }),
      dependentRequired: { env: ['step'] },
    },
  },
];
const paths = {
  '/save': { post: { operationId: 'save', requestBody: json(objectOf(fields, ['id'])) } },
  '/find': { get: { operationId: 'find', parameters: [inQuery('q'), inQuery('author'), inQuery('id', INT64)] } },
};
const anyInteger = z.union([z.int(), z.bigint()]);
const post = (body, { api }) => api.post({ path: ['save'], body });
const hostedTool = (name, input, more) =>
  tool({ name, description: 'Saves.', writes: true, approval: 'none', input: z.object(input), run: post, ...more });

const clock = { time: Date.now() };
const got = [];
const folder = shared(tempFolder);
const server = shared(() =>
  serve(0, ({ target, body }) => {
    const message = target === '/mcp' ? parseJsonExactly(String(body)) : { method: 'tools/call' };
    if (message?.method === 'tools/call') got.push({ target, text: String(body) });
    const results = { initialize: { protocolVersion: '2025-06-18' }, 'tools/list': { tools: REMOTE_TOOLS } };
    return { status: 200, body: { id: message?.id, result: results[message?.method] ?? { content: [] } } };
  }),
);
const stack = shared(() => {
  const common = { allow: ['platform'], api: { url: server.url, credential: 'none' } };
  const save = { operation: 'save', arguments: Object.keys(fields), writes: true, approval: 'none' };
  const rarely = { writes: true, approval: 'none', rate: 1 };
  const services = {
    hosted: hosted({
      ...common,
      tools: [
        hostedTool('save', {
          id: anyInteger,
          note: z.string().optional(),
          count: z.int().min(1).default(1),
          ids: z.array(anyInteger).optional(),
        }),
        hostedTool('float', { id: z.number() }),
        hostedTool('rare', { id: z.int().refine((id) => id !== 13, 'is unlucky') }, rarely),
        hostedTool('loose', { n: z.coerce.number(), code: z.string().regex(/^[a-z]+$/i), q: words() }),
        hostedTool('dated', { day: z.string().meta({ format: 'date-time' }) }),
        hostedTool('close', { id: z.bigint() }, { run: ({ id }, { api }) => api.post({ path: ['things', id] }) }),
      ],
    }),
    openapi: openapi({
      ...common,
      spec: writeSpec(folder.path, paths),
      tools: {
        save,
        rare: { ...save, ...rarely },
        find: { operation: 'find', arguments: ['q', 'author', 'id'], rate: 1 },
      },
    }),
    remote: remote({
      ...common,
      api: { url: `${server.url}/mcp`, credential: 'none' },
      tools: { save: { writes: true, approval: 'none' }, open: rarely, picky: { writes: true, approval: 'none' } },
    }),
  };
  return startInProcess({ config: { services }, now: () => clock.time, settings: { NOTES_RATE_LIMIT: '1000' } });
});
beforeEach(() => {
  clock.time += 60_000;
});

/** Calls with arguments that are given as JSON text, since an object could not hold their digits. */
async function call(service, name, args) {
  got.length = 0;
  clock.time += 1;
  const message = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"${name}","arguments":${args}}}`;
  const { status, json } = await stack.send(message, { service });
  const [record] = await stack.audit({ principal: 'person:platform-dev', since: new Date(clock.time) });
  const body = got[0]?.text && parseJsonExactly(got[0].text);
  const received = service === 'remote' ? body?.params.arguments : body;
  return { status, error: json.result?.isError && JSON.parse(json.result.content[0].text).error, record, received };
}

describe.each(['hosted', 'openapi', 'remote'])('a write of the kind %s', (service) => {
  test('is audited with the arguments that the upstream got, or else is refused', async () => {
    const integer = fc.oneof(fc.integer(), fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n })).map(String);
    const text = fc.oneof(fc.constantFrom('null', '', ID), fc.stringMatching(/^[a-zé ]{1,12}$/)).map(JSON.stringify);
    const odd = fc.constantFrom('null', '"null"', '"7"', `"${ID}"`, '1.5', 'true', '[]', '{"a":1}');
    const mostly = (usual) => fc.oneof({ arbitrary: usual, weight: 5 }, { arbitrary: odd, weight: 1 });
    const sent = fc.record(
      {
        id: mostly(integer),
        note: mostly(text),
        count: mostly(fc.nat(9).map(String)),
        ids: fc.array(mostly(integer), { maxLength: 2 }).map((ids) => `[${ids}]`),
        toolCallId: text,
        action: odd,
      },
      { requiredKeys: ['id'] },
    );
    const outcomes = { ok: 0, refused: 0 };
    const property = fc.asyncProperty(sent, async (values) => {
      const members = Object.entries(values).map(([name, value]) => `"${name}":${value}`);
      const { record, received } = await call(service, 'save', `{${members}}`);
      outcomes[record.outcome]++;
      if (record.outcome !== 'ok') return expect([record.outcome, got]).toEqual(['refused', []]) && undefined;
      expect(record.arguments).toEqual(received);
      expect(got[0].text).toContain(`"id":${values.id.replaceAll('"', '')}`);
    });
    await fc.assert(property, { ...SEEDED, numRuns: 40 });
    expect(Math.min(outcomes.ok, outcomes.refused)).toBeGreaterThan(4);
  });

  test('keeps the digits of a long id, and the optional text "null"', async () => {
    const { record } = await call(service, 'save', `{"id":${ID},"note":"null","count":"null","ids":[${ID}]}`);
    expect(got[0].text).toMatch(new RegExp(`"id":${ID},"note":"null",("count":1,)?"ids":\\[${ID}]`));
    expect(record).toMatchObject({ outcome: 'ok', arguments: { id: ID, note: 'null', ids: [ID] } });
  });
});

test.each(['openapi', 'remote'])(
  'a long id that a reply gave as a string is sent as a number to %s',
  async (service) => {
    await call(service, 'save', `{"id":"${ID}","ids":["${ID}"],"note":"${ID}"}`);
    expect(got[0].text).toContain(`"id":${ID}`);
    expect(got[0].text).toContain(`"ids":[${ID}]`);
    expect(got[0].text).toContain(`"note":"${ID}"`);
  },
);

test('a long id keeps its digits in a query, and a search is audited as the words that were sent', async () => {
  const { record } = await call('openapi', 'find', `{"q":"C++ build, OR disk?","id":${ID}}`);
  expect(got[0].target).toBe(`/find?q=C%20build%20disk&id=${ID}`);
  expect(record.arguments).toEqual({ q: 'C build disk', id: ID });
});

test('a hosted tool that would round a long id refuses it', async () => {
  expect((await call('hosted', 'float', `{"id":${ID}}`)).error).toMatch(/^id: /);
  expect(got).toEqual([]);
});

test('a schema that allows any key is sent the keys that clients also add', async () => {
  const { record, received } = await call('remote', 'open', '{"action":"close","_rev":"3-a"}');
  expect([received, record.arguments]).toEqual(Array(2).fill({ action: 'close', _rev: '3-a' }));
});

test('a hosted tool takes all that its own schema takes, and is audited with what that made of it', async () => {
  const { record, received } = await call('hosted', 'loose', '{"n":"3","code":"ABC","q":"disk, full?"}');
  expect([received, record.arguments]).toEqual(Array(2).fill({ n: 3, code: 'ABC', q: 'disk full' }));
});

test.each([
  ['its schema', 'openapi', 'rare', '{"id":"one"}', '{"id":1}'],
  ['the word guard', 'openapi', 'find', '{"author":"a OR b"}', '{"author":"a"}'],
  ['its own refinement', 'hosted', 'rare', '{"id":13}', '{"id":1}'],
])("a call that %s refuses does not spend a tool's rate", async (_, service, name, wrong, right) => {
  clock.time = Math.ceil(clock.time / 60_000) * 60_000;
  expect((await call(service, name, wrong)).record.outcome).toBe('refused');
  expect((await call(service, name, right)).record.outcome).toBe('ok');
  expect((await call(service, name, right)).status).toBe(429);
});

test.each([
  ['{"step":3}', /^step: /],
  ['{"step":5,"env":"prod"}', /^env: /],
  ['{"key":"x"}', /^key: /],
  ['{"size":7}', /^size: /],
  ['{"uids":[1]}', /^uids/],
  ['{"env":"test"}', /step/],
])("%s, which only the server's own schema rules out, does not reach the server", async (args, fault) => {
  expect((await call('remote', 'picky', args)).error).toMatch(fault);
  expect(got).toEqual([]);
});

test.each([
  ['{"one":"a","uids":["a"]}', { one: 'a', 'uids[]': ['a'] }],
  ['{"step":5,"wait_for_previous":true,"task_progress":"x"}', { step: 5 }],
  ['{"step":5,"toolCallId":"1","sessionId":"2","action":"sendMessage"}', { step: 5 }],
  ['{"action":"close","sessionId":"2","_rev":"3"}', { action: 'close', sessionId: '2', _rev: '3' }],
])('of %s, a server that lists its arguments gets what the model meant', async (args, meant) => {
  expect((await call('remote', 'picky', args)).received).toEqual(meant);
});

test('a search that is reduced to the word null is still sent', async () => {
  const { record } = await call('openapi', 'find', '{"q":"not null"}');
  expect([got[0].target, record.arguments]).toEqual(['/find?q=null', { q: 'null' }]);
});

test('a hosted tool takes a long number that loses no digit, and sends a long id in a path', async () => {
  await call('hosted', 'float', '{"id":1700000000000000000}');
  expect(got[0].text).toBe('{"id":1700000000000000000}');
  await call('hosted', 'close', `{"id":${ID}}`);
  expect(got[0].target).toBe(`/things/${ID}`);
});

test('a keyword that a hosted tool only lists binds no call', async () => {
  expect((await call('hosted', 'dated', '{"day":"2027-01-31"}')).received).toEqual({ day: '2027-01-31' });
});
