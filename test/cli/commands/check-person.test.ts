import { once } from 'node:events';
import { expect, test } from 'vitest';
import { check } from '../../../cli/commands/check/check.ts';
import { revokeAccess } from '../../../cli/operate/callers.ts';
import { serve } from '../../../cli/terminal/loopback-server.ts';
import { hosted, notes, tool } from '../../../lib/index.ts';
import { fakeBrowser } from '../../support/browser.ts';
import { startMockIssuer } from '../../support/mock-issuer.ts';
import { SIGN_IN_CLIENT, startMockProvider } from '../../support/mock-provider.ts';
import { printed } from '../../support/printed.ts';
import { launch, NOTES_MCP } from '../../support/processes.ts';
import { own } from '../../support/use.ts';
import { startWithCommand } from '../../support/with-command.ts';

/** Runs `check` in this process, and gives each step's status and detail by its name. */
async function steps({ data }, options = {}) {
  const { out } = await printed(() =>
    check(undefined, { data, service: 'notes', json: true, ...options }).catch(() => {}),
  );
  const { passed, steps } = JSON.parse(out);
  return { passed, ...Object.fromEntries(steps.map(({ step, status, detail }) => [step, `${status}: ${detail}`])) };
}

const like = (pattern) => expect.stringMatching(pattern);

async function behindProvider(secret = SIGN_IN_CLIENT.secret) {
  const provider = await own(startMockProvider('oidc'));
  const settings = {
    NOTES_ISSUER: provider.url,
    NOTES_SIGN_IN_CLIENT_ID: SIGN_IN_CLIENT.id,
    NOTES_SIGN_IN_SECRET_PARAMETER: '/team/SECRET',
  };
  return { provider, ...(await own(startWithCommand({ settings, secrets: { SECRET: secret } }))) };
}

/** A stack whose assistants sign in at an outside issuer, which answers `authorize` with its authorization endpoint. */
async function atIssuer(authorize = () => ({ status: 200 }), settings = {}) {
  const issuer = await own(startMockIssuer());
  const pages = await own(serve(0, ({ target }) => authorize(new URL(target, pages.url).searchParams)));
  issuer.metadata.authorization_endpoint = `${pages.url}/authorize`;
  return { issuer, ...(await own(startWithCommand({ settings: { NOTES_ISSUER: issuer.url, ...settings } }))) };
}

function sendBack(query, answer) {
  return { status: 302, headers: { location: `${query.get('redirect_uri')}?${new URLSearchParams(answer)}` } };
}

test.each(['gateway', 'issuer'])('a sample person signs in to any service, with NOTES_SIGN_IN=%s', async (mode) => {
  const tools = [tool({ name: 'who', description: 'Who holds the pager.', run: () => 'dana' })];
  const config = { services: { notes: notes(), rota: hosted({ allow: ['platform'], tools }) } };
  const stack = await own(startWithCommand({ config, settings: { NOTES_SIGN_IN: mode } }));
  const person = 'ok: platform-dev signed in, in oncall, platform';
  expect(await steps(stack)).toMatchObject({ passed: true, person });
  expect(await steps(stack, { service: 'rota' })).toMatchObject({
    passed: true,
    person,
    'tools/list': like(/: who$|^warn/),
  });
});

test('a sample person who is revoked is only a warning', async () => {
  const stack = await own(startWithCommand());
  await revokeAccess(stack.target, 'person:platform-dev');
  expect(await steps(stack)).toMatchObject({ passed: true, person: like(/^warn: .*Your access was revoked/) });
});

test('it fails if only jobs can sign in', async () => {
  const stack = await own(startWithCommand());
  const { signIn } = stack.handlers;
  stack.handlers.signIn = (event, context) =>
    event.rawPath === '/oauth/authorize' ? { statusCode: 404, headers: {}, body: '' } : signIn(event, context);
  expect(await steps(stack)).toMatchObject({ passed: false, person: like(/^fail: .*404/), search: like(/^ok/) });
});

test("with an outside provider it says how to get a token, and `token` gives none of the sample accounts'", async () => {
  const stack = await behindProvider();
  expect(await steps(stack)).toMatchObject({
    person: 'ok: dana@example.com signed in, in oncall',
    'sign-in': like(/^fail: there is no token to call with.*--login.*--token/),
  });
  expect(await stack.cli('token', 'nightly-job')).toMatchObject({ code: 1, stderr: like(/only the tokens of http/) });
});

test("the provider's refusal of our client is a fault that names the redirect", async () => {
  const remedy = 'NOTES_SIGN_IN_CLIENT_ID.*/oauth/callback';
  expect((await steps(await behindProvider('wrong'))).person).toMatch(new RegExp(`^fail: .*invalid_client.*${remedy}`));
  const stack = await behindProvider();
  stack.provider.deny = { error: 'invalid_scope' };
  expect((await steps(stack)).person).toMatch(new RegExp(`^fail: .*invalid_scope.*${remedy}`));
});

test('with no registration and no client id, nobody can sign in, though a job can', async () => {
  const stack = await atIssuer();
  const claims = { sub: 'job', client_id: 'job', aud: stack.url, scope: 'notes:read', groups: ['oncall'] };
  const token = await stack.issuer.sign(claims);
  const person = like(/^fail: nobody can sign in: .*NOTES_SIGN_IN_CLIENT_ID.*--client-id/);
  expect(await steps(stack, { token })).toMatchObject({ passed: false, person, search: like(/^ok/) });
  expect(await steps(stack, { token, clientId: 'shared' })).toMatchObject({ passed: true, person: like(/^ok/) });
  // Okta and Keycloak list an endpoint that strangers may not use.
  stack.issuer.metadata.registration_endpoint = `${stack.issuer.url}/closed`;
  expect(await steps(stack, { token })).toMatchObject({ passed: false, person });
});

test('a client that it registers at the issuer is deleted afterwards', async () => {
  const stack = await atIssuer();
  const requests = [];
  const registry = await own(
    serve(0, ({ method, target, headers }) => {
      requests.push([method, target, headers.authorization]);
      const body = { client_id: 'c', registration_client_uri: `${registry.url}/c`, registration_access_token: 't' };
      return { status: 201, body };
    }),
  );
  stack.issuer.metadata.registration_endpoint = registry.url;
  expect((await steps(stack)).person).toMatch(/^ok: a person reaches/);
  expect(requests.at(-1)).toEqual(['DELETE', '/c', 'Bearer t']);
});

test("a redirect that the shared client lacks is named; Codex's depends on the issuer's `iss`", async () => {
  const stack = await atIssuer((query) => ({ status: /callback\/./.test(query.get('redirect_uri')) ? 400 : 200 }));
  expect((await steps(stack, { clientId: 'shared' })).person).toMatch(
    /^warn: .* refuses codex \(http:\/\/127.0.0.1:8765\/callback\/[\w-]{12}\)$/,
  );
  stack.issuer.metadata.authorization_response_iss_parameter_supported = true;
  expect((await steps(stack, { clientId: 'shared' })).person).toMatch(/^ok/);
});

test('an issuer that wants `openid` is a fault until NOTES_SIGN_IN_SCOPES names it', async () => {
  const strict = (query) =>
    query.get('scope') === 'notes:read openid' ? { status: 200 } : sendBack(query, { error: 'invalid_scope' });
  const person = async (settings) => (await steps(await atIssuer(strict, settings), { clientId: 'shared' })).person;
  expect(await person()).toMatch(/^fail: .*invalid_scope.*NOTES_SIGN_IN_SCOPES/);
  expect(await person({ NOTES_SIGN_IN_SCOPES: 'openid' })).toMatch(/^ok/);
});

test.each([
  ['in a circle', '/authorize', /redirected over 20 times/],
  ['out of the web', 'file:///nowhere', /must be on https/],
])('a sign-in that leads %s is a fault', async (_, location, cause) => {
  const stack = await atIssuer(() => ({ status: 302, headers: { location } }));
  expect((await steps(stack, { clientId: 'shared' })).person).toMatch(cause);
});

test('--login takes only its own answer, and then calls as the person who signed in', async () => {
  const stack = await own(startWithCommand());
  const { child, ended } = launch([...NOTES_MCP, 'check', '--login', '--data', stack.data]);
  const [start] = /http\S+/.exec((await once(child.stderr, 'data'))[0]);
  const { url } = await fakeBrowser().follow(start, { account: 'oncall-dev' });
  expect((await fetch(new URL('?code=other&state=other', url))).status).toBe(404);
  await fetch(url);
  expect(await ended).toMatchObject({ code: 0, stdout: like(/person +oncall-dev signed in, in oncall\n/) });
  expect((await stack.audit())[0]).toMatchObject({ principal: 'person:oncall-dev', client: like(/^notes-mcp-check-/) });
});
