import type { JWTPayload } from 'jose';

/** What our own authorization server needs to know to sign a person in at one provider. */
interface SignIn {
  /** Where its ID tokens keep the same person's id as its access tokens do, if not in `sub`. */
  subject?: string;
  /** What to ask for besides `openid`. */
  scopes: string[];
  scopesIfListed?: string[];
  parameters?: Record<string, string>;
  /** Its ID tokens always hold the groups, so no claim there means no group. */
  groupsInIdToken?: true;
  /** Its access token is for no API unless the sign-in names one as `audience`. */
  needsAudience?: true;
  /** A refresh that names no scope may be refused, as Entra's is when the app's own API was asked for. */
  refreshNeedsScope?: true;
}

/** Where one provider's access tokens keep each fact. Of each list of claims, the first that is present counts. */
export interface Provider {
  subject: string[];
  client: string[];
  name: string[];
  scopes: string[];
  groups: string;
  isService(claims: JWTPayload, client: string): boolean;
  /** Entra is asked for `api://ID/name`, and writes `name`. */
  shortScopes?: true;
  /** Cognito writes `aud` only if the sign-in sent `resource`, and never for client credentials. */
  omitsAudience?: true;
  /** What clients are told to ask for besides our scope. No token is refused for lacking it. */
  alsoAsk?: string[];
  signIn: SignIn;
}

export const PROVIDER_NAMES = ['oidc', 'cognito', 'entra', 'okta', 'auth0', 'keycloak'] as const;

export const PROVIDERS: Record<(typeof PROVIDER_NAMES)[number], Provider> = {
  // RFC 9068 §2.2
  oidc: {
    subject: ['sub'],
    client: ['client_id', 'azp'],
    name: ['preferred_username', 'name', 'email'],
    scopes: ['scope', 'scp'],
    groups: 'groups',
    isService: (claims, client) => claims.sub === client,
    signIn: {
      scopes: [],
      scopesIfListed: ['profile', 'email', 'groups', 'offline_access'],
      // For a refresh token, OIDC Core §11 wants the first, and Google both.
      parameters: { prompt: 'consent', access_type: 'offline' },
    },
  },
  cognito: {
    subject: ['sub'],
    client: ['client_id'],
    name: ['username'],
    scopes: ['scope'],
    groups: 'cognito:groups',
    isService: (claims) => claims.username === undefined,
    omitsAudience: true,
    // A precaution, unconfirmed: Cognito may leave `cognito:groups` out of a token that lacks it.
    alsoAsk: ['openid'],
    signIn: { scopes: [], groupsInIdToken: true },
  },
  entra: {
    subject: ['oid'],
    client: ['azp', 'appid'],
    name: ['preferred_username', 'upn', 'unique_name', 'name'],
    scopes: ['scp', 'roles'],
    groups: 'groups',
    isService: (claims) => claims.scp === undefined,
    shortScopes: true,
    // Its `sub` differs from app to app, and `oid` comes only with `profile`.
    signIn: { subject: 'oid', scopes: ['profile', 'offline_access'], groupsInIdToken: true, refreshNeedsScope: true },
  },
  okta: {
    subject: ['uid'],
    client: ['cid'],
    name: ['sub'],
    scopes: ['scp'],
    groups: 'groups',
    isService: (claims) => claims.uid === undefined,
    signIn: { scopes: ['profile', 'offline_access'], scopesIfListed: ['groups'] },
  },
  auth0: {
    subject: ['sub'],
    client: ['azp', 'client_id'],
    name: ['name', 'email'],
    scopes: ['scope'],
    // Auth0 reserves the names `groups` and `roles`, and silently drops a custom claim that has either.
    groups: 'permissions',
    isService: (claims, client) => claims.sub === `${client}@clients`,
    signIn: { scopes: ['profile', 'email', 'offline_access'], needsAudience: true },
  },
  keycloak: {
    subject: ['sub'],
    client: ['azp'],
    name: ['preferred_username'],
    scopes: ['scope'],
    groups: 'groups',
    // Either mark can be missing: each comes from a client scope that an administrator may take away.
    isService: (claims, client) =>
      'clientHost' in claims || claims.preferred_username === `service-account-${client.toLowerCase()}`,
    signIn: { scopes: ['profile', 'offline_access'] },
  },
};
