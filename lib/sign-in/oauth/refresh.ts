import * as oauth from 'oauth4webapi';
import { epochSeconds } from '../../stores/grants.ts';

/** Refusals that say nothing of the person: the provider is unwell, or our client is set up wrongly. */
const NOT_THE_PERSON = [
  'invalid_client',
  'unauthorized_client',
  'server_error',
  'temporarily_unavailable',
  'slow_down',
];

export interface ProviderTokens {
  access: string;
  accessExpires: number;
  refresh: string | undefined;
  id: string | undefined;
}

/** An authorization server, and how we call it. */
export interface TokenEndpoint {
  server: oauth.AuthorizationServer;
  client: oauth.Client;
  auth: oauth.ClientAuth;
  options: oauth.TokenEndpointRequestOptions;
}

export function providerTokens(granted: oauth.TokenEndpointResponse): ProviderTokens {
  const { access_token: access, refresh_token: refresh, id_token: id, expires_in: seconds = 0 } = granted;
  return { access, accessExpires: epochSeconds() + seconds, refresh, id };
}

/**
 * Not every provider says `invalid_grant`: some give a 400 with another code or no body, and Auth0 a 403
 * `access_denied`. A web page comes from a proxy, which knows nothing of the person.
 */
function refusesPerson({ status, headers }: Response, cause: unknown): boolean {
  if (!(cause instanceof oauth.ResponseBodyError))
    return status === 400 && !headers.get('content-type')?.includes('html');
  if (status === 400) return !NOT_THE_PERSON.includes(cause.error);
  return cause.error === 'invalid_grant' || (status === 403 && cause.error === 'access_denied');
}

/** `undefined` if the server no longer stands by this grant. Any other fault is thrown as it came. */
export async function refreshTokens(
  { server, client, auth, options }: TokenEndpoint,
  refreshToken: string,
): Promise<ProviderTokens | undefined> {
  const response = await oauth.refreshTokenGrantRequest(server, client, auth, refreshToken, options);
  try {
    const tokens = providerTokens(await oauth.processRefreshTokenResponse(server, client, response));
    return { ...tokens, refresh: tokens.refresh ?? refreshToken };
  } catch (cause) {
    if (refusesPerson(response, cause)) return undefined;
    throw cause;
  }
}
