import { expect, test } from 'vitest';
import { askServers } from '../../../cli/project/lock-remote.ts';
import { LOCAL_STAGE } from '../../../lib/config/plan.ts';
import { checkedUrl } from '../../../lib/identity/oauth-client/discovery.ts';
import { knownClient } from '../../../lib/sign-in/accounts/third-party.ts';
import { rpc, toolCall } from '../../support/events.ts';
import { freePorts } from '../../support/processes.ts';
import { personalStack } from './stack.ts';

const stack = personalStack();
const send = async (message, as) => (await stack.send(message, { service: 'pager', as })).json.result;
const say = async (name, as) => (await send(toolCall(name, name === 'echo' ? { text: 'hi' } : {}), as)).content[0].text;

test('a remote server is listed before anyone connects, and then works from its URL alone', async () => {
  const hello = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  expect((await send(rpc('initialize', hello))).protocolVersion).toBe('2025-11-25');
  expect((await send(rpc('tools/list'))).tools.map(({ name }) => name)).toEqual(['echo', 'count']);
  expect(stack.party.received('/mcp')).toEqual([]);

  await stack.browser().connect(JSON.parse(await say('echo')).url);
  const resource = `${stack.party.url}/mcp`;
  expect(stack.party.received('/authorize')[0].form).toMatchObject({ resource, scope: 'tools' });
  expect([await say('echo'), await say('count')]).toEqual(['hi', '1']);

  await stack.connect('pager', 'oncall-dev');
  expect(await say('count', 'oncall-dev')).toBe('1');
  expect(stack.party.received('/register')).toHaveLength(1);

  stack.party.grants.at(-1).ended = true;
  expect(JSON.parse(await say('count', 'oncall-dev')).error).toBe('account not connected');
  expect(stack.party.received('/token').at(-1).form).toMatchObject({ grant_type: 'refresh_token', resource });
});

test('with a refused token a remote read goes on, and a new connection gets a new session', async () => {
  await stack.connect('pager');
  expect([await say('count'), await say('echo')]).toEqual(['1', 'hi']);
  stack.party.grants.at(-1).access = 'another';
  expect(await say('echo')).toBe('hi');
  await stack.browser().press(await stack.browser().open(new URL('/oauth/account', stack.url)), 'disconnect');
  await stack.connect('pager');
  expect(await say('count')).toBe('1');
});

test('a server that has forgotten our registration is registered with again at the second try', async () => {
  await stack.connect('pager', 'oncall-dev');
  stack.party.clients.clear();
  expect((await stack.connect('pager')).text).toContain('invalid_client');
  expect((await stack.connect('pager')).title).toBe('Your account for pager is connected');
});

test.each([
  [{ about: { resource: 'http://127.0.0.1/other' } }, 'is for another resource'],
  [
    { metadata: { issuer: 'http://127.0.0.1/other' } },
    'two different issuers, so its config needs authorizeUrl, tokenUrl and clientId',
  ],
  [
    { metadata: { code_challenge_methods_supported: undefined } },
    'no PKCE with S256, so its config needs authorizeUrl',
  ],
  [{ metadata: { authorization_endpoint: 'javascript:alert(1)' } }, 'not an https URL'],
  [{ metadata: { code_challenge_methods_supported: ['plain'] } }, 'offers no PKCE'],
  [{ metadata: { registration_endpoint: undefined } }, 'the config needs a clientId'],
  [
    { instead: (path) => (path.includes('well-known') ? { status: 307, headers: { location: '/moved' } } : undefined) },
    'was not found',
  ],
])('metadata that cannot be trusted or used is named, and nobody is sent on (%#)', async (change, cause) => {
  Object.assign(stack.party.state, change);
  expect((await stack.connect('pager')).text).toContain(cause);
  expect([...stack.party.received('/authorize'), ...stack.party.received('/moved')]).toEqual([]);
});

test('an answer that names another issuer is not redeemed', async () => {
  const { url } = await stack.connect('pager', undefined, ({ pathname }) => pathname === '/oauth/connected/pager');
  url.searchParams.set('iss', 'https://other.example');
  expect((await stack.browser().open(url)).status).toBe(403);
  expect(stack.party.received('/token')).toEqual([]);
});

test('a server elsewhere may name only https addresses, and none on this machine', () => {
  const party = { service: 'pager', url: 'https://pager.example/mcp', plaintext: false };
  for (const url of ['http://sso.example', 'https://localhost', 'https://127.1', 'https://a:b@sso.example', 'x'])
    expect(() => checkedUrl(party, url)).toThrow('not an https URL');
  const internal = { ...party, url: 'http://pager.internal/mcp', plaintext: true };
  expect(checkedUrl(internal, 'http://pager.internal:81/token')).toBe('http://pager.internal:81/token');
  expect(() => checkedUrl(internal, 'http://sso.internal')).toThrow('not an https URL');
  expect(checkedUrl(party, 'https://sso.example/token')).toBe('https://sso.example/token');
});

test('our metadata document stands in for a registration where the server reads such, and can reach it', async () => {
  const document = new URL('/oauth/client/pager', stack.url).href;
  const redirect_uris = [new URL('/oauth/connected/pager', stack.url).href];
  // Accounts that release 0.2 connected still refresh as this client.
  const first = new URL('/oauth/client.json', stack.url).href;
  expect((await (await fetch(first)).json()).client_id).toBe(first);
  expect(await (await fetch(document)).json()).toMatchObject({ client_id: document, redirect_uris });
  const client = (url, takesDocuments) => knownClient({ config: {} }, { takesDocuments }, url)?.id;
  const published = 'https://notes.example/oauth/client/pager';
  expect([client(published, true), client(published, false), client(document, true)]).toEqual([
    published,
    undefined,
    undefined,
  ]);
});

test('lock signs the operator in through a browser, or names the variable for a token', async () => {
  const { config } = stack.build;
  expect((await askServers(config, LOCAL_STAGE, 'pager', (url) => fetch(url))).pager).toHaveLength(3);
  await expect(askServers(config, LOCAL_STAGE)).rejects.toMatchObject({
    sentence: expect.stringContaining('LOCK_TOKEN_PAGER'),
  });
});

test("the URL's query is sent, and is no part of the resource", async () => {
  await stack.connect('pager');
  expect(await say('echo')).toBe('hi');
  expect(new Set(stack.party.received('/mcp').map(({ target }) => target))).toEqual(new Set(['/mcp?read_only=true']));
  expect(stack.party.received('/token')[0].form.resource).toBe(`${stack.party.url}/mcp`);
});

test('lock signs in at each server in turn on a fixed port, and takes an answer at its own redirect alone', async () => {
  const { pager } = stack.build.config.services;
  const [port, seen] = [await freePorts(), []];
  async function browse(url) {
    const back = (await fetch(url, { redirect: 'manual' })).headers.get('location');
    seen.push([back.split('?')[0], (await fetch(back.replace(/connected\/\w+/, 'connected/other'))).status]);
    await fetch(back, { headers: { connection: 'close' } });
  }
  const listed = await askServers({ services: { one: pager, two: pager } }, LOCAL_STAGE, undefined, browse, port);
  expect(Object.keys(listed)).toEqual(['one', 'two']);
  expect(seen).toEqual(['one', 'two'].map((name) => [`http://127.0.0.1:${port}/oauth/connected/${name}`, 404]));
});
