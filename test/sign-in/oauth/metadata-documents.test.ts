import { execFileSync } from 'node:child_process';
import { createServer } from 'node:https';
import { decodeJwt } from 'jose';
import { afterAll, expect, test, vi } from 'vitest';
import { tryMetadataDocument } from '../../../cli/commands/check/check.ts';
import { listen } from '../../../cli/terminal/loopback-server.ts';
import { fakeBrowser } from '../../support/browser.ts';
import { command } from '../../support/command.ts';
import { shared } from '../../support/use.ts';
import { assistantWithId } from '../assistant.ts';
import { stackBehind } from '../stack.ts';

/** A client's id must be https, so its site has a throwaway certificate, which this file's tests do not check. */
const site = shared(async () => {
  vi.stubEnv('NODE_TLS_REJECT_UNAUTHORIZED', '0');
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout -';
  const pem = execFileSync('openssl', request.split(' '), { stdio: 'pipe' });
  const [pages, asked] = [new Map(), []];
  const server = createServer({ key: pem, cert: pem }, ({ url }, response) => {
    asked.push(url);
    const { status = 200, headers, body } = pages.get(url);
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  const standIn = await listen(server, 0);
  return { ...standIn, host: new URL(standIn.url).host, pages, asked };
});
afterAll(() => vi.unstubAllEnvs());
const stack = stackBehind('oidc', () => ({ NOTES_SIGN_IN_CLIENT_HOSTS: site.host }));

/** As Claude Code's: it lists a loopback address with no port. */
function publish(changes = {}, reply = {}, host = site.host) {
  const path = `/${site.pages.size}.json`;
  const id = `https://${host}${path}`;
  const document = { client_id: id, client_name: 'Coder', redirect_uris: ['http://localhost/callback'], ...changes };
  site.pages.set(path, { body: document, ...reply });
  return { path, ...assistantWithId(stack, id, 'http://localhost:50123/callback') };
}

test('a client with a metadata document signs in without registering, and the page says who published it', async () => {
  const metadata = await (await fetch(new URL('/.well-known/oauth-authorization-server', stack.url))).json();
  expect(metadata.client_id_metadata_document_supported).toBe(true);
  const assistant = publish({ application_type: 'web', redirect_uris: ['other://back', 'http://localhost/callback'] });
  const browser = fakeBrowser();
  const page = await browser.request((await browser.request(assistant.authorizationUrl())).next);
  expect(page.text).toContain(`Published by ${site.host}`);
  const { access_token } = await assistant.refresh(await assistant.signIn());
  expect(decodeJwt(access_token).client_id).toBe(assistant.id);
});

test('a document on another host is never fetched, and the page names the setting', async () => {
  const assistant = publish({}, {}, site.host.replace('127.0.0.1', 'localhost'));
  expect((await assistant.authorize()).text).toContain('NOTES_SIGN_IN_CLIENT_HOSTS');
  expect(site.asked).not.toContain(assistant.path);
});

test.each([
  ["names another's id", { client_id: 'https://claude.ai/client.json' }, {}],
  ['has no name', { client_name: undefined }, {}],
  ['is too long', { padding: 'x'.repeat(17_000) }, {}],
  ['lists no redirect that we allow', { redirect_uris: ['http://stranger.example/'] }, {}],
  ['has moved', {}, { status: 302, headers: { location: '/moved' } }],
])('a document that %s is refused', async (_, changes, reply) => {
  expect(await publish(changes, reply).authorize()).toMatchObject({ status: 400, next: null });
  expect(site.asked).not.toContain('/moved');
});

test.each([
  ['403', { status: 403 }],
  ['502', { status: 502 }],
  ['404', { status: 404 }],
  ['302', { status: 302, headers: { location: '/moved' } }],
  ['a web page', { body: '<html>' }],
  ['a long web page', { body: '<p>'.repeat(9000) }],
  ['other JSON', { body: { error: 'blocked' } }],
])("the last copy serves a new instance while the client's site answers with %s", async (_, reply) => {
  const assistant = publish();
  const tokens = await assistant.signIn();
  site.pages.set(assistant.path, reply);
  stack.handlers.signIn = stack.newSignIn();
  expect(await assistant.refresh(tokens)).toMatchObject({ status: 200 });
});

test('with no copy, a site that turns us away leaves the assistant unnamed, and the person signs in', async () => {
  const assistant = publish({}, { status: 403 });
  const browser = fakeBrowser();
  const page = await browser.request((await browser.request(assistant.authorizationUrl())).next);
  expect(page.text).toContain(`from ${site.host}, which did not answer`);
  const tokens = await assistant.redeem(await browser.follow(page.url));
  stack.handlers.signIn = stack.newSignIn();
  expect(await assistant.refresh(tokens)).toMatchObject({ status: 200 });
});

test('`check` tells whether an assistant with a document gets in', async () => {
  const issuer = await (await fetch(new URL('/.well-known/oauth-authorization-server', stack.url))).json();
  const authority = { authorizeUrl: issuer.authorization_endpoint, scopes: [] };
  const finding = (id) => tryMetadataDocument({ url: new URL(stack.url), authority }, id);
  expect(await finding(publish().id)).toMatchObject({ status: 'ok' });
  expect((await finding(publish({}, { status: 403 }).id)).detail).toContain('without a name');
  const { stdout } = await command('check', stack.url, '--token', 'none');
  expect(stdout).toMatch(/^warn +Claude +.*claude\.ai, which this server does not trust.*CLIENT_HOSTS/m);
});

test("such an assistant returns to a known assistant's address alone, and the page names the remedy", async () => {
  const page = await publish({}, { status: 403 }).authorize({ redirect_uri: 'https://stranger.example/back' });
  expect(page).toMatchObject({ status: 503, text: expect.stringContaining('HOSTS=none') });
});
