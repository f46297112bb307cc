import * as oauth from 'oauth4webapi';
import * as z from 'zod';
import { Failure } from '../../core/failure.ts';
import type { JsonObject } from '../../core/json.ts';
import { readAnswer, requestOptions } from '../../identity/credentials/token-endpoint.ts';
import { callFault, DO_NOT_RETRY } from '../../platform/http/faults.ts';
import { isLoopback } from '../../platform/http/loopback.ts';
import { checkedUrl } from './metadata.ts';
import { type Authority, authorityName, type Registration, type ThirdParty } from './third-party.ts';

const AUTH_METHODS = ['none', 'client_secret_post', 'client_secret_basic'];

const registered = z.object({
  client_id: z.string().min(1),
  client_secret: z.string().nullish(),
  token_endpoint_auth_method: z.string().nullish(),
});

/** What we say of ourselves, in a registration and in our client ID metadata document. */
export function clientMetadata(redirectUri: string): JsonObject {
  return {
    client_name: `notes-mcp at ${new URL(redirectUri).host}`,
    application_type: isLoopback(redirectUri) ? 'native' : 'web',
    redirect_uris: [redirectUri],
    grant_types: ['authorization_code', 'refresh_token'],
    response_types: ['code'],
    token_endpoint_auth_method: 'none',
  };
}

/** The client that needs no registering: the config's, or else our document at `documentUrl` if the server reads such. */
export function knownClient(
  { config }: ThirdParty,
  authority: Authority,
  documentUrl?: string,
): Registration | undefined {
  if (config.clientId) return { id: config.clientId, authMethods: authority.authMethods };
  const isPublished = documentUrl?.startsWith('https:') && !isLoopback(documentUrl);
  return documentUrl && isPublished && authority.takesDocuments ? { id: documentUrl } : undefined;
}

/** RFC 7591 */
export async function register(party: ThirdParty, authority: Authority, redirectUri: string): Promise<Registration> {
  const who = authorityName(party);
  const refusal = (what: string): Failure =>
    new Failure('bad_upstream', `${who} ${what}, so the config needs a clientId`, { hint: DO_NOT_RETRY });
  if (!authority.registerUrl) throw refusal('takes no registrations');

  const method = AUTH_METHODS.find((one) => authority.authMethods?.includes(one)) ?? 'none';
  const scope = authority.scopes.join(' ') || undefined;
  const metadata = { ...clientMetadata(redirectUri), token_endpoint_auth_method: method, scope };
  const server = { issuer: authority.tokenUrl, registration_endpoint: checkedUrl(party, authority.registerUrl) };
  const { status, body, error } = await oauth
    .dynamicClientRegistrationRequest(server, metadata, requestOptions(await party.tls.read()))
    .then(readAnswer, (cause: unknown) => Promise.reject(callFault(who, cause)));
  const { data } = registered.safeParse(body);
  if (status >= 429) throw new Failure('unavailable', `${who} failed (HTTP ${status})`);
  if (status >= 300 || !data) throw refusal(`refused our registration (${error ?? `HTTP ${status}`})`);

  const { client_id: id, client_secret: secret, token_endpoint_auth_method: given } = data;
  const authMethods = given ? [given] : undefined;
  return { id, secret: (given !== 'none' && secret) || undefined, authMethods, isDynamic: true };
}
