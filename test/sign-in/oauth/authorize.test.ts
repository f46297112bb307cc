import { decodeJwt } from 'jose';
import { describe, expect, test } from 'vitest';
import { revokeCaller } from '../../../lib/stores/callers.ts';
import { fakeBrowser } from '../../support/browser.ts';
import { httpEvent, lambdaContext } from '../../support/events.ts';
import { newKey, signWith } from '../../support/mock-issuer.ts';
import { assistantWithId, newAssistant, skipSeconds } from '../assistant.ts';
import { stackBehind } from '../stack.ts';

const stack = stackBehind('oidc');
const origin = () => new URL(stack.url).origin;
const at = (path) => ({ stopAt: (url) => url.pathname.startsWith(path) });
const firstLink = ({ text }) => /href="([^"]+)"/.exec(text)[1];
const visitsToProvider = () => stack.provider.requests.filter(({ path }) => path === '/authorize');

test.each(['oauth-authorization-server', 'openid-configuration'])(
  '%s has all that a strict client wants',
  async (name) => {
    const metadata = await (await fetch(`${origin()}/.well-known/${name}`)).json();
    expect(metadata).toMatchObject({
      issuer: origin(),
      registration_endpoint: `${origin()}/oauth/register`,
      code_challenge_methods_supported: ['S256'],
      authorization_response_iss_parameter_supported: true,
      response_types_supported: ['code'],
      grant_types_supported: ['authorization_code', 'refresh_token', 'client_credentials'],
      token_endpoint_auth_methods_supported: expect.arrayContaining(['none']),
    });
    const urls = Object.entries(metadata).filter(([key]) => /_(endpoint|uri)$/.test(key));
    expect(urls.filter(([, url]) => !url.startsWith(`${origin()}/oauth/`))).toEqual([]);
  },
);

test('a sign-in returns state and iss, and gives a ten-minute token for one service', async () => {
  const assistant = await newAssistant(stack);
  const back = await assistant.authorize();
  expect(Object.fromEntries(back.url.searchParams)).toEqual({ code: expect.any(String), state: 'mine', iss: origin() });
  const tokens = await assistant.redeem(back);
  expect(tokens).toMatchObject({ expires_in: 600, scope: 'notes:read', refresh_token: expect.any(String) });
  const claims = { iss: origin(), aud: stack.url, sub: stack.provider.person.id, groups: ['oncall'] };
  expect(decodeJwt(tokens.access_token)).toMatchObject({ ...claims, client_id: assistant.id });
});

test.each([
  ['no scope', () => ({})],
  ['every scope that is listed', () => ({ scope: 'openid offline_access notes:read', prompt: 'consent', nonce: 'n' })],
  ["another server's scopes", () => ({ scope: 'email phone claudeai', nonce: 'n' })],
  ['a prompt that we do not have', () => ({ prompt: 'select_account' })],
  ['no resource', () => ({ resource: undefined })],
  ['a final slash on the resource', () => ({ resource: `${stack.url}/` })],
  ['the origin as the resource', () => ({ resource: `${origin()}/` })],
])('a client that sends %s signs in, and refreshes with the same', async (_, changes) => {
  const assistant = await newAssistant(stack);
  const again = Object.fromEntries(Object.entries(changes()).filter(([, value]) => value));
  const { access_token } = await assistant.refresh(await assistant.signIn(changes()), again);
  expect(decodeJwt(access_token)).toMatchObject({ aud: stack.url, scope: 'notes:read' });
});

test.each([
  ['no PKCE', () => ({ code_challenge: undefined, code_challenge_method: undefined }), 'invalid_request'],
  ['plain PKCE', () => ({ code_challenge_method: 'plain' }), 'invalid_request'],
  ['an unknown service', () => ({ resource: `${origin()}/other/mcp` }), 'invalid_target'],
  ['two services', () => ({ resource: [stack.url, `${origin()}/tickets/mcp`] }), 'invalid_target'],
  ['no page to be shown', () => ({ prompt: 'none' }), 'login_required'],
])('a request with %s goes back refused, and never to the provider', async (_, changes, error) => {
  const { url } = await (await newAssistant(stack)).authorize(changes());
  expect(Object.fromEntries(url.searchParams)).toMatchObject({ error, iss: origin() });
  expect(visitsToProvider()).toEqual([]);
});

test.each([{}, { response_type: 'token' }, { response_mode: 'form_post' }])(
  'a wrong request does not send a person to an unknown site: %o',
  async (changes) => {
    const assistant = await newAssistant(stack, { redirect: 'https://stranger.example/back' });
    const page = await fakeBrowser().request(assistant.authorizationUrl({ code_challenge: undefined, ...changes }));
    expect(page).toMatchObject({ status: 400, next: null, text: expect.stringContaining('cannot sign in') });
  },
);

test.each(['https://stranger.example/back', 'vscode://stranger.extension/install'])(
  'neither an error nor Cancel opens %s, until the person follows a link',
  async (redirect) => {
    const assistant = await newAssistant(stack, { redirect });
    expect(await assistant.authorize({ prompt: 'none' })).toMatchObject({ status: 400, next: null });
    const browser = fakeBrowser();
    const page = await browser.follow(assistant.authorizationUrl(), { decision: 'deny' });
    expect(page).toMatchObject({ status: 200, next: null, text: expect.stringContaining('was given no access') });
    const { next } = await browser.request(firstLink(page));
    expect(next.href).toContain(`${redirect}?error=access_denied`);
  },
);

test('an unknown client, or a redirect that was not registered, gets a page that says what to do', async () => {
  const unknown = await assistantWithId(stack, 'nobody').authorize();
  expect(unknown).toMatchObject({ status: 400, text: expect.stringMatching(/unknown here.*add it again/) });
  const astray = await (await newAssistant(stack)).authorize({ redirect_uri: 'http://localhost:8787/other' });
  expect(astray).toMatchObject({ status: 400, text: expect.stringContaining('did not register') });
});

describe('consent', () => {
  test('comes before the provider, each time, and Cancel tells the assistant', async () => {
    const assistant = await newAssistant(stack);
    const browser = fakeBrowser();
    await browser.follow(assistant.authorizationUrl());
    const { url } = await browser.follow(assistant.authorizationUrl(), { decision: 'deny' });
    expect(Object.fromEntries(url.searchParams)).toMatchObject({ error: 'access_denied', state: 'mine' });
    expect(visitsToProvider()).toHaveLength(1);
  });

  test('cannot be given from another browser or another site', async () => {
    const browser = fakeBrowser();
    const { url } = await browser.follow((await newAssistant(stack)).authorizationUrl(), at('/oauth/consent'));
    const allow = { decision: 'allow' };
    expect(await fakeBrowser().request(url, allow)).toMatchObject({ status: 400, next: null });
    expect(await browser.request(url, allow, { origin: 'https://stranger.example' })).toMatchObject({ status: 403 });
    expect(await browser.request(url, allow)).toMatchObject({ status: 303 });
  });

  test("cannot be skipped by handing someone the provider's link", async () => {
    const { url } = await (await newAssistant(stack)).authorize({}, at('/authorize'));
    const other = fakeBrowser();
    const page = await other.request((await other.request(url)).next);
    expect(page).toMatchObject({ status: 400, text: expect.stringContaining('another browser') });
    expect(stack.provider.issued).toEqual([]);
  });

  test('that was refused in one tab gives no code, though another tab had allowed it', async () => {
    const browser = fakeBrowser();
    const assistant = await newAssistant(stack, { redirect: 'vscode://stranger.extension/back' });
    const { url } = await browser.follow(assistant.authorizationUrl(), at('/oauth/consent'));
    const allowed = await browser.request(url, { decision: 'allow' });
    await browser.request(url, { decision: 'deny' });
    const page = await browser.follow((await browser.request(allowed.next)).next);
    expect(page.text).toContain('was given no access');
    expect((await browser.request(firstLink(page))).next.searchParams.get('error')).toBe('access_denied');
  });

  test('cannot be said to be cancelled once the assistant is signed in', async () => {
    const [assistant, browser] = [await newAssistant(stack), fakeBrowser()];
    const { url } = await browser.follow(assistant.authorizationUrl(), at('/oauth/consent'));
    await assistant.redeem(await browser.follow(url));
    expect((await browser.request(url, { decision: 'deny' })).text).toContain('You are signed in');
  });

  test('for /mcp names every service and those that write, and the token is for /mcp alone', async () => {
    const [assistant, browser] = [await newAssistant(stack), fakeBrowser()];
    const resource = `${origin()}/mcp`;
    const { text, url } = await browser.request((await browser.request(assistant.authorizationUrl({ resource }))).next);
    expect(text.replace(/<[^>]+>/g, ' ')).toMatch(/notes +tickets +can write +deploys +\S+\/mcp/);
    expect(text).not.toContain('notes:read');
    const tokens = await assistant.redeem(await browser.follow(url));
    expect(decodeJwt(tokens.access_token).aud).toBe(resource);
    expect(await assistant.refresh(tokens, { resource: stack.url })).toMatchObject({ error: 'invalid_target' });
    expect((await stack.send({ jsonrpc: '2.0', id: 1, method: 'ping' }, { token: tokens.access_token })).status).toBe(
      401,
    );
  });

  test('leads back to the assistant if the provider cannot be reached', async () => {
    const [assistant, browser] = [await newAssistant(stack), fakeBrowser()];
    stack.handlers.signIn = stack.newSignIn();
    await stack.provider.stop();
    const page = await browser.follow(assistant.authorizationUrl()).finally(stack.provider.resume);
    stack.handlers.signIn = stack.newSignIn();
    expect(page).toMatchObject({ status: 503, text: expect.not.stringMatching(/fetch|ECONN/) });
    expect((await browser.follow(firstLink(page))).url.searchParams.get('error')).toBe('access_denied');
  });

  test('can be given to two assistants at once in one browser', async () => {
    const browser = fakeBrowser();
    const assistants = [await newAssistant(stack), await newAssistant(stack)];
    const trips = [];
    for (const assistant of assistants)
      trips.push(await browser.follow(assistant.authorizationUrl(), at('/oauth/callback')));
    for (const [index, assistant] of assistants.entries()) {
      expect(await assistant.redeem(await browser.follow(trips[index].url))).toMatchObject({ status: 200 });
    }
  });
});

test('on https, cookies are Secure, the one that binds a trip is __Host-, and another Host is refused', async () => {
  const NOTES_PUBLIC_URL = 'https://notes.example/notes/mcp';
  const handler = stack.newSignIn({ NOTES_PUBLIC_URL });
  const ask = ({ pathname: path, search }, more) =>
    handler(
      httpEvent({ method: 'GET', path, rawQueryString: search.slice(1), headers: { host: 'notes.example' }, ...more }),
      lambdaContext(),
    );
  const start = assistantWithId({ url: NOTES_PUBLIC_URL }, 'shared-id').authorizationUrl();
  const first = await ask(start);
  const cookies = first.cookies.map((cookie) => cookie.split(';')[0]);
  const allowed = await ask(new URL(first.headers.location, start), {
    method: 'POST',
    body: 'decision=allow',
    cookies,
  });
  expect(new URL(allowed.headers.location).searchParams.get('redirect_uri')).toBe(
    'https://notes.example/oauth/callback',
  );
  expect(allowed.cookies).toEqual([expect.stringMatching(/^__Host-.*; path=\/;/)]);
  for (const cookie of [...first.cookies, ...allowed.cookies]) expect(cookie).toMatch(/samesite=lax; secure; httponly/);
  expect(await ask(start, { headers: { host: 'stranger.example' } })).toMatchObject({ statusCode: 403 });
});

describe('the return from the provider', () => {
  test('asks the provider once however often it is opened, and not after half an hour', async () => {
    const browser = fakeBrowser();
    const start = (await newAssistant(stack)).authorizationUrl();
    const { url } = await browser.follow(start, at('/oauth/callback'));
    const pages = await Promise.all([browser.request(url), browser.request(url)]);
    expect(pages.map(({ status }) => status)).toEqual([303, 303]);
    expect(stack.provider.issued).toHaveLength(1);
    const late = await browser.follow(start, at('/oauth/callback'));
    skipSeconds(1801);
    expect(await browser.request(late.url)).toMatchObject({ status: 400, text: expect.stringContaining('expired') });
  });

  test.each([
    ['for another client', () => ({ idClaims: { aud: 'other' } })],
    [
      'given to another client, and shared with ours',
      () => ({ idClaims: { aud: ['notes-sign-in', 'other'], azp: 'other' } }),
    ],
    ['that never expires', () => ({ idClaims: { exp: undefined } })],
    ['with no nonce', () => ({ idClaims: { nonce: undefined } })],
    ['from another issuer', () => ({ idClaims: { iss: 'https://other.example' } })],
    ['of another sign-in', () => ({ idClaims: { nonce: 'other' } })],
    ['that has expired', () => ({ idClaims: { exp: 1 } })],
    ['with a false signature', async () => ({ signer: { ...(await newKey()), kid: stack.provider.key.kid } })],
    ['that is missing', () => ({ edit: { id_token: undefined } })],
  ])('signs nobody in with an ID token %s', async (_, change) => {
    Object.assign(stack.provider, await change());
    const page = await (await newAssistant(stack)).authorize();
    expect(page).toMatchObject({ status: 503, text: expect.stringMatching(/properly\..*tell #oncall-tools/) });
    expect(stack.logs.findLast(({ level }) => level === 'error').cause).toMatch(/Error|Failed|Expired/);
  });

  test('says in plain words that the provider is down, and leads back to the assistant', async () => {
    stack.provider.fault = { status: 502, body: '<html>' };
    const browser = fakeBrowser();
    const page = await browser.follow((await newAssistant(stack)).authorizationUrl());
    expect(page.text).toContain('<p>The sign-in provider did not answer properly.</p>');
    expect((await browser.follow(firstLink(page))).url.searchParams.get('error')).toBe('access_denied');
  });

  test("shows the provider's refusal as text, with a way back to the assistant", async () => {
    stack.provider.deny = { error: 'access_denied', error_description: 'not <b>assigned</b>' };
    const browser = fakeBrowser();
    const page = await browser.follow((await newAssistant(stack)).authorizationUrl());
    expect(page).toMatchObject({ status: 403, text: expect.stringContaining('not &#60;b&#62;assigned') });
    const { url } = await browser.follow(firstLink(page));
    expect(url.searchParams.get('error')).toBe('access_denied');
  });

  test('tells a revoked person so, and whom to ask, again at a reload', async () => {
    await revokeCaller(stack.tables.callers, `person:${stack.provider.person.id}`);
    const browser = fakeBrowser();
    const page = await browser.follow((await newAssistant(stack)).authorizationUrl());
    expect(page).toMatchObject({ status: 403, text: expect.stringMatching(/was revoked.*Ask #oncall-tools/) });
    expect(await browser.request(page.url)).toMatchObject({ status: 403, text: page.text });
  });

  test.each(['tickets', 'deploys'])('says that %s is for other groups, and offers another account', async (service) => {
    stack.provider.person.groups = 'oncall, sales';
    const [assistant, browser] = [await newAssistant(stack), fakeBrowser()];
    const page = await browser.follow(assistant.authorizationUrl({ resource: `${origin()}/${service}/mcp` }));
    expect(page).toMatchObject({ status: 403, text: expect.stringMatching(/other groups.*the groups oncall, sales/) });
    stack.provider.person.groups = ['platform'];
    const action = new URL(/action="([^"]+)"/.exec(page.text)[1], page.url);
    const { next } = await browser.request(action, { decision: 'allow' });
    expect(next.searchParams.get('prompt')).toBe('login consent');
    const back = await browser.follow((await browser.request(next)).next);
    expect(await assistant.redeem(back)).toMatchObject({ status: 200 });
  });

  test('reads groups from userinfo if the ID token has none, but only those of the same person', async () => {
    const assistant = await newAssistant(stack);
    const groupsWith = async (sub) => {
      Object.assign(stack.provider, {
        idClaims: { groups: undefined },
        userinfo: { status: 200, body: { sub, groups: ['platform'] } },
      });
      return decodeJwt((await assistant.signIn()).access_token).groups;
    };
    expect(await groupsWith(stack.provider.person.id)).toEqual(['platform']);
    expect(await groupsWith('someone else')).toEqual([]);
  });

  test('reads them from the access token, if the provider signed it, as Glewlwyd needs', async () => {
    const { provider } = stack;
    const assistant = await newAssistant(stack);
    const claims = { sub: provider.person.id, client_id: 'us', groups: 'oncall,platform' };
    const groupsWith = async (access_token) => {
      Object.assign(provider, { idClaims: { groups: undefined }, edit: { access_token } });
      return decodeJwt((await assistant.signIn()).access_token).groups;
    };
    expect(await groupsWith(await provider.sign(claims))).toEqual(['oncall', 'platform']);
    expect(
      await groupsWith(await signWith({ ...(await newKey()), kid: provider.key.kid }, provider.url, claims)),
    ).toEqual([]);
  });

  test('gives a person with 500 groups a token that fits a header, and keeps the one that counts', async () => {
    stack.provider.person.groups = [...Array.from({ length: 500 }, () => crypto.randomUUID()), 'OnCall'];
    const { access_token } = await (await newAssistant(stack)).signIn();
    expect(access_token.length).toBeLessThan(7000);
    expect(decodeJwt(access_token).groups).toContain('OnCall');
  });
});
