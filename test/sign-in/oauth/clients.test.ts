import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { redirectUris } from '../../../cli/project/assistants.ts';
import { describeDestination, isAllowedRedirect } from '../../../lib/sign-in/oauth/redirects.ts';
import { fakeBrowser } from '../../support/browser.ts';
import { SEEDED } from '../../support/use.ts';
import { assistantWithId, newAssistant, REDIRECT, register, skipSeconds } from '../assistant.ts';
import { stackBehind } from '../stack.ts';

const stack = stackBehind('oidc');
const WORKS = { status: 200, refresh_token: expect.any(String) };

describe('registration', () => {
  test.each([
    ['Cursor', { redirect: 'cursor://anysphere.cursor-mcp/oauth/callback', application_type: 'web' }],
    [
      'VS Code',
      {
        redirect: 'https://vscode.dev/redirect',
        grant_types: ['authorization_code', 'urn:ietf:params:oauth:grant-type:device_code'],
      },
    ],
    ['a careless client', { scope: 'mcp:tools', logo_uri: '', client_name: null, contacts: ['me'] }],
  ])('takes what %s sends', async (_, metadata) => {
    expect(await (await newAssistant(stack, metadata)).signIn()).toMatchObject(WORKS);
  });

  test('keeps the redirect that is usable, and no other', async () => {
    const { redirect_uris } = await register(stack, { redirect_uris: ['deskapp://cb', REDIRECT] });
    expect(redirect_uris).toEqual([REDIRECT]);
  });

  test('gives a secret to a client that asks for one, and then demands it', async () => {
    const metadata = { redirect_uris: [REDIRECT], token_endpoint_auth_method: 'client_secret_post' };
    const { client_id, client_secret } = await register(stack, metadata);
    const assistant = assistantWithId(stack, client_id);
    const back = await assistant.authorize();
    expect(await assistant.redeem(back)).toMatchObject({ error: 'invalid_client' });
    expect(await assistant.redeem(back, { client_secret })).toMatchObject(WORKS);
  });

  test.each([
    ['{', 400, 'invalid_client_metadata'],
    [{}, 400, 'invalid_redirect_uri'],
    [{ redirect_uris: ['http://stranger.example/'] }, 400, 'invalid_redirect_uri'],
    [{ redirect_uris: ['javascript://x/%0aalert(1)'] }, 400, 'invalid_redirect_uri'],
    [{ redirect_uris: Array(21).fill(REDIRECT) }, 400, 'invalid_redirect_uri'],
    [{ redirect_uris: [REDIRECT], client_name: 'x'.repeat(17_000) }, 413, 'invalid_request'],
  ])('refuses bad input %#', async (metadata, status, error) => {
    expect(await register(stack, metadata)).toMatchObject({ status, error, error_description: expect.any(String) });
  });

  test.each(['/oauth/REGISTER', '/oauth/register//', '/oauth/%72egister'])(
    'is not at %s, where its checks would not run',
    async (path) => {
      const request = {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: '{"redirect_uris":["other://back"]}',
      };
      expect((await fetch(new URL(path, stack.url), request)).status).toBe(404);
    },
  );

  test('reads a body as UTF-8 whatever it is said to be, so that what was checked is what is kept', async () => {
    const body = JSON.stringify({ redirect_uris: [REDIRECT], client_name: 'Éditeur' });
    const headers = { 'content-type': 'application/json; charset=latin1' };
    const response = await fetch(new URL('/oauth/register', stack.url), { method: 'POST', headers, body });
    expect(await response.json()).toMatchObject({ client_name: 'Éditeur' });
  });

  test('keeps a name to one short visible line, and begins the id with it', async () => {
    const client = await register(stack, {
      redirect_uris: [REDIRECT],
      client_name: `Claude\nCode\u202e ${'é'.repeat(200)}`,
    });
    expect(client.client_name).toBe(`Claude Code ${'é'.repeat(68)}`);
    expect(client.client_id).toMatch(/^claude-code-[\da-f]{16}$/);
  });

  test('expires after a week unless someone signs in, and a flood locks nobody out', async () => {
    const [used, unused] = [await newAssistant(stack), await newAssistant(stack)];
    await used.signIn();
    for (let count = 0; count < 120; count++) await newAssistant(stack);
    expect(await (await newAssistant(stack)).signIn()).toMatchObject(WORKS);
    skipSeconds(8 * 86_400);
    expect(await used.signIn()).toMatchObject(WORKS);
    expect(await unused.authorize()).toMatchObject({ status: 400, text: expect.stringContaining('expired') });
  });
});

test.each(redirectUris([]))(
  "an assistant that was set up with the provider's client id returns to %s",
  async (redirect) => {
    expect(await assistantWithId(stack, 'shared-id', redirect).signIn()).toMatchObject(WORKS);
  },
);

describe('redirects', () => {
  const FEW = { ...SEEDED, numRuns: 60 };
  const piece = fc.constantFrom(
    ...'/ \\ @ : # ? . .. %2f %00 x 80 localhost 127.0.0.1 stranger.example'.split(' '),
    ' ',
    '\t',
  );
  const junk = fc.array(piece, { minLength: 1, maxLength: 4 }).map((pieces) => pieces.join(''));

  async function reachesConsent(assistant, redirect_uri) {
    const { next } = await fakeBrowser().request(assistant.authorizationUrl({ redirect_uri }));
    if (next) expect(next.pathname).toMatch(/^\/oauth\/consent\//);
    return Boolean(next);
  }

  test.each(['localhost', '127.0.0.1', '[::1]'])('on %s may take any port', async (host) => {
    const assistant = await newAssistant(stack, { redirect: `http://${host}/callback` });
    const onPort = (port) => reachesConsent(assistant, `http://${host}:${port}/callback`);
    await fc.assert(fc.asyncProperty(fc.integer({ min: 1, max: 65_535 }), onPort), { ...SEEDED, numRuns: 10 });
  });

  test.each([REDIRECT, 'https://claude.ai/api/mcp/auth_callback', 'cursor://anysphere.cursor-mcp/oauth/callback'])(
    'that differ from %s in more than a loopback port are refused',
    async (redirect) => {
      const assistant = await newAssistant(stack, { redirect });
      const property = fc.asyncProperty(fc.nat(redirect.length), junk, async (index, inserted) => {
        const changed = redirect.slice(0, index) + inserted + redirect.slice(index);
        if (await reachesConsent(assistant, changed)) expect(changed).toMatch(/^http:\/\/localhost:\d+\/callback$/);
      });
      await fc.assert(property, FEW);
    },
  );

  test('that may be registered never leave this computer unencrypted, and are shown by their true host', () => {
    const scheme = fc.constantFrom('http://', 'https://', 'HTTP://', 'http:', 'cursor://', 'file://', 'javascript://');
    const host = fc.constantFrom('localhost', '127.0.0.1', 'claude.ai', 'stranger.example', '');
    let allowed = 0;
    const property = fc.property(scheme, host, junk, (...parts) => {
      const text = parts.join('');
      if (!isAllowedRedirect(text)) return;
      allowed++;
      const url = new URL(text);
      expect(url.username + url.password + url.hash).toBe('');
      if (url.protocol === 'https:')
        expect(describeDestination(text)).toEqual({ place: url.host, kind: 'unknown site' });
      else expect(url.href).toMatch(/^(cursor:|http:\/\/(localhost|127\.0\.0\.1)[:/])/);
    });
    fc.assert(property, { ...SEEDED, numRuns: 3000 });
    expect(allowed).toBeGreaterThan(100);
  });
});
