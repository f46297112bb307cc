import { Failure } from '../../core/failure.ts';
import type { StoredSecret } from '../../platform/aws/secrets.ts';
import { callFault, DO_NOT_RETRY, statusFault } from '../../platform/http/faults.ts';
import { safeUrl } from '../../platform/http/safe-url.ts';
import type { Issuer } from '../issuer.ts';
import { NoTokens, requestTokens } from '../oauth-client/tokens.ts';
import { claimsToBeFrom } from '../own-issuer.ts';
import type { Obtain } from './cache.ts';

export const EXCHANGE_GRANT = 'urn:ietf:params:oauth:grant-type:token-exchange';
export const ACCESS_TOKEN_TYPE = 'urn:ietf:params:oauth:token-type:access_token';

function exchangeFault(who: string, fault: unknown): Failure {
  if (!(fault instanceof NoTokens)) return callFault(who, fault);
  const { status, error } = fault.reply;
  if (![400, 403].includes(status) || !error || error === 'invalid_client') return statusFault(who, status, fault);
  const hint = 'Retrying will not help: ask the operator to allow the exchange, or to use signed assertions.';
  return new Failure('forbidden', `${who} will not exchange your token for this API`, { hint, cause: fault });
}

interface Options {
  issuer: Issuer;
  /** Our own authorization server, which passes an exchange of one of its tokens on to `issuer`. */
  own: Issuer | undefined;
  clientId: string;
  clientSecret: StoredSecret;
  scope: string | undefined;
}

/** RFC 8693: trades the caller's token at the issuer for one whose audience is the API. */
export function tokenExchange({ issuer: outside, own, clientId, clientSecret: secret, scope }: Options): Obtain {
  const client = { id: clientId, authMethods: ['client_secret_post'] };

  return async ({ token = '' }, audience) => {
    const issuer = own && claimsToBeFrom(token, own) ? own : outside;
    const form = {
      grant_type: EXCHANGE_GRANT,
      subject_token: token,
      subject_token_type: ACCESS_TOKEN_TYPE,
      requested_token_type: ACCESS_TOKEN_TYPE,
      audience,
      ...(scope && { scope }),
    };
    const { tokens } = await issuer
      .metadata()
      .then((server) => requestTokens({ ...issuer, secret }, safeUrl.parse(server.token_endpoint), client, form))
      .catch((fault: unknown) => Promise.reject(exchangeFault(issuer.who, fault)));
    const { access, expiresAt = Date.now() } = tokens;
    if (access !== token) return { token: access, lifeSeconds: (expiresAt - Date.now()) / 1000 };
    const message = `${issuer.who} gave your own token back, which no API may see`;
    throw new Failure('bad_upstream', message, { hint: DO_NOT_RETRY });
  };
}
