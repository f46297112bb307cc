import { createHash, randomUUID } from 'node:crypto';
import { serve } from '../../cli/terminal/loopback-server.ts';
import { newKey, signWith } from './mock-issuer.ts';

export const SIGN_IN_CLIENT = { id: 'notes-sign-in', secret: 'provider-secret' };

/** Entra refuses a refresh with no `scope` after a sign-in for this (AADSTS90009). */
export const OWN_API_SCOPE = 'api://notes-sign-in/notes.read';

/**
 * What each kind of provider leaves out or insists on, from its maker's documentation and its users' reports.
 * None lists PKCE, offers registration or returns `iss`.
 */
const KINDS = {
  cognito: {
    path: '/us-east-1_Example',
    scopes: ['openid'],
    idClaims: ({ id, name, groups }) => ({
      sub: id,
      token_use: 'id',
      'cognito:username': name,
      ...(groups.length > 0 && { 'cognito:groups': groups }),
    }),
    givesRefreshToken: () => true,
    rotates: false,
  },
  entra: {
    path: '/11111111-1111-1111-1111-111111111111/v2.0',
    scopes: ['openid', 'profile', 'email', 'offline_access', OWN_API_SCOPE],
    idClaims: ({ id, name, groups }, { scopes }) => ({
      sub: `pairwise-${id}`,
      groups,
      ...(scopes.includes('profile') && { oid: id, preferred_username: name }),
    }),
    givesRefreshToken: ({ scopes }) => scopes.includes('offline_access'),
    rotates: true,
  },
  google: {
    path: '',
    scopes: ['openid', 'profile', 'email'],
    idClaims: ({ id, name }, { scopes }) => ({ sub: id, ...(scopes.includes('email') && { email: name }) }),
    givesRefreshToken: ({ query }) => query.get('access_type') === 'offline' && query.get('prompt') === 'consent',
    rotates: false,
  },
  oidc: {
    path: '',
    scopes: ['openid', 'profile', 'groups', 'offline_access', 'notes:read'],
    idClaims: ({ id, name, groups }, { scopes }) => ({ sub: id, name, ...(scopes.includes('groups') && { groups }) }),
    givesRefreshToken: ({ scopes }) => scopes.includes('offline_access'),
    rotates: true,
  },
};

const refuse = (error, status = 400) => ({ status, body: { error } });

/**
 * An OpenID provider with one client, public if `secret` is null, at which `person` is signed in already. A test may change `person`,
 * and set `deny`, `held` (a promise that the token endpoint waits for), `fault` (its answer), `edit` (of its replies),
 * `idClaims`, `signer`, `userinfo` and `onOtherGrant`.
 */
export async function startMockProvider(kindName, { secret } = SIGN_IN_CLIENT) {
  const kind = KINDS[kindName];
  const key = await newKey();
  const codes = new Map();
  const refreshTokens = new Map();
  const provider = { requests: [], issued: [] };

  function reset() {
    const person = { id: randomUUID(), name: 'dana@example.com', groups: ['oncall'], disabled: false };
    const unset = ['deny', 'held', 'fault', 'edit', 'idClaims', 'signer', 'userinfo', 'onOtherGrant'].map((name) => [
      name,
    ]);
    Object.assign(provider, { person, requests: [], issued: [] }, Object.fromEntries(unset));
  }

  function authorize(query) {
    const scopes = query.get('scope').split(' ');
    const back = new URL(query.get('redirect_uri'));
    if (query.get('client_id') !== SIGN_IN_CLIENT.id || back.pathname !== '/oauth/callback') return refuse('client');
    if (query.has('resource')) return refuse('invalid_target');
    if (!scopes.includes('openid') || scopes.some((scope) => !kind.scopes.includes(scope))) return refuse('scope');
    const code = randomUUID();
    codes.set(code, { query, scopes, person: provider.person });
    back.search = new URLSearchParams({ state: query.get('state'), ...(provider.deny ?? { code }) }).toString();
    return { status: 302, headers: { location: back.href } };
  }

  async function tokens(signIn, { nonce, refreshes }) {
    const claims = { aud: SIGN_IN_CLIENT.id, iat: Math.floor(Date.now() / 1000), nonce };
    const idClaims = { ...claims, ...kind.idClaims(signIn.person, signIn), ...provider.idClaims };
    const body = {
      token_type: 'Bearer',
      expires_in: 300,
      access_token: `access-${randomUUID()}`,
      id_token: await signWith(provider.signer ?? key, provider.url, idClaims),
      ...(refreshes && { refresh_token: `refresh-${randomUUID()}` }),
    };
    if (refreshes) refreshTokens.set(body.refresh_token, signIn);
    provider.issued.push(body);
    return { status: 200, body: { ...body, ...provider.edit } };
  }

  function token(form, headers) {
    if (provider.fault) return provider.fault;
    const grantType = form.get('grant_type');
    if (!['authorization_code', 'refresh_token'].includes(grantType)) return provider.onOtherGrant(form, headers);
    if (form.get('client_secret') !== secret) return refuse('invalid_client', 401);
    if (form.has('resource')) return refuse('invalid_target');
    if (grantType === 'refresh_token') {
      const signIn = refreshTokens.get(form.get('refresh_token'));
      if (signIn?.scopes.includes(OWN_API_SCOPE) && !form.has('scope')) return refuse('invalid_request');
      if (kind.rotates) refreshTokens.delete(form.get('refresh_token'));
      return signIn && !signIn.person.disabled ? tokens(signIn, { refreshes: kind.rotates }) : refuse('invalid_grant');
    }
    const signIn = codes.get(form.get('code'));
    codes.delete(form.get('code'));
    const challenge = createHash('sha256').update(form.get('code_verifier')).digest('base64url');
    if (signIn?.query.get('code_challenge') !== challenge) return refuse('invalid_grant');
    return tokens(signIn, { nonce: signIn.query.get('nonce'), refreshes: kind.givesRefreshToken(signIn) });
  }

  const standIn = await serve(0, ({ target, headers, body }) => {
    const { pathname: path, searchParams: query } = new URL(target, standIn.url);
    const form = new URLSearchParams(body.toString());
    provider.requests.push({ path, query, form });
    if (path === '/authorize') return authorize(query);
    if (path === '/token') return Promise.resolve(provider.held).then(() => token(form, headers));
    if (path === '/keys') return { status: 200, body: { keys: [key.jwk] } };
    if (path === '/userinfo') return provider.userinfo ?? { status: 404 };
    if (path !== `${kind.path}/.well-known/openid-configuration`) return { status: 404 };
    const metadata = {
      issuer: provider.url,
      authorization_endpoint: `${standIn.url}/authorize`,
      token_endpoint: `${standIn.url}/token`,
      userinfo_endpoint: `${standIn.url}/userinfo`,
      jwks_uri: `${standIn.url}/keys`,
      scopes_supported: kind.scopes,
      response_types_supported: ['code'],
      subject_types_supported: ['public'],
      id_token_signing_alg_values_supported: [key.alg],
      token_endpoint_auth_methods_supported: ['client_secret_basic', 'client_secret_post'],
    };
    return { status: 200, body: metadata };
  });

  reset();
  const url = standIn.url + kind.path;
  return Object.assign(provider, standIn, { url, key, reset, sign: (claims) => signWith(key, url, claims) });
}
