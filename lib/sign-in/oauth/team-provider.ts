import { Failure, outage } from '../../core/failure.ts';
import type { Issuer } from '../../identity/issuer.ts';
import {
  authorizationUrl,
  type Flow,
  type FlowSecrets,
  redeemCode,
  refreshGrant,
} from '../../identity/oauth-client/code-flow.ts';
import { authorityIn, serverMetadata } from '../../identity/oauth-client/discovery.ts';
import { NoTokens, type Tokens } from '../../identity/oauth-client/tokens.ts';
import type { Provider } from '../../identity/providers.ts';
import type { StoredSecret } from '../../platform/aws/secrets.ts';
import { type Expected, type Identified, identify } from './identify.ts';

/** Refusals that say nothing of the person: the provider is unwell, or our client is set up wrongly. */
const NOT_THE_PERSON = [
  'invalid_client',
  'unauthorized_client',
  'server_error',
  'temporarily_unavailable',
  'slow_down',
];

/** The team's provider, of which we are one ordinary OpenID Connect client. */
export interface TeamProvider {
  issuer: Issuer;
  /** With `asksAgain`, the provider asks who the person is even if it knows. */
  signInUrl(trip: FlowSecrets, asksAgain: boolean): Promise<string>;
  /** Trades what the browser came back with for tokens. */
  redeem(answer: URLSearchParams, trip: FlowSecrets): Promise<Tokens>;
  /** `undefined` if the provider no longer stands by this person. */
  refresh(tokens: Tokens): Promise<Tokens | undefined>;
  /** Who the tokens are for now. `undefined` if they have no ID token, and nothing else tells the known person's groups. */
  identify(tokens: Tokens, expected: Expected): Promise<Identified | undefined>;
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
  if (cause instanceof Failure && !(cause instanceof NoTokens)) throw cause;
  const said = cause instanceof NoTokens && cause.reply.error ? ` (${cause.reply.error})` : '';
  throw outage(`the sign-in provider did not answer properly${said}`, cause);
}

/**
 * Not every provider says `invalid_grant`: some give a 400 with another code or no body, and Auth0 a 403
 * `access_denied`. A web page comes from a proxy, which knows nothing of the person.
 */
function refusesPerson({ status, headers, error }: NoTokens['reply']): boolean {
  if (!error) return status === 400 && !headers['content-type']?.includes('html');
  if (status === 400) return !NOT_THE_PERSON.includes(error);
  return error === 'invalid_grant' || (status === 403 && error === 'access_denied');
}

export function teamProvider({ issuer, provider, clientId, secret, redirectUri, scopes, api }: Options): TeamProvider {
  const party = { ...issuer, secret };
  const { scopes: always, scopesIfListed = [], parameters, needsAudience, refreshNeedsScope } = provider.signIn;

  async function findServer(): Promise<Omit<Flow, keyof FlowSecrets>> {
    const server = await issuer.metadata().then(serverMetadata.parse).catch(rethrow);
    const listed = scopesIfListed.filter((scope) => server.scopes_supported?.includes(scope));
    const asked = new Set(['openid', ...(scopes ?? [...always, ...listed, ...(api ? [api.scope] : [])])]);
    const authority = authorityIn(party, server, [...asked]);
    const client = { id: clientId, authMethods: authority.authMethods ?? ['client_secret_basic'] };
    return { authority, client, redirectUri };
  }

  return {
    issuer,
    identify: (tokens, expected) => identify(tokens, expected, { issuer, provider, clientId }).catch(rethrow),

    // PKCE is sent even where the metadata does not list it: Cognito and Entra honour it all the same.
    async signInUrl(trip, asksAgain) {
      // Not `select_account`, which a provider may refuse: `login` is one that all must take (OIDC Core §15.1).
      const prompt = [asksAgain && 'login', parameters?.prompt].filter(Boolean).join(' ');
      const more = {
        ...parameters,
        prompt,
        nonce: trip.nonce,
        ...(api && needsAudience && { audience: api.audience }),
      };
      return authorizationUrl({ ...(await findServer()), ...trip }, more);
    },

    async redeem(answer, trip) {
      return (await redeemCode(party, { ...(await findServer()), ...trip }, answer).catch(rethrow)).tokens;
    },

    async refresh(tokens) {
      const grant = { ...(await findServer()), tokens };
      const more = refreshNeedsScope && { scope: grant.authority.scopes.join(' ') };
      return (await refreshGrant(party, grant, refusesPerson, more).catch(rethrow))?.tokens;
    },
  };
}
