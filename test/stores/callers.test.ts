import { expect, test } from 'vitest';
import { rpc, toolCall } from '../support/events.ts';
import { startTableProxy } from '../support/table-proxy.ts';
import { own, ownStack } from '../support/use.ts';

/** 20 s into a minute. */
const TIME = Math.floor(Date.now() / 60_000) * 60_000 + 20_000;

test('of 200 requests racing over five instances under a limit of 50, exactly 50 pass', async () => {
  const stack = await ownStack({ now: () => TIME, settings: { NOTES_RATE_LIMIT: '50' } });
  const instances = Array.from({ length: 5 }, () => stack.newGateway());
  const replies = await Promise.all(
    Array.from({ length: 200 }, (_, n) => stack.send(toolCall('list_notes_tool', {}), { handler: instances[n % 5] })),
  );
  expect(replies.filter(({ status }) => status === 200)).toHaveLength(50);
  expect(replies.filter(({ status, headers }) => status === 429 && headers['retry-after'] === '40')).toHaveLength(150);
  expect(stack.forwarded).toHaveLength(50);
  expect(await stack.audit()).toHaveLength(50);
  expect(stack.logs.filter(({ status }) => status === 429)).toHaveLength(150);
});

test('every request with a valid token counts, for its own principal and its own minute', async () => {
  let time = TIME;
  const stack = await ownStack({ now: () => time, settings: { NOTES_RATE_LIMIT: '3' } });
  const status = async (body, options) => (await stack.send(body, options)).status;
  expect(await status(rpc('ping'), { token: 'bad' })).toBe(401);
  expect(await status('{')).toBe(400);
  expect(await status('', { method: 'GET' })).toBe(405);
  expect(await status({ jsonrpc: '2.0', method: 'notifications/initialized' })).toBe(202);
  expect(await status(rpc('ping'))).toBe(429);
  expect(await status(rpc('ping'), { as: 'oncall-dev' })).toBe(200);
  time += 40_000;
  expect(await status(rpc('ping'))).toBe(200);
});

test('the limit, the revocation and the switches are asked for together', async () => {
  const stack = await ownStack();
  // No call is answered until all three have arrived, which steps in a row would never do.
  let release;
  const together = new Promise((resolve) => {
    release = resolve;
  });
  const proxy = await own(
    startTableProxy(stack.parts.dynamodb.url, () => (proxy.calls.length === 3 && release()) || together),
  );
  const handler = stack.newGateway({ AWS_ENDPOINT_URL_DYNAMODB: proxy.url });
  expect((await stack.send(rpc('ping'), { handler })).status).toBe(200);
  expect(proxy.calls.map(({ operation }) => operation).sort()).toEqual(['BatchGetItem', 'UpdateItem', 'UpdateItem']);
});

test('a revocation that a throttled table left unread lets nobody in', async () => {
  const stack = await ownStack();
  const unread = ({ operation, input }) =>
    operation === 'BatchGetItem' && { status: 200, body: { Responses: {}, UnprocessedKeys: input.RequestItems } };
  const proxy = await own(startTableProxy(stack.parts.dynamodb.url, unread));
  const handler = stack.newGateway({ AWS_ENDPOINT_URL_DYNAMODB: proxy.url });
  expect((await stack.send(rpc('ping'), { handler })).status).toBe(503);
});

test('with the table down nobody is let in, and service resumes with it', async () => {
  const stack = await ownStack();
  await stack.parts.dynamodb.stop();
  expect(await stack.send(rpc('ping'))).toMatchObject({ status: 503, json: { id: 1, error: {} } });
  expect(stack.forwarded).toEqual([]);
  await stack.parts.dynamodb.resume();
  expect((await stack.send(rpc('ping'))).status).toBe(200);
});
