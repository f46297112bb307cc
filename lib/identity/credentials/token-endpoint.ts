import * as oauth from 'oauth4webapi';
import * as z from 'zod';
import { isObject, type JsonObject, parseJson } from '../../core/json.ts';
import { TIMEOUTS } from '../../core/timeouts.ts';
import { boundedFetch } from '../../platform/http/bounded-fetch.ts';
import { alsoPublic } from '../../platform/http/pem.ts';
import type { TlsOptions } from '../../platform/http/send.ts';

/** The last two are GitHub's and Slack's words for the first. */
const CLIENT_REFUSED = ['invalid_client', 'unauthorized_client', 'incorrect_client_credentials', 'bad_client_secret'];

/** Our registration with someone else's authorization server. */
export interface OAuthClient {
  id: string;
  secret?: string | undefined;
  /** The ways to show the secret that the server lists, if it lists any. */
  authMethods?: readonly string[] | undefined;
  tls?: TlsOptions | undefined;
}

export interface OAuthAnswer {
  status: number;
  /** Empty unless the server sent a JSON object or a form. */
  body: JsonObject;
  /** OAuth's error code. GitHub sends it under HTTP 200. */
  error: string | undefined;
  /** How we showed the server who we are. */
  authMethod: string;
}

/** Looser than the library's own reading, which refuses an ID token that nobody asked for and an unknown `token_type`. */
export const grantedTokens = z.object({
  access_token: z.string().regex(/^[!-~]+$/),
  refresh_token: z.string().min(1).optional().catch(undefined),
  expires_in: z.coerce.number().positive().optional().catch(undefined),
});

export function refusesClient({ status, error }: OAuthAnswer): boolean {
  return error ? CLIENT_REFUSED.includes(error) : status === 401;
}

export function requestOptions(
  tls: TlsOptions | undefined,
): oauth.HttpRequestOptions<string, URLSearchParams | string> {
  return {
    [oauth.customFetch]: (url, init) => boundedFetch(url, init, TIMEOUTS.tokenEndpoint, alsoPublic(tls)),
    // The config's schema, or discovery, has judged the address.
    [oauth.allowInsecureRequests]: true,
  };
}

export async function readAnswer(response: Response, authMethod = 'none'): Promise<OAuthAnswer> {
  const text = await response.text();
  // GitHub answers with a form unless the request's Accept header gets through.
  const isForm = response.headers.get('content-type')?.includes('x-www-form-urlencoded');
  const json = isForm ? Object.fromEntries(new URLSearchParams(text)) : parseJson(text);
  const body = isObject(json) ? json : {};
  const error = typeof body.error === 'string' ? body.error.replace(/[^\w.-]/g, ' ').slice(0, 64) : undefined;
  return { status: response.status, body, error, authMethod };
}

/**
 * Servers disagree on how Basic is encoded, so the secret goes in the form first. A server that says nothing of its
 * ways and refuses the client has spent no code or token, so it is then asked with Basic.
 */
export async function asClient(
  { secret, authMethods }: OAuthClient,
  request: (auth: oauth.ClientAuth) => Promise<Response>,
): Promise<OAuthAnswer> {
  if (!secret) return readAnswer(await request(oauth.None()));
  if (!authMethods || authMethods.includes('client_secret_post')) {
    const answer = await readAnswer(await request(oauth.ClientSecretPost(secret)), 'client_secret_post');
    if (authMethods || !refusesClient(answer)) return answer;
  }
  return readAnswer(await request(oauth.ClientSecretBasic(secret)), 'client_secret_basic');
}

/** One grant at a token endpoint. It throws only if no answer came. */
export function requestTokens(
  url: string,
  client: OAuthClient,
  grantType: string,
  parameters: Record<string, string>,
): Promise<OAuthAnswer> {
  const server = { issuer: url, token_endpoint: url };
  const options = requestOptions(client.tls);
  return asClient(client, (auth) =>
    oauth.genericTokenEndpointRequest(server, { client_id: client.id }, auth, grantType, parameters, options),
  );
}
