import { describe, expect, test } from 'vitest';
import { serve } from '../../../../cli/terminal/loopback-server.ts';
import { startInProcess } from '../../../support/in-process.ts';
import { startMockIssuer } from '../../../support/mock-issuer.ts';
import { holdTimeouts, own, ownStack, shared } from '../../../support/use.ts';

const RETRY = /^Retry (in|once)/;
const DO_NOT = /^Retrying .*will not help/;
const secret = (status, headers) => () => ({ status, headers, body: { error: 'inner', message: 'inner detail' } });

const FAULTS = [
  ['gives 401', secret(401), /HTTP 401/, /^Retry/],
  ['gives 403', secret(403), /HTTP 403|will not exchange/, DO_NOT],
  ['gives 404', secret(404), /HTTP 404/, DO_NOT],
  ['gives 429', secret(429), /limiting requests/, RETRY],
  ['gives 500', secret(500), /HTTP 500/, RETRY],
  ['redirects', secret(307, { location: '/inner' }), /redirect/, DO_NOT],
  ['sends HTML', () => ({ status: 200, body: '<p>inner detail</p>' }), /not JSON|could not be read/, DO_NOT],
  ['sends other JSON', secret(200), /expected shape|could not be read/, DO_NOT],
  ['sends too much', () => ({ status: 200, body: 'inner '.repeat(6_000_000) }), /too much/, DO_NOT],
];

describe.each([
  ['the notes API', (url) => ({ NOTES_API_URL: url })],
  ['the signing service', (url) => ({ AWS_ENDPOINT_URL_KMS: url })],
  ['the sign-in provider', () => ({ NOTES_API_CREDENTIAL: 'exchange' })],
])('when %s', (who, settings) => {
  let answer;
  const asked = [];
  const faulty = shared(() =>
    serve(0, ({ target }) => {
      asked.push(target);
      return answer();
    }),
  );
  const issuer = shared(startMockIssuer);
  const stack = shared(() =>
    startInProcess({ sampleApi: true, settings: { NOTES_ISSUER: issuer.url, NOTES_API_CREDENTIAL: 'assertion' } }),
  );

  async function expectToolError(error, hint) {
    const { metadata, sign } = issuer;
    metadata.token_endpoint = `${faulty.url}/token`;
    stack.handlers.mcp = stack.newMcp(settings(faulty.url));
    const token = await sign({
      sub: 'oncall-dev',
      client_id: 'app',
      aud: stack.url,
      scope: 'notes:read',
      groups: ['oncall'],
    });
    asked.length = 0;
    const result = await stack.call('search_notes_tool', { query: 'deploy' }, { token });

    expect(result).toMatchObject({
      isError: true,
      value: { error: expect.stringMatching(error), hint: expect.stringMatching(hint) },
    });
    expect(result.value.error).toContain(who);
    expect(JSON.stringify(result)).not.toMatch(/inner|127\.0\.0\.1/);
    expect(JSON.stringify(stack.logs)).not.toContain(token);
    expect(stack.apiLog).toEqual([]);
    expect((await stack.audit())[0].reason).toBe(result.value.error);
  }

  test.each(FAULTS)('%s, the tool says so and whether to retry, after one request', async (_, given, error, hint) => {
    answer = given;
    await expectToolError(error, hint);
    expect(asked).toHaveLength(1);
  });

  test('is slow, the tool says to retry, after one request', async () => {
    const passTimeout = holdTimeouts();
    answer = () => new Promise(passTimeout);
    await expectToolError(/in time/, RETRY);
    expect(asked).toHaveLength(1);
  });

  test('is down, the tool says to retry', async () => {
    await faulty.stop();
    await expectToolError(/could not be reached/, RETRY);
    await faulty.resume();
  });

  if (who !== 'the sign-in provider') return;
  test('will not exchange the token, the tool says so', async () => {
    answer = () => ({ status: 400, body: { error: 'invalid_grant', error_description: 'inner detail' } });
    await expectToolError(/will not exchange your token/, /signed assertions/);
  });
});

test('a bad row from the API costs only itself, and a link that is not http is dropped', async () => {
  const row = (id, changes) => ({ id, owner: 'oncall', title: id, body: 'text', ...changes });
  const rows = [
    row('a', { title: null }),
    row('b', { url: 'javascript:alert(1)' }),
    row('c', { url: 'https://wiki.example/c' }),
  ];
  // As a firewall does, it refuses a request that has no User-Agent.
  const api = await own(
    serve(0, ({ headers }) => ({ status: headers['user-agent'] ? 200 : 403, body: { notes: rows, total: 3 } })),
  );
  const stack = await ownStack({ settings: { NOTES_API_URL: api.url } });
  expect((await stack.call('list_notes_tool', {})).value).toEqual([row('b'), rows[2]]);
});
