import { expect, test } from 'vitest';
import { localTables } from '../../cli/local/tables.ts';
import { storeRecord } from '../../lib/stores/audit.ts';
import { auditTrail } from '../../lib/stores/audit-trail.ts';
import { rpc, toolCall } from '../support/events.ts';
import { startTableProxy } from '../support/table-proxy.ts';
import { FAKE_KEY, own, ownStack } from '../support/use.ts';

test("a call has one record, under the id that runs from the response through both Lambdas' logs", async () => {
  const stack = await ownStack();
  const headers = { 'x-request-id': 'mine', 'x-notes-request-id': 'mine' };
  const reply = await stack.send(toolCall('search_notes_tool', { query: 'deploy' }), { as: 'oncall-dev', headers });
  const requestId = reply.headers['x-request-id'];
  const record = {
    time: expect.stringMatching(/^\d{4}-.*Z$/),
    principal: 'person:oncall-dev',
    name: 'oncall-dev',
    client: 'notes-mcp-cli',
    tool: 'search_notes_tool',
    arguments: { query: 'deploy' },
    outcome: 'ok',
    reason: null,
    noteIds: ['n2'],
    hits: 1,
    weak: false,
    missing: [],
    durationMs: expect.any(Number),
    requestId,
    traceId: expect.stringMatching(/^[\da-f]{32}$/),
  };
  expect(requestId).not.toBe('mine');
  expect(await stack.audit()).toEqual([{ ...record, service: 'notes' }]);
  expect(stack.logs).toMatchObject([
    { service: 'mcp', requestId },
    { service: 'gateway', message: 'audit', mcpService: 'notes', ...record },
    { service: 'gateway', requestId, status: 200 },
  ]);
  expect(JSON.stringify(stack.logs)).not.toMatch(/Fridays|eyJ/);
});

test('refusals are recorded with their reason; other methods and 401s are only logged', async () => {
  const stack = await ownStack();
  await stack.send(rpc('tools/list'));
  await stack.send(toolCall('list_notes_tool', {}), { as: null });
  expect(await stack.audit()).toEqual([]);
  expect(stack.logs.at(-1)).toMatchObject({ status: 401, reason: 'sign-in is required' });

  await stack.call('get_note_tool', { note_id: 'n3' }, { as: 'oncall-dev' });
  await stack.send(toolCall('http_request', { url: 'x' }));
  expect(await stack.audit()).toMatchObject([
    { tool: 'http_request', outcome: 'refused', reason: expect.stringContaining('approved') },
    { tool: 'get_note_tool', outcome: 'refused', reason: 'not found', noteIds: [] },
  ]);
});

test('arguments are redacted, then capped', async () => {
  const stack = await ownStack();
  const token = await stack.token('oncall-dev');
  await stack.call('search_notes_tool', { query: FAKE_KEY });
  await stack.call('get_note_tool', { note_id: token, [FAKE_KEY]: 1 });
  await stack.call('search_notes_tool', { query: `${'x '.repeat(245)}${FAKE_KEY}${' x'.repeat(20_000)}` });
  const records = await stack.audit();
  expect(records).toHaveLength(3);
  expect(JSON.stringify([records, stack.logs])).not.toMatch(/AKIA|eyJ/);
  for (const record of records) expect(JSON.stringify(record).length).toBeLessThan(2000);
});

test('if the record cannot be stored the call gets 503 and no result, and the write is not repeated', async () => {
  const stack = await ownStack();
  const failPuts = ({ operation }) => operation === 'PutItem' && { status: 500, body: {} };
  const proxy = await own(startTableProxy(stack.parts.dynamodb.url, failPuts));
  const handler = stack.newGateway({ AWS_ENDPOINT_URL_DYNAMODB: proxy.url });
  const reply = await stack.send(toolCall('get_note_tool', { note_id: 'n2' }), { handler });
  expect(reply).toMatchObject({ status: 503, json: { id: 1, error: {} } });
  expect(reply.text).not.toContain('Fridays');
  expect(proxy.calls.filter(({ operation }) => operation === 'PutItem')).toHaveLength(1);
});

test('a record expires after 90 days', async () => {
  const now = Math.floor(Date.now() / 1000);
  const stack = await ownStack({ now: () => now * 1000 });
  await stack.call('list_notes_tool');
  expect((await stack.tables.audit('Scan', {})).Items).toMatchObject([{ expires: { N: String(now + 90 * 86_400) } }]);
});

test('the trail is read newest first, whole and filtered, by queries alone', async () => {
  const stack = await ownStack();
  const now = Date.now();
  const records = Array.from({ length: 450 }, (_, n) => ({
    time: new Date(now - n * 1000).toISOString(),
    principal: `person:${n % 2}`,
    tool: `tool${n % 3}`,
  }));
  const expired = { ...records[0], time: new Date(now - 91 * 86_400_000).toISOString() };
  for (const record of [...records, expired]) await storeRecord(stack.tables.audit, record, 90);

  const proxy = await own(startTableProxy(stack.parts.dynamodb.url));
  async function read(filter) {
    const found = [];
    for await (const record of auditTrail(localTables(proxy.url).audit, filter)) found.push(record);
    return found;
  }
  expect(await read({})).toEqual(records);
  expect(await read({ principal: 'person:0' })).toEqual(records.filter((_, n) => n % 2 === 0));
  expect(await read({ tool: 'tool0', since: new Date(now - 6000) })).toEqual([records[0], records[3], records[6]]);
  expect(new Set(proxy.calls.map(({ operation }) => operation))).toEqual(new Set(['Query']));
});
