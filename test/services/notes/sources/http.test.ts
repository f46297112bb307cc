import fc from 'fast-check';
import { createRemoteJWKSet, jwtVerify } from 'jose';
import { describe, expect, test } from 'vitest';
import { serve } from '../../../../cli/terminal/loopback-server.ts';
import { cachedCredentials } from '../../../../lib/identity/credentials/cache.ts';
import { startMockIssuer } from '../../../support/mock-issuer.ts';
import { FAKE_KEY, ids, own, ownStack, SEEDED, sharedStack } from '../../../support/use.ts';

describe.each(['exchange', 'assertion'])('the sample API, by %s', (NOTES_API_CREDENTIAL) => {
  const stack = sharedStack({ sampleApi: true, settings: { NOTES_API_CREDENTIAL, NOTES_RATE_LIMIT: '9999' } });

  test.each([
    ['oncall-dev', 'person:oncall-dev', ['n1', 'n2']],
    ['platform-dev', 'person:platform-dev', ['n1', 'n2', 'n3']],
    ['nightly-job', 'service:nightly-job', ['n1', 'n2']],
  ])('is called as %s, and logs that name', async (as, caller, readable) => {
    expect(ids(await stack.call('list_notes_tool', {}, { as }))).toEqual(readable);
    expect(ids(await stack.call('search_notes_tool', { query: 'deploy' }, { as }))).toEqual(['n2']);
    const { value } = await stack.call('get_note_tool', { note_id: 'n3' }, { as });
    expect(value.id ?? value.error).toBe(readable.includes('n3') ? 'n3' : 'not found');
    expect(stack.apiLog.slice(-3).map((entry) => entry.caller)).toEqual([caller, caller, caller]);
  });

  test('is paged through, each note once', async () => {
    const first = await stack.call('list_notes_tool', { limit: 2 });
    const second = await stack.call('list_notes_tool', { limit: 2, cursor: first.structuredContent.next_cursor });
    expect([...ids(first), ...ids(second)]).toEqual(['n1', 'n2', 'n3']);
    expect(second.structuredContent.next_cursor).toBeUndefined();
  });

  test("refuses the assistant's own token", async () => {
    const headers = { authorization: `Bearer ${await stack.token('platform-dev')}` };
    expect((await fetch(`${stack.parts.sampleApi.url}/notes`, { headers })).status).toBe(401);
  });

  test('cannot be made to match everything', async () => {
    const piece = fc.constantFrom(
      'zz',
      'OR',
      'or',
      'NOT',
      '*',
      '-',
      'title:',
      'title: ',
      ' ',
      ' ',
      '&q=',
      '#',
      '?',
      'a',
      '＊',
      '.',
    );
    const before = stack.apiLog.length;
    const property = fc.asyncProperty(fc.array(piece, { minLength: 1, maxLength: 5 }), async (pieces) => {
      const result = await stack.call('search_notes_tool', { query: pieces.join('') });
      expect(result.isError ? [] : result.value).toEqual([]);
    });
    await fc.assert(property, { ...SEEDED, numRuns: 120 });
    const queries = stack.apiLog.slice(before).map(({ query }) => new URLSearchParams(query).getAll('q'));
    expect(queries.length).toBeGreaterThan(10);
    for (const query of queries) expect(query).toEqual([expect.stringMatching(/^\w+( \w+)*$/)]);
  });

  test('cannot be reached at another path', async () => {
    const hostile = [
      '..',
      '.',
      '../search',
      '..%2Fsearch',
      '%2e%2e',
      'n1/../n2',
      'n1?q=*',
      'n1#',
      '..\\search',
      '．．',
      'n1;a',
    ];
    const before = stack.apiLog.length;
    for (const note_id of [...hostile, 'no such &note']) {
      expect((await stack.call('get_note_tool', { note_id })).value.error).toBe('not found');
    }
    expect(stack.apiLog.slice(before)).toMatchObject([{ path: '/notes/no such &note', query: '' }]);
  });
});

async function withOwnApi(answer, NOTES_API_CREDENTIAL = 'assertion') {
  const credentials = [];
  const api = await own(
    serve(0, ({ headers }) => {
      credentials.push(headers.authorization.replace('Bearer ', ''));
      return { status: 200, body: answer };
    }),
  );
  return { api, credentials, stack: await ownStack({ settings: { NOTES_API_URL: api.url, NOTES_API_CREDENTIAL } }) };
}

const EMPTY = { notes: [], total: 0 };

test("an assertion names the principal for five minutes, and verifies with the gateway's published key", async () => {
  const { api, credentials, stack } = await withOwnApi(EMPTY);
  await stack.call('list_notes_tool', {}, { as: 'nightly-job' });
  const issuer = new URL(stack.url).origin;
  const keys = createRemoteJWKSet(new URL('/.well-known/jwks.json', issuer));
  const { payload } = await jwtVerify(credentials[0], keys, { issuer, audience: api.url });
  expect(payload).toMatchObject({
    sub: 'service:nightly-job',
    kind: 'service',
    client_id: 'nightly-job',
    owners: ['oncall'],
  });
  expect(payload.exp - payload.iat).toBe(300);
});

test.each(['exchange', 'assertion'])(
  'by %s, a credential is kept for its caller alone, and opens no gateway',
  async (way) => {
    const { credentials, stack } = await withOwnApi(EMPTY, way);
    for (const as of ['oncall-dev', 'platform-dev', 'oncall-dev']) await stack.call('list_notes_tool', {}, { as });
    expect(credentials[2]).toBe(credentials[0]);
    expect(credentials[1]).not.toBe(credentials[0]);
    expect(credentials).not.toContain(await stack.token('oncall-dev'));
    expect((await stack.send('{}', { token: credentials[0] })).status).toBe(401);
  },
);

test('a kept credential is dropped shortly before it expires, and the cache is bounded', async () => {
  let time = 0;
  let made = 0;
  const credentials = cachedCredentials(
    async () => ({ token: `t${++made}`, lifeSeconds: 60 }),
    () => time,
  );
  const get = (id) => credentials.get({ principal: { id }, token: id }, 'api');
  await get('a');
  time = 29_000;
  expect(await get('a')).toBe('t1');
  time = 31_000;
  expect(await get('a')).toBe('t2');
  for (let n = 0; n < 500; n++) await get(`other${n}`);
  expect(await get('a')).toBe('t503');
});

test('what an API sends is checked, redacted and cut like any note, even if it ignores the owners', async () => {
  const mine = {
    id: 1,
    owner: 'OnCall',
    title: 'mine',
    body: `${FAKE_KEY} ${'word '.repeat(9000)}`,
    internal: 'hidden',
  };
  const theirs = { id: 2, owner: 'platform', title: 'hidden', body: 'hidden' };
  const { stack } = await withOwnApi({ notes: [theirs, mine], total: 2, ...theirs });
  const listed = await stack.call('list_notes_tool', {}, { as: 'oncall-dev' });
  expect(listed.value).toMatchObject([
    { id: '1', owner: 'oncall', truncated: true, body: expect.stringMatching(/^\[redacted: /) },
  ]);
  expect(listed.content[0].text.length).toBeLessThan(8000);
  expect(listed.structuredContent.total).toBeUndefined();
  expect(JSON.stringify(listed)).not.toMatch(/hidden|AKIA/);
  expect((await stack.call('get_note_tool', { note_id: '2' }, { as: 'oncall-dev' })).value.error).toBe('not found');
});

test("a token can be exchanged at the API's own authorization server, with the secret from SSM", async () => {
  const exchanger = await own(startMockIssuer());
  const forms = [];
  exchanger.onToken = (form) => {
    forms.push(Object.fromEntries(form));
    return { status: 200, body: { access_token: form.get('subject_token'), token_type: 'Bearer' } };
  };
  const settings = { NOTES_EXCHANGE_ISSUER: exchanger.url, NOTES_API_AUDIENCE: 'api://notes', NOTES_API_SCOPE: 'read' };
  const stack = await ownStack({ sampleApi: true, settings: { ...settings, NOTES_API_CREDENTIAL: 'exchange' } });
  const { value } = await stack.call('list_notes_tool');
  const subject_token = await stack.token('platform-dev');
  expect(forms).toMatchObject([
    { subject_token, audience: 'api://notes', scope: 'read', client_secret: 'local-secret' },
  ]);
  expect(value.error).toContain('gave your own token back');
  expect(stack.apiLog).toEqual([]);
});
