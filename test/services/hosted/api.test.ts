import { decodeJwt } from 'jose';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { serve } from '../../../cli/terminal/loopback-server.ts';
import { defineConfig, hosted, secret, tool } from '../../../lib/index.ts';
import { startInProcess } from '../../support/in-process.ts';
import { shared } from '../../support/use.ts';

const KEY = 'plain-words-for-a-key';
const requests = [];
const ODD = {
  log: { status: 200, body: 'started\npanic\n' },
  gone: { status: 404, body: '{}' },
  refused: { status: 200, body: '{"ok":false,"error":"not_in_channel"}' },
};
const api = shared(() =>
  serve(0, (request) => {
    requests.push(request);
    if (request.target.includes('/odd/')) return ODD[request.target.split('/').at(-1)];
    return {
      status: 200,
      body: `{"id":1234567890123456789,"echo":${JSON.stringify(request.headers['x-api-key'] ?? '')}}`,
    };
  }),
);

const send = tool({
  name: 'send',
  description: 'Sends one request.',
  writes: true,
  approval: 'none',
  input: z.object({ method: z.string().default('get'), id: z.string().default('a') }),
  run: ({ method, id }, context) =>
    context.api[method]({ path: ['tickets', id], query: { page: 'a&b' }, body: method === 'get' ? undefined : { id } }),
});
const odd = tool({
  name: 'odd',
  description: 'Meets an odd reply.',
  writes: true,
  approval: 'none',
  input: z.object({ method: z.string(), id: z.string() }),
  run: ({ method, id }, { api }) =>
    api[method]({
      path: ['odd', id],
      ...(method === 'patch' && { body: {}, headers: { 'Content-Type': 'application/merge-patch+json' } }),
    }),
});
const stack = shared(() => {
  const service = (credential) =>
    hosted({ allow: ['platform'], api: { url: `${api.url}/v1`, credential }, tools: [send, odd] });
  const services = {
    named: service('caller'),
    bare: service('none'),
    keyed: service({ header: 'X-Api-Key', value: secret('TICKETS_KEY') }),
    unset: service({ header: 'X-Api-Key', value: secret('OTHER_KEY') }),
  };
  return startInProcess({ config: defineConfig({ services }), secrets: { TICKETS_KEY: KEY } });
});
const call = (service, args = {}) => stack.call('send', args, { service });

test.each(['get', 'post', 'put', 'patch', 'delete'])('%s is sent once, with its query and body', async (method) => {
  requests.length = 0;
  expect((await call('bare', { method, id: 'é 1' })).value.id).toBe('1234567890123456789');
  expect(requests).toMatchObject([{ method: method.toUpperCase(), target: '/v1/tickets/%C3%A9%201?page=a%26b' }]);
  expect(requests[0].body.toString()).toBe(method === 'get' ? '' : '{"id":"é 1"}');
  expect(requests[0].headers).toMatchObject({ 'user-agent': 'notes-mcp', 'x-notes-principal': 'person:platform-dev' });
  expect(requests[0].headers.authorization).toBeUndefined();
});

test.each(['..', '.', '', '../admin', 'a/b', 'a\\b', '%2e%2e', 'a?b', 'a#b', '..;', '．．'])(
  'the segment %j is never sent',
  async (id) => {
    requests.length = 0;
    expect((await call('bare', { id })).value.error).toMatch(/part of a path/);
    expect(requests).toEqual([]);
  },
);

test("'caller' presents a credential that names the principal to this API, and not the assistant's token", async () => {
  await call('named');
  const claims = decodeJwt(requests.at(-1).headers.authorization.replace('Bearer ', ''));
  expect(claims).toMatchObject({ sub: 'person:platform-dev', aud: `${api.url}/v1`, groups: ['platform'] });
});

test('a secret reaches the API, and no reply, log or record, though the API echoes it', async () => {
  const result = await call('keyed');
  expect(requests.at(-1).headers['x-api-key']).toBe(KEY);
  expect(JSON.stringify([result, stack.logs, await stack.audit()])).not.toContain(KEY);
});

test('a secret that is not set is named, and nothing is sent', async () => {
  requests.length = 0;
  expect((await call('unset')).value.error).toBe('the secret OTHER_KEY is not set');
  expect(requests).toEqual([]);
});

const meet = async (method, id) => (await stack.call('odd', { method, id }, { service: 'bare' })).value;

test('api.text gives a reply that is not JSON, and a 404 is no matter for the operator', async () => {
  expect(await meet('text', 'log')).toBe('started\npanic\n');
  for (const method of ['text', 'get']) {
    expect(await meet(method, 'gone')).toEqual({
      error: 'the bare API found nothing there (HTTP 404)',
      hint: 'Correct the call and retry.',
    });
  }
});

test('a PATCH goes with the type that the tool gives, and an error under 200 is known to have changed nothing', async () => {
  expect((await meet('patch', 'refused')).error).toBe('the bare API refused the request: not_in_channel');
  expect(requests.at(-1).headers['content-type']).toBe('application/merge-patch+json');
});
