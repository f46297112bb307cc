import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { defineConfig, hosted, notes, Refusal, tool, words } from '../../../lib/index.ts';
import { MAX_RESULT_LENGTH } from '../../../lib/safety/cut.ts';
import { jsonResult } from '../../../lib/services/json-result.ts';
import { httpEvent, lambdaContext, rpc, toolCall } from '../../support/events.ts';
import { FAKE_KEY, ownStack, SEEDED, sharedStack } from '../../support/use.ts';

let behave;
const echo = (name, options = {}) =>
  tool({ name, description: 'Gives its input back.', run: (input) => input, ...options });
const ticket = z.object({
  status: z.enum(['open', 'closed']),
  page: z.int().min(1).default(1),
  labels: z.array(z.object({ name: z.string() })).optional(),
});
const either = z.discriminatedUnion('by', [
  z.object({ by: z.literal('id'), id: z.int() }),
  z.object({ by: z.literal('name'), name: z.string() }),
]);
const tools = [
  echo('find', { input: ticket }),
  echo('either', { input: either }),
  echo('search', { input: z.object({ query: words() }) }),
  echo('close', { writes: true, approval: 'none', allow: ['platform'] }),
  tool({ name: 'act', description: 'Does what the test says.', run: (input, context) => behave(input, context) }),
];
const config = defineConfig({
  services: {
    notes: notes(),
    tickets: hosted({ allow: ['oncall', 'platform'], tools }),
    payroll: hosted({ allow: ['person:platform-dev'], instructions: 'Pays.', tools: [echo('find')] }),
    vault: hosted({ allow: ['oncall'], instructions: 'Opens.', tools: [echo('open', { allow: ['platform'] })] }),
  },
  redact: { keep: ['*@vendor.example'] },
});

const stack = sharedStack({ config });
const call = (name, args, options) => stack.call(name, args, { service: 'tickets', ...options });
const act = (behaviour) => {
  behave = behaviour;
  return call('act', {});
};
const listed = async (service, as, on = stack) => (await on.send(rpc('tools/list'), { service, as })).json.result.tools;
const names = async (...args) => (await listed(...args)).map(({ name }) => name);

describe('a result', () => {
  test('that is an object is the structured content and the first text, and is audited under its service', async () => {
    const result = await call('find', { status: 'open' });
    expect(result).toMatchObject({
      value: { status: 'open', page: 1 },
      structuredContent: { status: 'open', page: 1 },
    });
    expect(result._meta).toBeUndefined();
    expect((await stack.audit())[0]).toMatchObject({ service: 'tickets', tool: 'find', outcome: 'ok', noteIds: [] });
  });

  test.each([[[1, 2]], ['text'], [7], [null], [false]])('may be %j', async (output) => {
    const result = await act(() => output);
    expect(result.value).toEqual(output);
    expect(result).not.toHaveProperty('structuredContent');
  });

  test('is redacted, but for what the config keeps', async () => {
    const { value } = await act(() => ({
      log: `key ${FAKE_KEY}`,
      by: 'kim@team.example',
      desk: 'help@vendor.example',
    }));
    expect(value).toEqual({
      log: expect.stringMatching(/^key \[redacted/),
      by: '[redacted: email]',
      desk: 'help@vendor.example',
    });
  });

  test('that is too long is cut to valid JSON, and both copies say what is missing', async () => {
    const rows = Array.from({ length: 5000 }, (_, id) => ({ id, title: 'a ticket' }));
    const { value, content, structuredContent } = await act(() => ({ rows, next: 'token' }));
    expect(value).toMatchObject({ next: 'token', _truncated: expect.stringMatching(/^Cut to fit/) });
    expect(value.rows.at(-1).id).toBe(4999);
    expect(structuredContent).toEqual(value);
    expect(content[1].text).toBe(value._truncated);
  });

  test('of any shape stays within the limit', () => {
    fc.assert(
      fc.property(fc.jsonValue({ maxDepth: 3 }), fc.nat(4 * MAX_RESULT_LENGTH), (value, length) => {
        const copies = Math.ceil(length / (JSON.stringify(value).length + 1));
        const [text] = jsonResult({ all: Array(copies).fill(value) }, (same) => same).texts;
        expect(text.length).toBeLessThanOrEqual(MAX_RESULT_LENGTH);
        expect(JSON.parse(text).all).toBeInstanceOf(Array);
      }),
      { ...SEEDED, numRuns: 30 },
    );
  });
});

describe('arguments', () => {
  test.each([
    [{}, /^status: is required/],
    [{ status: 'done' }, /^status: .*"open"/],
    [{ status: 'open', labels: [{ name: 1 }] }, /^labels\[0\]\.name: /],
    [{ status: 'open', lables: [] }, /^unknown argument lables/],
  ])('%j are refused by name', async (args, error) => {
    expect(await call('find', args)).toMatchObject({ isError: true, value: { error: expect.stringMatching(error) } });
    expect((await stack.audit())[0].outcome).toBe('refused');
  });

  test("lose what a client adds, and an optional one's null", async () => {
    const { value } = await call('find', { status: 'open', toolCallId: 'x', page: 'null', labels: null });
    expect(value).toEqual({ status: 'open', page: 1 });
  });

  test('that are a union are listed as one object, and checked as the union', async () => {
    const { inputSchema } = (await listed('tickets')).find(({ name }) => name === 'either');
    expect(Object.keys(inputSchema).sort()).toEqual(['additionalProperties', 'properties', 'required', 'type']);
    expect((await call('either', { by: 'id', id: 3 })).value).toEqual({ by: 'id', id: 3 });
    expect((await call('either', { by: 'id', name: 'x' })).isError).toBe(true);
  });

  test('pass the word guard where a tool asks for it', async () => {
    expect((await call('search', { query: 'disk, full?' })).value).toEqual({ query: 'disk full' });
    expect((await call('search', { query: 'title:* OR body:*' })).value.error).toMatch(/^query: must be/);
  });
});

describe('a tool that fails', () => {
  test.each([new Error(`inner ${FAKE_KEY}`), `inner ${FAKE_KEY}`])(
    'is logged, and tells the model nothing (%#)',
    async (thrown) => {
      const result = await act(() => Promise.reject(thrown));
      expect(result.isError).toBe(true);
      expect(JSON.stringify([result, await stack.audit()])).not.toContain('inner');
      const line = JSON.stringify(stack.logs.findLast(({ message }) => message === 'tool failed'));
      expect(line).toContain('inner');
      expect(line).not.toContain(FAKE_KEY);
    },
  );

  test('tells the model why if it throws a Refusal', async () => {
    const { value } = await act(() => Promise.reject(new Refusal('no such ticket', 'Search first.')));
    expect(value).toEqual({ error: 'no such ticket', hint: 'Search first.' });
  });

  test('to finish has its signal aborted at the deadline', async () => {
    let signal;
    behave = (_, context) => {
      signal = context.signal;
      return new Promise(() => {});
    };
    const headers = { 'content-type': 'application/json', 'x-notes-token': await stack.token('oncall-dev') };
    const event = httpEvent({ path: '/tickets/mcp', headers, body: toolCall('act', {}) });
    expect((await stack.handlers.mcp(event, lambdaContext(1050))).body).toContain('act did not finish in time');
    expect(signal.aborted).toBe(true);
  });
});

describe('allow', () => {
  test('decides who sees a service and each of its tools', async () => {
    expect(await names('tickets', 'oncall-dev')).toEqual(['find', 'either', 'search', 'act']);
    expect(await names('tickets', 'platform-dev')).toContain('close');
    expect(await names('payroll', 'oncall-dev')).toEqual([]);
    expect(await names('payroll', 'platform-dev')).toEqual(['find']);
  });

  test('decides who gets its instructions, and someone who may use none of its tools is told why', async () => {
    const hello = rpc('initialize', {
      protocolVersion: '2025-06-18',
      capabilities: {},
      clientInfo: { name: 't', version: '1' },
    });
    const resultFor = async (service, as, message = hello) => (await stack.send(message, { service, as })).json.result;
    expect((await resultFor('payroll', 'platform-dev')).instructions).toBe('Pays.');
    expect(await resultFor('payroll', 'oncall-dev')).not.toHaveProperty('instructions');
    const why = expect.stringMatching(/none of the tools of vault.*names the groups oncall/);
    expect((await resultFor('vault', 'oncall-dev')).instructions).toEqual(why);
    expect(await resultFor('vault', 'oncall-dev', rpc('tools/list'))).toEqual({
      tools: [],
      _meta: { 'notes-mcp/notice': why },
    });
  });

  test('stops a call at the gateway, and the refusal is audited', async () => {
    const before = stack.forwarded.length;
    const reply = await stack.send(toolCall('close', {}), { service: 'tickets', as: 'oncall-dev' });
    expect(reply).toMatchObject({ status: 403, text: expect.stringContaining('names the groups oncall') });
    expect(stack.forwarded).toHaveLength(before);
    expect((await stack.audit())[0]).toMatchObject({ service: 'tickets', tool: 'close', outcome: 'refused' });
    expect((await stack.send(toolCall('other', {}), { service: 'tickets', as: 'oncall-dev' })).text).not.toContain(
      'close',
    );
  });

  test('holds in the MCP Lambda too', async () => {
    const headers = { 'content-type': 'application/json', 'x-notes-token': await stack.token('oncall-dev') };
    const event = httpEvent({ path: '/payroll/mcp', headers, body: toolCall('find', {}) });
    expect((await stack.handlers.mcp(event, lambdaContext())).body).toContain('you are not allowed to call find');
  });

  test('never gives an anonymous caller a tool that writes', async () => {
    const open = await ownStack({ config, open: true });
    expect(await names('tickets', null, open)).toEqual(['find', 'either', 'search', 'act']);
    expect((await open.send(toolCall('close', {}), { service: 'tickets', as: null })).status).toBe(403);
  });
});

test('each service has its own metadata, challenge and tools', async () => {
  const path = '/.well-known/oauth-protected-resource/tickets/mcp';
  const { json } = await stack.send('', { as: null, method: 'GET', path });
  expect(json.resource).toBe(stack.url.replace('/notes/', '/tickets/'));
  expect((await stack.send(rpc('ping'), { service: 'tickets', as: null })).headers['www-authenticate']).toContain(path);
  expect((await stack.send(toolCall('find', { status: 'open' }))).status).toBe(400);
  expect((await stack.send(rpc('ping'), { service: 'other' })).status).toBe(404);
});
