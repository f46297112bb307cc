import { beforeEach, describe, expect, test } from 'vitest';
import { serve } from '../../../cli/terminal/loopback-server.ts';
import { hosted, Refusal, tool } from '../../../lib/index.ts';
import { toolCall } from '../../support/events.ts';
import { startInProcess } from '../../support/in-process.ts';
import { startTableProxy } from '../../support/table-proxy.ts';
import { holdTimeouts, own, shared } from '../../support/use.ts';

const service = 'pager';
const never = () => new Promise(() => {});
const api = { requests: [], answer: undefined };
const clock = { time: Date.now() };
const post = (_, context) => context.api.post({ path: ['pages'], body: {} });
const writing = (name, run, more = {}) =>
  tool({ name, description: 'Pages someone.', writes: true, approval: 'none', run, ...more });
const tools = [
  writing('page', post),
  writing('page_twice', async (_, context) => [await post(_, context), await post(_, context)]),
  writing('page_rarely', post, { rate: 2 }),
  writing('crash', () => Promise.reject(new Error('inner detail'))),
  writing('crash_oddly', () => Promise.reject(Object.create(null))),
  writing('decline', () => Promise.reject(new Refusal('nobody is on call'))),
];

const server = shared(() =>
  serve(0, (request) => {
    api.requests.push(request);
    return api.answer();
  }),
);
const stack = shared(() => {
  const pager = hosted({ allow: ['oncall', 'platform'], api: { url: server.url, credential: 'none' }, tools });
  return startInProcess({ config: { services: { pager } }, now: () => clock.time });
});
const call = (name, options = {}) => stack.send(toolCall(name, {}), { service, ...options });
const recordsOf = async ({ headers }) =>
  (await stack.audit()).filter(({ requestId }) => requestId === headers['x-request-id']);

beforeEach(() => {
  Object.assign(api, { requests: [], answer: () => ({ status: 201, body: { id: 7 } }) });
  stack.handlers.mcp = stack.newMcp();
  stack.metrics.length = 0;
  clock.time += 60_000;
});

describe("a write's audit record", () => {
  /** A gateway whose audit table refuses the records for which `isRefused(nth)` holds. */
  async function gatewayWith(isRefused) {
    const puts = [];
    const proxy = await own(
      startTableProxy(stack.parts.dynamodb.url, ({ operation, input }) => {
        if (input.TableName !== 'audit') return undefined;
        return isRefused(puts.push({ operation, ...input })) ? { status: 500, body: {} } : undefined;
      }),
    );
    return { puts, handler: stack.newGateway({ AWS_ENDPOINT_URL_DYNAMODB: proxy.url }) };
  }

  test('is there before the API hears of the call, and ends as one entry with the outcome', async () => {
    api.answer = async () => ({ status: 201, body: { seen: (await stack.audit())[0].outcome } });
    const reply = await call('page');
    expect(reply.json.result.structuredContent).toEqual({ seen: 'unknown' });
    expect(await recordsOf(reply)).toMatchObject([{ tool: 'page', outcome: 'ok' }]);
    expect(await stack.audit({ principal: 'person:platform-dev', tool: 'page' })).toHaveLength(1);
    expect(await stack.audit({ outcome: 'unknown' })).toEqual([]);
  });

  test('overwrites nothing', async () => {
    const { puts, handler } = await gatewayWith(() => false);
    await call('page', { handler });
    const put = { operation: 'PutItem', ConditionExpression: 'attribute_not_exists(pk)' };
    expect(puts).toMatchObject([put, put]);
  });

  test.each([
    ['is down', () => true],
    ['loses the first record alone', (nth) => nth === 1],
  ])('cannot be stored when the table %s, so there is no call', async (_, isRefused) => {
    expect((await call('page', await gatewayWith(isRefused))).status).toBe(503);
    expect(api.requests).toEqual([]);
  });

  test('stays unknown if the outcome cannot be stored, while the caller gets the result and the alarm rings', async () => {
    const reply = await call('page', await gatewayWith((nth) => nth === 2));
    expect(reply.json.result.structuredContent).toEqual({ id: 7 });
    expect(await recordsOf(reply)).toMatchObject([{ outcome: 'unknown' }]);
    expect(stack.metrics).toEqual([{ metric: 'ToolErrors', amount: 1 }]);
  });
});

describe('the outcome is unknown, and nothing says to retry, when', () => {
  async function expectUnknown(reply, requests = 1) {
    expect(reply).toMatchObject({ status: 200, json: { result: { isError: true } } });
    expect(reply.text).toContain('the outcome is unknown');
    expect(JSON.stringify(reply)).not.toMatch(/retry|try again|inner detail/i);
    expect(api.requests).toHaveLength(requests);
    expect(await recordsOf(reply)).toMatchObject([
      { outcome: 'unknown', reason: expect.stringContaining('is unknown') },
    ]);
    expect(stack.metrics).toEqual([{ metric: 'ToolErrors', amount: 1 }]);
  }

  test.each([
    ['gives 504', () => ({ status: 504 })],
    ['redirects', () => ({ status: 303 })],
    ['sends what cannot be read', () => ({ status: 200, body: '<p>Done</p>' })],
    ['drops the connection', () => server.stop().then(server.resume).then(never)],
  ])('the API %s', async (_, answer) => {
    api.answer = answer;
    await expectUnknown(await call('page'));
  });

  test('the tool passes its deadline', async () => {
    const { mcp } = stack.handlers;
    stack.handlers.mcp = (event) => mcp(event, { getRemainingTimeInMillis: () => 1600 });
    const passTimeout = holdTimeouts();
    api.answer = () => new Promise(passTimeout);
    await expectUnknown(await call('page'));
  });

  test.each(['crash', 'crash_oddly'])('the tool throws (%s)', async (name) => expectUnknown(await call(name), 0));

  test('a second request is refused after the first was carried out', async () => {
    api.answer = () => ({ status: api.requests.length === 1 ? 201 : 429, body: {} });
    await expectUnknown(await call('page_twice'), 2);
  });

  test.each([
    ['crashes', () => Promise.reject(new Error('inner detail'))],
    ['hangs', (passTimeout) => new Promise(passTimeout)],
  ])('the MCP Lambda %s', async (_, handler) => {
    const passTimeout = holdTimeouts();
    stack.handlers.mcp = () => handler(passTimeout);
    await expectUnknown(await call('page'), 0);
  });
});

describe('a write is known to have failed when', () => {
  test('the API refuses it, or the tool does', async () => {
    api.answer = () => ({ status: 429 });
    expect(await recordsOf(await call('page'))).toMatchObject([{ outcome: 'error' }]);
    expect(await recordsOf(await call('decline'))).toMatchObject([{ outcome: 'refused' }]);
  });

  test('the MCP Lambda is throttled', async () => {
    stack.handlers.mcp = async () => ({ statusCode: 429, headers: {}, body: '{}' });
    expect((await call('page')).status).toBe(503);
  });

  test('no connection to the API is made', async () => {
    await server.stop();
    const reply = await call('page').finally(server.resume);
    expect(await recordsOf(reply)).toMatchObject([{ outcome: 'error', reason: 'the pager API could not be reached' }]);
  });
});

test("a tool's rate holds across instances, for one principal, one tool and one minute", async () => {
  const replies = await Promise.all([1, 2, 3].map(() => call('page_rarely', { handler: stack.newGateway() })));
  const [refused, ...others] = replies.filter(({ status }) => status === 429);
  expect([api.requests.length, others.length]).toEqual([2, 0]);
  expect(refused.headers).toHaveProperty('retry-after');
  expect(await recordsOf(refused)).toMatchObject([{ outcome: 'refused' }]);
  expect((await call('page')).status).toBe(200);
  expect((await call('page_rarely', { as: 'oncall-dev' })).status).toBe(200);
  clock.time += 60_000;
  expect((await call('page_rarely')).status).toBe(200);
});
