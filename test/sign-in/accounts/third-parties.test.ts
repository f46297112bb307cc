import { describe, expect, test } from 'vitest';
import { revokeAccess } from '../../../cli/operate/callers.ts';
import { serve } from '../../../cli/terminal/loopback-server.ts';
import { parseConfig } from '../../../lib/config/schema/parse.ts';
import { hosted, remote, secret, tool } from '../../../lib/index.ts';
import { connectedServices } from '../../../lib/stores/connections.ts';
import { toolCall } from '../../support/events.ts';
import { THEIR_CLIENT } from '../../support/third-party.ts';
import { own } from '../../support/use.ts';
import { personalStack } from './stack.ts';

const stack = personalStack();
const PERSON = 'person:platform-dev';
const at = (path) => new URL(path, stack.url).href;
const accountPage = () => stack.browser().open(at('/oauth/account'));
const disconnect = async () => stack.browser().press(await accountPage(), 'disconnect');
const echo = async () =>
  (await stack.send(toolCall('echo', { text: 'hi' }), { service: 'pager' })).json.result.content[0].text;
const answerAt = (path, answer) =>
  Object.assign(stack.party.state, { instead: (asked) => (asked === path ? answer : undefined) });
const withClient = (personal) => (service) => ({ ...service, api: { ...service.api, credential: { personal } } });
const ourApp = () => ({
  clientId: THEIR_CLIENT.id,
  secret: secret('APP_SECRET'),
  tokenUrl: `${stack.party.url}/token`,
});

describe('a redirect', () => {
  test("is each service's own, and the connect page says to register it", async () => {
    expect((await stack.browser().open(at('/oauth/connect/tickets'))).text).toMatch(/connected\/tickets.*registered/);
    for (const service of ['tickets', 'pager']) await stack.connect(service);
    const redirects = stack.party.received('/authorize').map(({ form }) => form.redirect_uri);
    expect(redirects).toEqual([at('/oauth/connected/tickets'), at('/oauth/connected/pager')]);
  });

  test.each(['/oauth/connected/tickets', '/oauth/connected'])(
    "keeps a code that came to %s from the server that sent the person on to another's provider",
    async (path) => {
      stack.party.state.instead = (asked, form) => {
        if (asked !== '/authorize' || form.client_id === THEIR_CLIENT.id) return undefined;
        const query = new URLSearchParams({ ...form, client_id: THEIR_CLIENT.id, redirect_uri: at(path) });
        return { status: 302, headers: { location: `/authorize?${query}` } };
      };
      const page = await stack.connect('pager');
      expect(page).toMatchObject({ status: 403, text: expect.stringContaining('another address') });
      expect((await stack.browser().open(at(`/oauth/connected/pager${page.url.search}`))).status).toBe(403);
      expect(stack.party.received('/token')).toEqual([]);
    },
  );
});

describe('a config', () => {
  const parse = (api) => () =>
    parseConfig({ services: { db: remote({ allow: ['a'], api, tools: { ask: { writes: false } } }) } });
  const url = 'https://db.example/mcp';

  test('with a secret must say where it goes', () => {
    const personal = { clientId: 'app', secret: secret('APP') };
    expect(parse({ url, credential: { personal } })).toThrow(/tokenUrl: is required with a secret/);
    expect(parse({ url, credential: { personal: { ...personal, tokenUrl: `${url}/token` } } })).not.toThrow();
  });

  test("may have a query in a remote server's URL alone, and no key in it", () => {
    expect(parse({ url: { prod: `${url}?read_only=true&max_tokens=5` }, credential: 'none' })).not.toThrow();
    for (const query of ['api_key=x', 'a=b&accessToken=x'])
      expect(parse({ url: `${url}?${query}`, credential: 'none' })).toThrow(/no key in its query/);
    const tools = [tool({ name: 'ask', description: 'Asks.', run: () => 1 })];
    const db = hosted({ allow: ['a'], api: { url: `${url}?a=b`, credential: 'none' }, tools });
    expect(() => parseConfig({ services: { db } })).toThrow(/no login, query/);
  });

  test('with a client id must say which of several issuers it is for', async () => {
    stack.party.state.about = { authorization_servers: [stack.party.url, `${stack.party.url}/other`] };
    expect((await stack.connect('pager', 'oncall-dev')).title).toBe('Your account for pager is connected');
    await stack.deploy('pager', withClient({ clientId: THEIR_CLIENT.id }));
    expect((await stack.connect('pager')).text).toContain('several issuers, so its config needs authorizeUrl');
  });

  test('that comes to name the token URL which had been discovered disconnects nobody', async () => {
    const { tokenUrl, ...app } = ourApp();
    await stack.deploy('pager', withClient(app));
    await stack.connect('pager');
    await stack.deploy('pager', withClient({ ...app, tokenUrl }));
    expect(await echo()).toBe('hi');
  });
});

describe("the app's secret", () => {
  test("does not go to an address for revoking that the remote server's metadata names", async () => {
    const seen = [];
    const stranger = await own(serve(0, ({ body }) => seen.push(String(body)) && { status: 200 }));
    await stack.deploy('pager', withClient(ourApp()));
    stack.party.state.metadata = { revocation_endpoint: `${stranger.url}/revoke` };
    await stack.connect('pager');
    stack.party.state.metadata = {};
    await disconnect();
    expect([seen, stack.party.grants.at(-1).ended]).toEqual([[], true]);
  });

  test('does not go to the server of an earlier config', async () => {
    await stack.connect();
    await stack.deploy('tickets', withClient({ ...ourApp(), tokenUrl: 'http://127.0.0.1:9/token' }));
    expect((await stack.ask()).error).toBe('account not connected');
    expect(stack.party.received('/revoke').map(({ form }) => form.client_secret)).toEqual([undefined, undefined]);
  });
});

describe("where a reply has a bot's token", () => {
  const bot = { ok: true, access_token: 'of-the-bot', token_type: 'bot', refresh_token: 'bot-refresh' };
  const authed_user = { id: 'U1', access_token: 'of-kim', token_type: 'user' };

  test.each([bot, { ok: true }])("the person's own is used", async (rest) => {
    stack.party.grants.push(
      { user: 'bot', access: 'of-the-bot', issued: [] },
      { user: 'kim', access: 'of-kim', issued: [] },
    );
    answerAt('/token', { status: 200, body: { ...rest, authed_user } });
    await stack.connect();
    expect((await stack.ask()).user).toBe('kim');
  });

  test('and none for the person, nothing is connected', async () => {
    answerAt('/token', { status: 200, body: { ...bot, authed_user: { id: 'U1' } } });
    expect((await stack.connect()).text).toContain('needs user_scope');
    expect((await stack.ask()).error).toBe('account not connected');
  });

  test('one that was stored is dropped, and not revoked for the whole workspace', async () => {
    answerAt('/token', { status: 200, body: { access_token: 'xoxb-1' } });
    await stack.connect();
    expect((await stack.ask()).error).toBe('account not connected');
    expect(stack.party.received('/revoke')).toEqual([]);
  });
});

describe('a service that leaves the config', () => {
  test('takes its grants with it, though it returns', async () => {
    for (const service of ['tickets', 'pager']) await stack.connect(service);
    await stack.deploy('described', (service) => service);
    await stack.deploy('tickets');
    await stack.deploy('tickets', (service) => service);
    expect([(await stack.ask()).error, await echo()]).toEqual(['account not connected', 'hi']);
    expect(stack.party.grants.at(-2).ended).toBe(true);
    expect((await stack.audit({ tool: 'disconnect' }))[0].arguments.cause).toBe('service removed');
    await stack.connect();
    expect((await stack.ask()).user).toBe('kim');
  });

  test('still shows on the account page, where its grant can be ended', async () => {
    await stack.deploy('pager', (service) => service);
    await stack.connect('pager');
    await stack.deploy('pager');
    expect((await accountPage()).text).toMatch(/pager.*no longer offered/);
    expect((await disconnect()).text).toContain('has taken its tokens back');
    expect((await accountPage()).text).not.toContain('pager');
  });

  test('has its grant revoked with the person, even if it left under an earlier release', async () => {
    await stack.connect('pager');
    await stack.deploy('pager');
    await revokeAccess({ ...stack.target, services: ['notes'] }, PERSON);
    expect(stack.party.grants.at(-1).ended).toBe(true);
    expect(await connectedServices(stack.tables.callers, PERSON)).toEqual([]);
  });
});

describe('insufficient_scope', () => {
  const wants = (scope) => ({
    status: 403,
    headers: { 'www-authenticate': `Bearer error="insufficient_scope", scope="${scope}"` },
  });

  test('from a remote server has the person allow more, once, and keeps what they had', async () => {
    await stack.connect('pager');
    answerAt('/mcp', wants('pages:write <b>'));
    const { error, url } = JSON.parse(await echo());
    expect(error).toBe('the token lacks a scope: this call needs pages:write');
    stack.party.state.instead = undefined;
    expect(await echo()).toBe('hi');
    expect((await stack.browser().open(url)).title).toBe('Allow pager more?');
    expect((await stack.browser().connect(url)).title).toBe('Your account for pager is connected');
    expect(stack.party.received('/authorize').at(-1).form.scope).toBe('tools pages:write');

    answerAt('/mcp', wants('pages:write'));
    expect(JSON.parse(await echo())).toEqual({ error, hint: expect.stringContaining('was asked for it') });
  });

  test('names the key to change where the config lists the scopes', async () => {
    await stack.connect();
    answerAt('/api/me', wants('admin'));
    expect(await stack.ask()).toEqual({
      error: expect.stringContaining('needs admin'),
      hint: expect.stringContaining('"scopes"'),
    });
    expect((await stack.browser().open(at('/oauth/connect/tickets'))).title).toMatch(/is connected/);
  });
});
