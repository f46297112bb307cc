// What a team gets that writes no policy key which it can leave out.
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import { compileConfig } from '../../../cli/project/compile-config.ts';
import { parseConfig } from '../../../lib/config/schema/parse.ts';
import { openapi, remote, tool } from '../../../lib/index.ts';
import { ALL_WRITES, switchOff, switchOn } from '../../../lib/stores/switches.ts';
import { decideAt } from '../../approval/approver.ts';
import { ABSENT_TABLE } from '../../support/table-calls.ts';
import { documentStack, KINDS } from './documents.ts';

const sending = (name, policy) =>
  tool({
    name,
    description: 'Sends one request.',
    input: z.object({ by: z.string() }),
    run: ({ by }, { api }) => (api[by] ? api[by]({ path: ['doc'] }) : api.request(by, { path: ['doc'] })),
    ...policy,
  });
const putting = (name, paths) =>
  tool({
    name,
    description: 'Sends its requests at once.',
    writes: true,
    run: (_, { api }) => Promise.all(paths.map((path) => api.put({ path: [path], body: {} }))),
  });
const { stack, upstream } = documentStack([
  putting('denied', ['forbidden']),
  putting('half', ['doc', 'forbidden']),
  sending('silent', {}),
  sending('reading', { writes: false }),
]);
const call = async (service, name, args) => (await stack.call(name, args, { service })).value;
beforeEach(() => void Object.assign(upstream, { stored: '{"doc":{}}', onWrite: undefined, writes: 0 }));

describe('with `writes` left out', () => {
  test.each(['post', 'put', 'patch', 'delete', 'POST', 'Post', 'OPTIONS', 'PURGE'])(
    "a hosted tool's %s is not sent, and the error names the line to add",
    async (by) => {
      expect(await call('hosted', 'silent', { by })).toEqual({
        error: expect.stringContaining('was not sent'),
        hint: expect.stringContaining('"writes: true"'),
      });
      expect(upstream.writes).toBe(0);
    },
  );

  test.each(['get', 'find', 'HEAD'])("a hosted tool's %s is sent", async (by) => {
    expect(await call('hosted', 'silent', { by })).not.toHaveProperty('error');
  });

  test('an operation that is no GET, and any remote tool, is a mistake that names the line to add', async () => {
    const at = { allow: ['platform'], api: { url: 'https://api.example.com', credential: 'none' } };
    const load = async (service) => compileConfig(parseConfig({ services: { service } }), '.');
    const tools = { save: { operation: 'PUT /doc' } };
    await expect(load(openapi({ ...at, spec: stack.spec, tools }))).rejects.toThrow(/save\.writes: .*"writes: true"/);
    await expect(load(remote({ ...at, tools: { save: {} } }))).rejects.toThrow(/save\.writes: .*"writes: true"/);
  });
});

test('`writes: false` allows a hosted tool a POST, and no other change', async () => {
  for (const by of ['put', 'patch', 'delete', 'post']) await call('hosted', 'reading', { by });
  expect(upstream.writes).toBe(1);
});

test.each(KINDS)('a write of the kind %s needs an approval, the switch on and a record beforehand', async (service) => {
  const save = () => call(service, 'save', { doc: 'new' });
  const { callers } = stack.tables;
  const asked = await save();
  expect(asked.error).toBe('approval needed');
  await decideAt(asked.url, { account: 'platform-dev' });

  await switchOff(callers, { target: ALL_WRITES, reason: null, by: 'operator', since: new Date().toISOString() });
  onTestFinished(() => switchOn(callers, ALL_WRITES));
  expect((await save()).error).toBe('switched off');
  await switchOn(callers, ALL_WRITES);

  const handler = stack.newGateway({ NOTES_AUDIT_TABLE: ABSENT_TABLE });
  await expect(stack.call('save', { doc: 'new' }, { service, handler })).rejects.toThrow('could not be audited');
  expect(upstream.writes).toBe(0);

  // Neither refusal has used the approval up.
  let onRecord;
  upstream.onWrite = async () => ([onRecord] = await stack.audit());
  expect(await save()).toEqual({ doc: 'new' });
  expect(onRecord).toMatchObject({ service, tool: 'save', outcome: 'unknown', arguments: { doc: 'new' } });
  expect([(await save()).error, upstream.writes]).toEqual(['approval needed', 1]);
});

describe('an approval', () => {
  async function approved(service, name, args) {
    await decideAt((await call(service, name, args)).url, { account: 'platform-dev' });
    return () => call(service, name, args);
  }

  test.each(KINDS)('is kept when the upstream of the kind %s refuses the connection', async (service) => {
    const save = await approved(service, 'save', { doc: 'later' });
    await stack.servers[service].stop();
    expect((await save().finally(stack.servers[service].resume)).error).toContain('could not be reached');
    expect([await save(), upstream.writes]).toEqual([{ doc: 'later' }, 1]);
  });

  test('is kept when the API turns the call away', async () => {
    const denied = await approved('hosted', 'denied', {});
    expect([await denied(), await denied()]).toMatchObject(Array(2).fill({ error: expect.stringContaining('403') }));
  });

  test.each(['hosted', 'openapi'])('is spent if a %s API reports an error beside work that it did', async (service) => {
    const answering = (reply) => void Object.assign(upstream, { reply });
    onTestFinished(() => answering(undefined));
    const save = await approved(service, 'save', { doc: 'batch' });
    answering({ status: 200, body: { ok: false, error: 'invalid_blocks', response_metadata: { messages: ['a'] } } });
    expect((await save()).error).toContain('refused the request');
    answering({ status: 200, body: { success: false, errors: ['db-3 is locked'], deleted: ['db-1', 'db-2'] } });
    expect((await save()).error).toMatch(/^the outcome is unknown: .*db-3 is locked; deleted: db-1, db-2/);

    const saveAgain = await approved(service, 'save', { doc: 'batch' });
    answering({ status: 201, body: { status: 'failure', description: 'The build failed.' } });
    expect((await saveAgain()).error).toContain('the outcome is unknown');
    expect([(await saveAgain()).error, upstream.writes]).toEqual(['approval needed', 3]);
  });

  test('is spent if another request of the call is still under way', async () => {
    const half = await approved('hosted', 'half', {});
    const held = new Promise((resolve) => onTestFinished(() => resolve()));
    upstream.onWrite = () => held;
    expect((await half()).error).toContain('the outcome is unknown');
    expect((await half()).error).toBe('approval needed');
  });
});

test("a read's record holds all that left for a remote server", async () => {
  const doc = `${'padding '.repeat(7000)}the text that matters`;
  await call('remote', 'read', { doc });
  expect((await stack.audit())[0].arguments).toEqual({ doc });
});
