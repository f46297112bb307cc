import { describe, expect, test } from 'vitest';
import { claimedPrincipal } from '../../lib/identity/claims.ts';
import { PROVIDERS } from '../../lib/identity/providers.ts';
import { rpc } from '../support/events.ts';
import { newKey, startMockIssuer } from '../support/mock-issuer.ts';
import { ids, shared, sharedStack } from '../support/use.ts';
import { auth0Own, CASES, cognito, entra2, MCP_URL, NOTES_OF, OTHER, okta, USER } from './provider-tokens.ts';

/** A stack that trusts an issuer of this provider's form. Like the real ones, it signs with RSA. */
function behind({ path, settings }) {
  const issuer = shared(async () => {
    const mock = await startMockIssuer({ path });
    mock.keys = [await newKey('RS256')];
    return mock;
  });
  const stack = sharedStack({ settings: () => ({ NOTES_ISSUER: issuer.url, NOTES_AUDIENCE: MCP_URL, ...settings }) });
  return {
    stack,
    ping: async (claims) => stack.send(rpc('ping'), { token: await issuer.sign(claims) }),
    list: async (claims) => stack.call('list_notes_tool', {}, { token: await issuer.sign(claims) }),
  };
}

describe.each(CASES)('%s', (_, provider, tokens) => {
  const { stack, ping, list } = behind(provider);

  test.each(tokens)('%s is named, audited and granted its notes', async (_, claims, { owners, ...identity }) => {
    const sent = JSON.parse(JSON.stringify(claims));
    expect(claimedPrincipal(sent, PROVIDERS[provider.settings.NOTES_PROVIDER])).toEqual(identity);

    expect(ids(await list(claims)).sort()).toEqual(owners.flatMap((owner) => NOTES_OF[owner]));
    const [newest] = (await stack.audit()).sort((a, b) => b.time.localeCompare(a.time));
    expect(newest).toMatchObject({ principal: identity.id, name: identity.name, client: identity.client });
  });

  test('an ID token gets 401, even one that has our audience', async () => {
    for (const aud of [provider.id.aud, provider.person.aud]) {
      expect((await ping({ ...provider.id, aud, nonce: 'once' })).status).toBe(401);
    }
  });

  test('an ID token with no nonce gets 401', async () => {
    expect((await ping(provider.id)).status).toBe(401);
  });

  test("another API's access token gets 401", async () => {
    expect((await ping({ ...provider.person, aud: 'https://other.example' })).status).toBe(401);
  });
});

describe('a Cognito token with no audience', () => {
  const { ping } = behind(cognito);

  test.each([
    ['a job that is not listed', 401, { ...cognito.job, sub: 'otherjob', client_id: 'otherjob' }],
    ['a person on a client that is not listed', 401, { ...cognito.person, aud: undefined, client_id: 'otherapp' }],
    ['a listed client, without token_use', 401, { ...cognito.job, token_use: undefined }],
    ["a listed client, with another API's scope", 403, { ...cognito.job, scope: 'https://other.example/read' }],
    [
      "a sign-in through Cognito's own API",
      403,
      { ...cognito.person, aud: undefined, scope: 'aws.cognito.signin.user.admin' },
    ],
  ])('from %s gets %i', async (_, status, claims) => {
    expect((await ping(claims)).status).toBe(status);
  });
});

describe('under any other provider', () => {
  const { ping } = behind({ ...cognito, settings: { ...cognito.settings, NOTES_PROVIDER: 'oidc' } });

  test('a token with no audience gets 401, though its client is listed', async () => {
    expect((await ping(cognito.job)).status).toBe(401);
  });
});

describe('Entra', () => {
  const { ping, list } = behind(entra2);
  const overage = { _claim_names: { groups: 'src1' }, _claim_sources: { src1: { endpoint: 'https://graph.invalid' } } };

  test.each([
    ['a job with no app role', { ...entra2.job, roles: undefined }],
    ['a job with another role', { ...entra2.job, roles: ['notes.write.all'] }],
    ['a person with the role but not the scope', { ...entra2.person, scp: 'other', roles: ['notes.read.all'] }],
    ['a person whose scope is spelt like the role', { ...entra2.person, scp: 'notes.read.all' }],
  ])('%s gets 403', async (_, claims) => {
    expect((await ping(claims)).status).toBe(403);
  });

  test.each([
    ['whose groups are not mapped', { groups: [OTHER] }],
    ['with too many groups for a token', { groups: undefined, ...overage }],
  ])('a person %s reads nothing, and is told whom to ask', async (_, changed) => {
    const { isError, value } = await list({ ...entra2.person, ...changed });
    expect(isError).toBe(true);
    expect(value.hint).toContain(`to grant person:${USER} access`);
  });
});

describe.each([
  ["Entra's app roles", entra2, 'roles', ['platform']],
  ['a namespaced Auth0 claim', auth0Own, 'https://notes.example/teams', ['platform']],
  ['a claim that holds one string', okta, 'team', 'platform'],
])('NOTES_GROUPS_CLAIM naming %s', (_, provider, claim, value) => {
  const { list } = behind({ ...provider, settings: { ...provider.settings, NOTES_GROUPS_CLAIM: claim } });

  test("replaces the provider's own claim", async () => {
    expect(ids(await list({ ...provider.person, [claim]: value }))).toEqual(NOTES_OF.platform);
  });
});
