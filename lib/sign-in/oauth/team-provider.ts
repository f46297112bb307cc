import * as oauth from 'oauth4webapi';
import { Failure, outage } from '../../core/failure.ts';
import type { Issuer } from '../../identity/issuer.ts';
import type { Provider } from '../../identity/providers.ts';
import type { StoredSecret } from '../../platform/aws/secrets.ts';
import { type Identified, identify } from './identify.ts';
import { type ProviderTokens, providerTokens, refreshTokens } from './refresh.ts';

/** The secrets of one trip to the provider. */
export interface TripSecrets {
  state: string;
  nonce: string;
  verifier: string;
}

/** The team's provider, of which we are one ordinary OpenID Connect client. */
export interface TeamProvider {
  issuer: Issuer;
  /** With `asksAgain`, the provider asks who the person is even if it knows. */
  signInUrl(trip: TripSecrets, asksAgain: boolean): Promise<string>;
  /** Trades what the browser came back with for tokens. */
  redeem(query: URLSearchParams, trip: TripSecrets): Promise<ProviderTokens>;
  /** `undefined` if the provider no longer stands by this person. */
  refresh(refreshToken: string): Promise<ProviderTokens | undefined>;
  /** Who the tokens are for now. `undefined` if they have no ID token, and nothing else tells `known`'s groups. */
  identify(tokens: ProviderTokens, known?: Identified): Promise<Identified | undefined>;
}

interface Options {
  issuer: Issuer;
  provider: Provider;
  clientId: string;
  secret: StoredSecret | undefined;
  redirectUri: string;
  /** In place of those that this kind of provider is asked for. */
  scopes: readonly string[] | undefined;
  /** What the provider's access token must be for, if it is going to be exchanged. */
  api: { scope: string; audience: string } | undefined;
}

/** A person reads the message, so a library's words go to the log alone. */
function rethrow(cause: unknown): never {
  if (cause instanceof Failure) throw cause;
  const said = cause instanceof oauth.ResponseBodyError ? ` (${cause.error.slice(0, 64)})` : '';
  throw outage(`the sign-in provider did not answer properly${said}`, cause);
}

export function teamProvider({ issuer, provider, clientId, secret, redirectUri, scopes, api }: Options): TeamProvider {
  const client = { client_id: clientId };
  const { requestOptions } = issuer;
  const metadata = (): Promise<oauth.AuthorizationServer> => issuer.metadata().catch(rethrow);

  async function login(server: oauth.AuthorizationServer): Promise<oauth.ClientAuth> {
    if (!secret) return oauth.None();
    // Providers disagree on how Basic is encoded, so it is the second choice.
    const takesPost = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    return (takesPost ? oauth.ClientSecretPost : oauth.ClientSecretBasic)(await secret.read());
  }

  function askedScope(server: oauth.AuthorizationServer): string {
    const { scopes: always, scopesIfListed = [] } = provider.signIn;
    const listed = scopesIfListed.filter((scope) => server.scopes_supported?.includes(scope));
    return [...new Set(['openid', ...(scopes ?? [...always, ...listed, ...(api ? [api.scope] : [])])])].join(' ');
  }

  function tokenFault(cause: unknown): never {
    // The secret may have been rotated: read it again next time.
    secret?.forget();
    rethrow(cause);
  }

  return {
    issuer,
    identify: (tokens, known) => identify(tokens, known, { issuer, provider, client }).catch(rethrow),

    async signInUrl({ state, nonce, verifier }, asksAgain) {
      const server = await metadata();
      const { parameters, needsAudience } = provider.signIn;
      const url = new URL(String(server.authorization_endpoint));
      const query = {
        ...parameters,
        // Not `select_account`, which a provider may refuse: `login` is one that all must take (OIDC Core §15.1).
        ...(asksAgain && { prompt: `login ${parameters?.prompt ?? ''}`.trim() }),
        ...(api && needsAudience && { audience: api.audience }),
        client_id: clientId,
        redirect_uri: redirectUri,
        response_type: 'code',
        scope: askedScope(server),
        state,
        nonce,
        // Sent even where the metadata does not list PKCE: Cognito and Entra honour it all the same.
        code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
        code_challenge_method: 'S256',
      };
      for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
      return url.href;
    },

    async redeem(query, { state, nonce, verifier }) {
      const server = await metadata();
      try {
        const answer = oauth.validateAuthResponse(server, client, query, state);
        const auth = await login(server);
        const response = await oauth.authorizationCodeGrantRequest(
          server,
          client,
          auth,
          answer,
          redirectUri,
          verifier,
          requestOptions,
        );
        return providerTokens(
          await oauth.processAuthorizationCodeResponse(server, client, response, { expectedNonce: nonce }),
        );
      } catch (cause) {
        if (!(cause instanceof oauth.AuthorizationResponseError)) tokenFault(cause);
        const said = [cause.error, cause.error_description].filter(Boolean).join(': ').slice(0, 300);
        throw new Failure('forbidden', `the sign-in provider did not sign you in (${said})`);
      }
    },

    async refresh(refreshToken) {
      const server = await metadata();
      const additionalParameters = provider.signIn.refreshNeedsScope ? [['scope', askedScope(server)]] : [];
      const options = { ...requestOptions, additionalParameters };
      return refreshTokens({ server, client, auth: await login(server), options }, refreshToken).catch(tokenFault);
    },
  };
}
