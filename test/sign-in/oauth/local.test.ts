import { ClientCredentialsProvider } from '@modelcontextprotocol/sdk/client/auth-extensions.js';
import { decodeJwt } from 'jose';
import { describe, expect, test } from 'vitest';
import { serve } from '../../../cli/terminal/loopback-server.ts';
import { hosted, remote, tool } from '../../../lib/index.ts';
import { fakeBrowser } from '../../support/browser.ts';
import { toolCall } from '../../support/events.ts';
import { startRemoteServer } from '../../support/remote-server.ts';
import { chooseAccount, oauthProvider, searchWith, signedInClient } from '../../support/sign-in.ts';
import { ids, own, ownStack, sharedStack } from '../../support/use.ts';
import { newAssistant, postForm, skipSeconds } from '../assistant.ts';

const stack = sharedStack({ sampleApi: true });
const ONCALL = { account: 'oncall-dev' };

async function withoutChallenge(url, init) {
  const response = await fetch(url, init);
  const headers = [...response.headers].filter(([name]) => name !== 'www-authenticate');
  return new Response(response.body, { status: response.status, headers });
}

describe.each([
  ['with the challenge', fetch],
  ['with the challenge stripped', withoutChallenge],
])('given only the URL, %s', (_, fetch) => {
  test('a stock client signs a person in with PKCE, and searches', async () => {
    const provider = oauthProvider();
    const client = await signedInClient(stack.url, provider, { browse: chooseAccount('platform-dev'), fetch });
    expect(await searchWith(client, 'bastion')).toEqual(['n3']);
    expect(provider.kept.authorizationUrl.searchParams.get('code_challenge_method')).toBe('S256');
    expect((await stack.audit())[0]).toMatchObject({
      principal: 'person:platform-dev',
      client: provider.kept.client.client_id,
    });
  });

  test('it does so at /mcp too', async () => {
    const browse = chooseAccount('platform-dev');
    const client = await signedInClient(new URL('/mcp', stack.url), oauthProvider(), { browse, fetch });
    expect(await searchWith(client, 'bastion')).toEqual(['n3']);
  });

  test('a job signs in with client credentials, and searches', async () => {
    const provider = new ClientCredentialsProvider({
      clientId: 'nightly-job',
      clientSecret: 'local-secret',
      expectedIssuer: stack.parts.gateway.url,
    });
    expect(await searchWith(await signedInClient(stack.url, provider, { fetch }), 'deploy')).toEqual(['n2']);
    expect((await stack.audit())[0]).toMatchObject({ principal: 'service:nightly-job', client: 'nightly-job' });
  });
});

test("a job that pins the provider's issuer keeps it, if it also names it as the server that it has discovered", async () => {
  const { url } = stack.parts.issuer;
  const job = new ClientCredentialsProvider({
    clientId: 'nightly-job',
    clientSecret: 'local-secret',
    expectedIssuer: url,
  });
  job.discoveryState = () => ({ authorizationServerUrl: url });
  expect(await searchWith(await signedInClient(stack.url, job), 'deploy')).toEqual(['n2']);
});

test('a client whose token is no longer good renews it without the person', async () => {
  const provider = oauthProvider();
  await (await signedInClient(stack.url, provider, { browse: chooseAccount('oncall-dev') })).close();
  provider.kept.tokens.access_token = 'spent';
  expect(await searchWith(await signedInClient(stack.url, provider), 'deploy')).toEqual(['n2']);
});

test('the page does not sign a service account in', async () => {
  const signingIn = signedInClient(stack.url, oauthProvider(), { browse: chooseAccount('nightly-job') });
  await expect(signingIn).rejects.toThrow('no such account');
});

test('the sample accounts can be chosen for half an hour', async () => {
  const [assistant, browser] = [await newAssistant(stack), fakeBrowser()];
  const stopAt = ({ pathname }) => pathname.startsWith('/interaction/');
  const { url } = await browser.follow(assistant.authorizationUrl(), { stopAt });
  skipSeconds(29 * 60);
  expect(await assistant.redeem(await browser.follow(url, ONCALL))).toMatchObject({ status: 200 });
});

test.each([1, 2, 3, 4, 5])(
  'a second click on an account, after %i steps of the first, still signs in',
  async (steps) => {
    const [assistant, browser] = [await newAssistant(stack), fakeBrowser()];
    const stopAt = ({ pathname }) => pathname.startsWith('/interaction/');
    const { url } = await browser.follow(assistant.authorizationUrl(), { stopAt });
    let first = await browser.request(url, ONCALL);
    for (let step = 1; step < Math.min(steps, 4); step++) first = await browser.request(first.next);
    const early = steps === 5 && (await assistant.redeem({ url: first.next }));
    const second = await browser.follow((await browser.request(url, ONCALL)).next);
    if (early) expect(second.text).toContain('You are signed in');
    expect(await assistant.refresh(early || (await assistant.redeem(second)))).toMatchObject({ status: 200 });
  },
);

test("a job with a wrong secret gets the issuer's refusal", async () => {
  const form = { grant_type: 'client_credentials', client_id: 'nightly-job', client_secret: 'wrong' };
  expect(await postForm(stack, '/oauth/token', form)).toMatchObject({ status: 401, error: 'invalid_client' });
});

test("the team's API gets a token that names the person, even after the issuer's first one has expired", async () => {
  const assistant = await newAssistant(stack);
  const tokens = await assistant.signIn({}, ONCALL);
  skipSeconds(7200);
  const { access_token: token } = await assistant.refresh(tokens);
  expect(ids(await stack.call('search_notes_tool', { query: 'deploy' }, { token }))).toEqual(['n2']);
  expect(JSON.stringify(stack.apiLog.at(-1))).toContain('oncall-dev');
});

test('hosted and remote services each get a token from the issuer for that person, never ours', async () => {
  const server = await own(startRemoteServer());
  const sent = [];
  const api = await own(serve(0, ({ headers }) => sent.push(headers.authorization) && { status: 200, body: {} }));
  const as = (url) => ({ allow: ['oncall'], api: { url, credential: 'caller' } });
  const echo = tool({ name: 'echo', description: 'Asks the API.', run: (_, { api }) => api.get({ path: ['me'] }) });
  const services = {
    rota: hosted({ ...as(api.url), tools: [echo] }),
    db: remote({ ...as(server.url), tools: { count: { writes: false } } }),
  };
  const several = await ownStack({ config: { services }, settings: { NOTES_API_CREDENTIAL: 'exchange' } });
  const assistant = await newAssistant(several);

  for (const [service, name] of [
    ['rota', 'echo'],
    ['db', 'count'],
  ]) {
    const { access_token: token } = await assistant.signIn({ resource: several.url.replace('notes', service) }, ONCALL);
    expect((await several.send(toolCall(name, {}), { token, service })).json.result.isError).toBeFalsy();
  }
  sent.push(server.requests.at(-1).headers.authorization);
  const person = { iss: several.parts.issuer.url, sub: 'oncall-dev' };
  expect(sent.map((header) => decodeJwt(header.slice('Bearer '.length)))).toMatchObject([
    { ...person, aud: api.url },
    { ...person, aud: server.url },
  ]);
});

test.each([
  ['resource', 'invalid_target', (query) => query.set('resource', stack.url)],
  ['no openid', 'invalid_scope', (query) => [query.set('scope', 'groups'), query.delete('nonce')]],
])('the local issuer refuses the sign-in Lambda %s, as real ones do', async (_, error, change) => {
  const stopAt = ({ origin }) => origin === stack.parts.issuer.url;
  const { url } = await (await newAssistant(stack)).authorize({}, { stopAt });
  change(url.searchParams);
  expect((await fakeBrowser().follow(url, ONCALL)).url.searchParams.get('error')).toBe(error);
});

test('with NOTES_SIGN_IN=issuer an assistant signs in at the issuer itself', async () => {
  const direct = await ownStack({ settings: { NOTES_SIGN_IN: 'issuer' } });
  const provider = oauthProvider();
  const client = await signedInClient(direct.url, provider, { browse: chooseAccount('platform-dev') });
  expect(await searchWith(client, 'bastion')).toEqual(['n3']);
  expect(decodeJwt(provider.kept.tokens.access_token).iss).toBe(direct.parts.issuer.url);
});
