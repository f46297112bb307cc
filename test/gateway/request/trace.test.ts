import { expect, onTestFinished, test, vi } from 'vitest';
import * as z from 'zod';
import { serve } from '../../../cli/terminal/loopback-server.ts';
import { hosted, remote, tool } from '../../../lib/index.ts';
import { toolCall } from '../../support/events.ts';
import { remoteOptions, startRemoteServer } from '../../support/remote-server.ts';
import { shared, sharedStack } from '../../support/use.ts';

const BEGUN = '4bf92f3577b34da6a3ce929d0e0e4736';

const received = [];
const api = shared(() =>
  serve(0, ({ headers }) => {
    received.push(headers.traceparent);
    return { status: 500, body: {} };
  }),
);
const theirs = shared(startRemoteServer);
const shifts = tool({
  name: 'shifts',
  description: 'The shifts.',
  input: z.object({}),
  run: (_, { api }) => api.get({ path: ['shifts'] }),
});
const stack = sharedStack({
  config: () => ({
    services: {
      rota: hosted({ allow: ['platform'], api: { url: api.url, credential: 'none' }, tools: [shifts] }),
      db: remote(remoteOptions(theirs)),
    },
  }),
});

test.each([
  ['that the client began', `00-${BEGUN}-00f067aa0ba902b7-01`, true],
  ['for a client that sent none', undefined, false],
  ['in place of a malformed one', `00-${BEGUN}-nonsense-01`, false],
])("one trace id, %s, reaches the upstream, both Lambdas' logs and the audit", async (_, traceparent, isKept) => {
  stack.logs.length = 0;
  await stack.call('shifts', {}, { service: 'rota', headers: { traceparent } });
  const [{ traceId }] = await stack.audit();
  expect(traceId === BEGUN).toBe(isKept);
  expect(received.at(-1)).toMatch(new RegExp(`^00-${traceId}-[\\da-f]{16}-0[01]$`));
  expect(stack.logs).toMatchObject([
    { service: 'mcp', message: 'tool failed', traceId },
    { service: 'mcp', message: 'request', traceId },
    { service: 'gateway', message: 'audit', traceId },
    { service: 'gateway', message: 'request', traceId },
  ]);
  expect(await stack.audit({ request: traceId })).toHaveLength(1);
});

test('it reaches a remote server too', async () => {
  await stack.send(toolCall('echo', { text: 'hello' }), { service: 'db' });
  const [{ traceId, outcome }] = await stack.audit();
  expect([outcome, theirs.received('tools/call')[0].headers.traceparent.split('-')[1]]).toEqual(['ok', traceId]);
});

test("the MCP Lambda is called within the gateway's X-Ray trace, and not within one that a header names", async () => {
  const header = 'Root=1-5759e988-bd862e3fe1be46a994272793;Parent=53995c3f42cd8ad8;Sampled=1';
  vi.stubEnv('_X_AMZN_TRACE_ID', header);
  onTestFinished(() => vi.unstubAllEnvs());
  await stack.call('shifts', {}, { service: 'rota', headers: { 'x-amzn-trace-id': 'Root=mine' } });
  expect(stack.forwarded.at(-1).headers['x-amzn-trace-id']).toBe(header);
});
