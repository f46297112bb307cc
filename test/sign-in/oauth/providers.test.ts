import { Client, StreamableHTTPClientTransport, UnauthorizedError } from '@modelcontextprotocol/client';
import { decodeJwt } from 'jose';
import { describe, expect, test } from 'vitest';
import { OWN_API_SCOPE } from '../../support/mock-provider.ts';
import { chooseAccount, oauthProvider, searchWith, signedInClient } from '../../support/sign-in.ts';
import { assistantWithId, skipSeconds } from '../assistant.ts';
import { stackBehind } from '../stack.ts';

const browse = chooseAccount();

async function signedInClient2(url, authProvider) {
  const transport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });
  const client = new Client({ name: 'test', version: '2' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  const first = transport();
  await client.connect(first).catch(async (error) => {
    if (!(error instanceof UnauthorizedError)) throw error;
    // With the whole query, the client checks `iss`.
    await first.finishAuth((await browse(authProvider.kept.authorizationUrl)).searchParams);
    await client.connect(transport());
  });
  return client;
}

const SETTINGS = {
  entra: { NOTES_SIGN_IN_SCOPES: `profile offline_access ${OWN_API_SCOPE}` },
  // Google has no groups.
  google: { NOTES_GROUPS_CLAIM: 'email', NOTES_GRANTS: 'dana@example.com=oncall' },
};

describe.each(['cognito', 'entra', 'google'])("in front of a provider with %s's gaps", (kind) => {
  const stack = stackBehind(kind, () => SETTINGS[kind]);

  test.each([
    ['1.x', (url, provider) => signedInClient(url, provider, { browse })],
    ['2.x', signedInClient2],
  ])('the official %s client signs in from the URL alone, and two hours later refreshes', async (_, connect) => {
    const provider = oauthProvider(undefined, 'Claude Code');
    const client = await connect(stack.url, provider);
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain('search_notes_tool');
    const { authorizationUrl } = provider.kept;
    skipSeconds(7200);
    expect(await searchWith(client, 'deploy')).toEqual(['n2']);
    expect(provider.kept.authorizationUrl).toBe(authorizationUrl);
    const principal = `person:${stack.provider.person.id}`;
    expect(await stack.audit({ principal })).toMatchObject([
      { name: 'dana@example.com', client: expect.stringMatching(/^claude-code-/) },
    ]);
  });

  if (kind !== 'cognito') return;

  test('Codex signs in with the shared client id, and a person who leaves their last group loses it', async () => {
    const assistant = assistantWithId(stack, 'shared-id', 'http://127.0.0.1:51234/callback');
    const tokens = await assistant.signIn();
    stack.provider.person.groups = [];
    expect(decodeJwt((await assistant.refresh(tokens)).access_token).groups).toEqual([]);
  });
});
