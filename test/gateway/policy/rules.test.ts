import { beforeEach, describe, expect, test } from 'vitest';
import * as z from 'zod';
import { serve } from '../../../cli/terminal/loopback-server.ts';
import { caller, hosted, openapi, remote, tool } from '../../../lib/index.ts';
import { rpc, toolCall } from '../../support/events.ts';
import { startInProcess } from '../../support/in-process.ts';
import { json, listOf, objectOf, STRING, writeSpec } from '../../support/openapi.ts';
import { tempFolder } from '../../support/processes.ts';
import { FAKE_KEY, shared } from '../../support/use.ts';

// One write with rules and fixed arguments, as each kind of service offers it, with one server behind all three.

const fields = { endsAt: STRING, comment: STRING, createdBy: STRING, tags: listOf(STRING) };
const schema = objectOf(fields, ['endsAt', 'createdBy']);
const REMOTE_TOOLS = [
  { name: 'silence', description: 'Silences.', inputSchema: schema },
  { name: 'find', description: 'Finds.', inputSchema: objectOf({ 'uids[]': { type: 'array' } }, ['uids[]']) },
];
const SHORT = { require: "timestamp(args.endsAt) - now <= duration('2h')", message: 'A silence may last two hours.' };
const policy = {
  writes: true,
  approval: 'none',
  rate: 1,
  fixed: { createdBy: caller('name'), tags: ['ours', caller('id')] },
  rules: [SHORT, { require: "'platform' in caller.groups && args.createdBy == caller.name", message: 'Ask platform.' }],
};

const clock = { time: Math.ceil(Date.now() / 60_000) * 60_000 };
const inHours = (hours) => new Date(clock.time + hours * 3_600_000).toISOString();
const got = [];
const folder = shared(tempFolder);
const server = shared(() =>
  serve(0, ({ target, body }) => {
    const message = JSON.parse(body);
    const made = { id: 42, key: FAKE_KEY, rest: 'word '.repeat(1000) };
    if (target !== '/mcp') return got.push(message) && { status: 200, body: made };
    if (message.method === 'tools/call') got.push(message.params.arguments);
    const results = { initialize: { protocolVersion: '2025-06-18' }, 'tools/list': { tools: REMOTE_TOOLS } };
    const content = [{ type: 'text', text: JSON.stringify(made) }];
    return { status: 200, body: { id: message.id, result: results[message.method] ?? { content } } };
  }),
);
const stack = shared(() => {
  const common = { allow: ['oncall'], api: { url: server.url, credential: 'none' } };
  const text = z.string();
  const input = z.object({ endsAt: text, comment: text.optional(), createdBy: text, tags: z.array(text).optional() });
  const run = (body, { api }) => api.post({ path: ['silences'], body });
  const services = {
    hosted: hosted({ ...common, tools: [tool({ name: 'silence', description: 'Silences.', input, run, ...policy })] }),
    openapi: openapi({
      ...common,
      spec: writeSpec(folder.path, { '/silences': { post: { requestBody: json(schema) } } }),
      tools: { silence: { operation: 'POST /silences', arguments: ['endsAt', 'comment'], ...policy } },
    }),
    remote: remote({
      ...common,
      api: { url: `${server.url}/mcp`, credential: 'none' },
      tools: { silence: policy, find: { writes: false } },
    }),
  };
  return startInProcess({ config: { services }, now: () => clock.time });
});
beforeEach(() => {
  clock.time += 60_000;
});

async function call(service, args, { name = 'silence', ...options } = {}) {
  got.length = 0;
  clock.time += 1;
  const { status, json } = await stack.send(toolCall(name, args), { service, ...options });
  const [record] = await stack.audit({ since: new Date(clock.time) });
  return { status, record, refusal: json.result?.isError && JSON.parse(json.result.content[0].text) };
}

describe.each(['hosted', 'openapi', 'remote'])('a write of the kind %s', (service) => {
  test('is sent and audited under the name of its caller, which the model does not see', async () => {
    const { json } = await stack.send(rpc('tools/list'), { service });
    expect(JSON.stringify(json.result.tools[0])).not.toMatch(/createdBy|tags/);
    const endsAt = inHours(2);
    const { record } = await call(service, { endsAt });
    const sent = { endsAt, createdBy: 'platform-dev', tags: ['ours', 'person:platform-dev'] };
    expect([got, record.arguments]).toEqual([[sent], sent]);
  });

  test.each(['createdBy', 'CreatedBy', 'created_by', 'ENDSAT'])('cannot be given %s', async (name) => {
    const { refusal } = await call(service, { endsAt: inHours(1), [name]: 'dana' });
    expect([refusal.error, got]).toEqual([`unknown argument ${name}`, []]);
  });

  test('is refused by a rule, which the audit names, and the corrected call has its rate left', async () => {
    const { status, refusal, record } = await call(service, { endsAt: inHours(24 * 365) });
    expect([status, refusal, got]).toEqual([
      200,
      { error: SHORT.message, hint: expect.stringContaining('Change') },
      [],
    ]);
    expect(record).toMatchObject({ outcome: 'refused', reason: SHORT.message, rule: SHORT.require });
    expect((await call(service, { endsAt: inHours(1) })).record.outcome).toBe('ok');
  });

  test('is refused by a later rule, and by one that cannot be evaluated', async () => {
    expect((await call(service, { endsAt: inHours(1) }, { as: 'oncall-dev' })).refusal.error).toBe('Ask platform.');
    const { refusal } = await call(service, { endsAt: 'next year' });
    expect([refusal, got]).toEqual([{ error: SHORT.message, hint: expect.stringContaining('a time must be') }, []]);
  });

  test('is audited with every argument beside a long one, and with the start of its redacted result', async () => {
    const endsAt = inHours(1);
    const { record } = await call(service, { comment: 'word '.repeat(8000), endsAt });
    expect(got[0].comment).toHaveLength(40_000);
    expect(record.arguments).toMatchObject({ comment: got[0].comment, endsAt });
    expect(record.arguments.createdBy).toBe('platform-dev');
    expect(record.result).toMatch(/^\{"id":42,"key":"\[redacted.{900,1010}…$/);
  });
});

test("a remote argument goes out under the server's own name, and cannot be sent under both", async () => {
  const { record } = await call('remote', { uids: [1] }, { name: 'find' });
  expect(got).toEqual([{ 'uids[]': [1] }]);
  expect(record).not.toHaveProperty('result');
  await call('remote', { uids: [1], 'uids[]': [2] }, { name: 'find' });
  expect(got).toEqual([]);
});
