import { type Account, type Configuration, errors, type FindAccount } from 'oidc-provider';
import { groupName } from '../../core/principal.ts';
import type { Person } from '../../identity/claims.ts';
import { OAUTH_PATHS } from '../../identity/own-issuer.ts';
import type { GrantStore } from '../../stores/grants.ts';
import { LIFE, MAX_GROUPS_BYTES, MAX_REQUEST_BYTES } from '../limits.ts';
import type { SignInOptions } from '../options.ts';
import { adapter } from './adapter.ts';
import { CLIENT_DEFAULTS, newClientId, sharedClient } from './clients.ts';
import { documentFetcher, isOnHosts } from './documents.ts';
import type { Keys } from './key.ts';
import { RESUME_COOKIE } from './resume.ts';
import type { SignIns } from './sign-ins.ts';

/** As many groups as a token can hold, beginning with those that grant something if not all fit. */
function groupsThatFit(groups: readonly string[], granting: readonly string[]): readonly string[] {
  const size = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));
  if (size(groups) <= MAX_GROUPS_BYTES) return groups;
  const names = new Set(granting.map(groupName));
  const rank = (group: string): number => (names.has(groupName(group)) ? 0 : 1);
  let total = 1;
  return groups
    .toSorted((a, b) => rank(a) - rank(b))
    .filter((group) => {
      total += size(group) + 1;
      return total <= MAX_GROUPS_BYTES;
    });
}

/** oidc-provider asks before it spends a code or a refresh token, so an outage here costs the assistant nothing. */
function accountFinder(signIns: SignIns): FindAccount {
  return async (_context, accountId, source): Promise<Account | undefined> => {
    const account = { accountId, claims: () => ({ sub: accountId }) };
    // With a spent token the account is only a formality: oidc-provider goes on to end the grant.
    if (!source || ('consumed' in source && source.consumed)) return account;
    const find = source.kind === 'RefreshToken' ? signIns.renewed : signIns.current;
    const signIn = await find(String(source.grantId));
    return signIn && { ...account, person: signIn.person };
  };
}

export function configuration(options: SignInOptions, keys: Keys, store: GrantStore, signIns: SignIns): Configuration {
  const { endpoints, scope, clientHosts, signInSeconds } = options;
  const { authorization, token, registration, revocation, jwks, consent } = OAUTH_PATHS;
  return {
    adapter: adapter(store, signIns),
    jwks: { keys: [keys.signing] },
    routes: { authorization, token, registration, revocation, jwks },
    interactions: { url: (_context, { uid }) => `${consent}/${uid}` },
    // Cookies know no ports, and on one machine the provider may be an oidc-provider too.
    cookies: {
      keys: [keys.cookies],
      names: { session: 'notes_session', interaction: 'notes_consent', resume: RESUME_COOKIE },
    },

    clients: options.clientIds.map(sharedClient),
    clientDefaults: CLIENT_DEFAULTS,
    clientAuthMethods: ['none', 'client_secret_basic', 'client_secret_post', 'private_key_jwt'],
    // No endpoint that a page can call relies on cookies.
    clientBasedCORS: () => true,
    fetch: documentFetcher(options, store),
    fetchResponseBodyLimits: { 'client_id metadata document': MAX_REQUEST_BYTES },

    scopes: ['openid', 'offline_access', scope],
    responseTypes: ['code'],
    pkce: { required: () => true },
    features: {
      externalSigningSupport: { enabled: true, ack: 'experimental-01' },
      registration: {
        enabled: true,
        idFactory: (context) => newClientId(context.oidc.body?.client_name),
        issueRegistrationAccessToken: false,
      },
      clientIdMetadataDocument: {
        enabled: clientHosts.length > 0,
        ack: 'draft-03',
        allowFetch: (_context, id) => isOnHosts(id, clientHosts),
      },
      resourceIndicators: {
        defaultResource: () => options.defaultResource,
        useGrantedResource: () => true,
        getResourceServerInfo(context, url) {
          const isOne =
            !Array.isArray(context.oidc.params?.resource) && endpoints.some((endpoint) => endpoint.url === url);
          if (!isOne) throw new errors.InvalidTarget('resource must be one MCP URL of this server');
          return { scope, audience: url, accessTokenFormat: 'jwt' };
        },
      },
      revocation: { enabled: true, allowedPolicy: (_context, client, { clientId }) => clientId === client.clientId },
      devInteractions: { enabled: false },
      dPoP: { enabled: false },
      pushedAuthorizationRequests: { enabled: false },
      rpInitiatedLogout: { enabled: false },
      userinfo: { enabled: false },
    },

    findAccount: accountFinder(signIns),
    extraTokenClaims(context) {
      const { name, groups } = (context.oidc.account as Account).person as Person;
      return { name, groups: groupsThatFit(groups, options.grantingGroups), sid: context.oidc.entities.Grant?.jti };
    },
    issueRefreshToken: () => true,
    rotateRefreshToken: true,
    expiresWithSession: () => false,
    ttl: {
      Interaction: LIFE.trip,
      Session: LIFE.code,
      AuthorizationCode: LIFE.code,
      AccessToken: LIFE.accessToken,
      IdToken: LIFE.accessToken,
      Grant: signInSeconds,
      RefreshToken: signInSeconds,
    },
    // Pages are written by `showFaults`.
    renderError(context, out) {
      context.body = out;
    },
  };
}
