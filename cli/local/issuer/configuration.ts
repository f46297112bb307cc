import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { type ClientMetadata, type Configuration, errors, type KoaContextWithOIDC } from 'oidc-provider';
import { MAX_SIGN_IN_DAYS } from '../../../lib/config/settings/sign-in.ts';
import { ALL_SERVICES, endpointUrl } from '../../../lib/core/service.ts';
import { EXCHANGE_GRANT } from '../../../lib/identity/credentials/exchange.ts';
import { OAUTH_PATHS } from '../../../lib/identity/own-issuer.ts';
import { LIFE } from '../../../lib/sign-in/limits.ts';
import { newClientId } from '../../../lib/sign-in/oauth/clients.ts';
import { EXCHANGE_CLIENT, findAccount, LOCAL_CLIENT_SECRET, SIGN_IN_CLIENT } from './accounts.ts';
import { errorPage } from './sign-in.ts';
import { fileStore } from './store.ts';
import { type IssuerKey, TOKEN_SECONDS } from './tokens.ts';

const SIGN_IN_SECONDS = MAX_SIGN_IN_DAYS * 86_400;

export interface IssuerOptions {
  data: string;
  /** The gateway's MCP URL. */
  resource: string;
  audience: string;
  scope: string;
  /** The audiences that a token may be exchanged for. */
  apis: Pick<string[], 'includes'>;
}

export function isEndpointUrl(url: string, publicUrl: string): boolean {
  return [ALL_SERVICES, /\/([^/]+)\/mcp$/.exec(url)?.[1] ?? ''].some(
    (endpoint) => url === endpointUrl(endpoint, publicUrl),
  );
}

function confidential(id: string, ...grants: string[]): ClientMetadata {
  return {
    client_id: id,
    client_secret: LOCAL_CLIENT_SECRET,
    grant_types: grants,
    response_types: [],
    redirect_uris: [],
  };
}

/**
 * Our sign-in Lambda's client is held to what real providers demand between them: its secret, its exact redirect,
 * `openid`, no `resource`, `offline_access` for a refresh token that works once, and the scope `groups` for groups.
 */
function signInClient(resource: string): ClientMetadata {
  return {
    ...confidential(SIGN_IN_CLIENT, 'authorization_code', 'refresh_token'),
    client_name: 'notes-mcp',
    application_type: 'web',
    response_types: ['code'],
    redirect_uris: [new URL(OAUTH_PATHS.callback, resource).href],
  };
}

function checkSignInRequest({ oidc, query }: KoaContextWithOIDC): void {
  if (oidc.client?.clientId !== SIGN_IN_CLIENT) return;
  if (query.resource) throw new errors.InvalidTarget('this client may not send resource');
  if (!oidc.requestParamScopes.has('openid')) throw new errors.InvalidScope('openid is required', 'openid');
}

export function issuerConfiguration({ data, resource, audience, scope }: IssuerOptions, key: IssuerKey): Configuration {
  const jwk = key.privateKey.export({ format: 'jwk' });
  return {
    adapter: fileStore(join(data, 'issuer.json')),
    jwks: { keys: [{ ...jwk, kid: key.kid, use: 'sig', alg: 'RS256' }] },
    cookies: { keys: [createHash('sha256').update(String(jwk.d)).digest('hex')] },
    clients: [
      confidential('nightly-job', 'client_credentials'),
      confidential(EXCHANGE_CLIENT, EXCHANGE_GRANT),
      signInClient(resource),
    ],
    extraParams: { scope: checkSignInRequest },
    // Assistants are desktop programs, but register without saying so; a web client may not come back to cursor://.
    clientDefaults: { application_type: 'native' },
    scopes: ['openid', 'offline_access', scope],
    claims: { openid: ['sub'], groups: ['groups'] },
    responseTypes: ['code'],
    pkce: { required: () => true },
    features: {
      clientCredentials: { enabled: true },
      registration: { enabled: true, idFactory: (context) => newClientId(context.oidc.body?.client_name) },
      devInteractions: { enabled: false },
      rpInitiatedLogout: { enabled: false },
      userinfo: { enabled: false },
      dPoP: { enabled: false },
      resourceIndicators: {
        defaultResource: () => resource,
        useGrantedResource: () => true,
        getResourceServerInfo(_context, asked) {
          if (!isEndpointUrl(asked, resource)) throw new errors.InvalidTarget(`a resource reads like ${resource}`);
          return { scope, audience: asked === resource ? audience : asked, accessTokenFormat: 'jwt' };
        },
      },
    },
    findAccount: (_context, id) =>
      findAccount(id) && { accountId: id, claims: () => ({ sub: id, groups: findAccount(id)?.groups }) },
    formats: {
      customizers: {
        jwt(_context, token, jwt) {
          jwt.payload.groups = findAccount(jwt.payload.sub)?.groups ?? [];
          // As with Cognito, a job that asks for no scope gets the ones it may have.
          if (token.kind === 'ClientCredentials') jwt.payload.scope ??= scope;
        },
      },
    },
    issueRefreshToken: (_context, client, { scopes }) =>
      client.clientId === SIGN_IN_CLIENT ? scopes.has('offline_access') : client.grantTypeAllowed('refresh_token'),
    rotateRefreshToken: true,
    expiresWithSession: () => false,
    clientBasedCORS: () => true,
    ttl: {
      AccessToken: TOKEN_SECONDS,
      ClientCredentials: TOKEN_SECONDS,
      IdToken: TOKEN_SECONDS,
      Interaction: LIFE.trip,
      Session: 600,
      Grant: SIGN_IN_SECONDS,
      RefreshToken: SIGN_IN_SECONDS,
    },
    renderError(context, { error, error_description }) {
      context.type = 'html';
      context.body = errorPage(error_description ?? error);
    },
    // A registering client can name URLs for the issuer to fetch, and no connection may leave this machine.
    fetch: () => Promise.reject(new Error('the local issuer fetches nothing')),
  };
}
