import * as z from 'zod';
import { clip } from '../../core/clip.ts';
import { Failure } from '../../core/failure.ts';
import type { JsonObject } from '../../core/json.ts';
import { TIMEOUTS } from '../../core/timeouts.ts';
import { DO_NOT_RETRY, statusFault } from '../../platform/http/faults.ts';
import { isLoopback } from '../../platform/http/loopback.ts';
import type { Outgoing } from '../../platform/http/send.ts';
import { askParty, jsonPost, type OAuthReply, type Party, type Registration } from './tokens.ts';

const AUTH_METHODS = ['none', 'client_secret_post', 'client_secret_basic'];

/** An authorization server, from the config or from its own metadata, and what we ask of it. */
export interface Authority {
  authorizeUrl: string;
  tokenUrl: string;
  revokeUrl?: string | undefined;
  registerUrl?: string | undefined;
  /** Known only from metadata. */
  issuer?: string | undefined;
  /** It promises `iss` in every answer (RFC 9207). */
  namesItself?: boolean | undefined;
  takesDocuments?: boolean | undefined;
  authMethods?: readonly string[] | undefined;
  scopes: readonly string[];
  /** What its tokens are to be for (RFC 8707). */
  resource?: string | undefined;
}

const texts = z.array(z.string()).optional().catch(undefined);
const optionalText = z.string().optional().catch(undefined);
const flag = z.boolean().catch(false);

/** RFC 9728 */
export const resourceMetadata = z.object({
  resource: z.string(),
  authorization_servers: texts,
  scopes_supported: texts,
});

/** RFC 8414 */
export const serverMetadata = z.object({
  issuer: z.string(),
  authorization_endpoint: z.string(),
  token_endpoint: z.string(),
  revocation_endpoint: optionalText,
  registration_endpoint: optionalText,
  userinfo_endpoint: optionalText,
  scopes_supported: texts,
  code_challenge_methods_supported: texts,
  token_endpoint_auth_methods_supported: texts,
  authorization_response_iss_parameter_supported: flag,
  client_id_metadata_document_supported: flag,
});

export type ServerMetadata = z.infer<typeof serverMetadata>;

const registered = z.object({
  client_id: z.string().min(1),
  client_secret: z.string().nullish(),
  token_endpoint_auth_method: z.string().nullish(),
});

export const withoutSlash = (url: string): string => url.replace(/\/$/, '');

/** A server elsewhere must not point us at this machine, where Lambda's own runtime API listens. */
function mayCall({ url: own, plaintext }: Party, text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname, username, password } = new URL(text);
  if (username || password || !/^https?:$/.test(protocol)) return false;
  if (plaintext && hostname === new URL(own).hostname) return true;
  const isHere = isLoopback(text) || /^(?:127\.[\d.]+|0\.0\.0\.0|\[::.*\])$/.test(hostname);
  return isHere ? isLoopback(own) : protocol === 'https:';
}

export function checkedUrl(party: Party, url: string): string {
  if (mayCall(party, url)) return new URL(url).href;
  const message = `${party.who} names ${JSON.stringify(clip(url, 200))}, which is not an https URL that we may call`;
  throw new Failure('bad_upstream', message, { hint: DO_NOT_RETRY });
}

/** A request to an address that a server may have named. An outage throws. */
export async function lookUp(party: Party, url: string, outgoing?: Partial<Outgoing>): Promise<OAuthReply> {
  const { href, host } = new URL(checkedUrl(party, url));
  const reply = await askParty({ ...party, who: host }, href, { timeoutMs: TIMEOUTS.discovery, ...outgoing });
  if (reply.status === 429 || reply.status > 501) throw statusFault(host, reply.status);
  return reply;
}

export async function firstDocument<Value>(
  party: Party,
  urls: string[],
  schema: z.ZodType<Value>,
): Promise<Value | undefined> {
  for (const url of new Set(urls)) {
    const { status, json } = await lookUp(party, url);
    const { data } = schema.safeParse(json);
    if (status === 200 && data) return data;
  }
  return undefined;
}

export function wellKnown(url: string, name: string): string {
  const { origin, pathname } = new URL(url);
  return `${origin}/.well-known/${name}${withoutSlash(pathname)}`;
}

export function readServerMetadata(party: Party, issuer: string): Promise<ServerMetadata | undefined> {
  const inserted = ['oauth-authorization-server', 'openid-configuration'].map((name) => wellKnown(issuer, name));
  const appended = `${withoutSlash(issuer)}/.well-known/openid-configuration`;
  return firstDocument(party, [...inserted, appended], serverMetadata);
}

/** An address that is `given` takes the place of the metadata's. */
export function authorityIn(
  party: Party,
  server: ServerMetadata,
  scopes: readonly string[],
  given?: Partial<Authority>,
): Authority {
  return {
    issuer: server.issuer,
    authorizeUrl: given?.authorizeUrl ?? checkedUrl(party, server.authorization_endpoint),
    tokenUrl: given?.tokenUrl ?? checkedUrl(party, server.token_endpoint),
    registerUrl: server.registration_endpoint,
    namesItself: server.authorization_response_iss_parameter_supported,
    takesDocuments: server.client_id_metadata_document_supported,
    authMethods: server.token_endpoint_auth_methods_supported,
    scopes,
  };
}

/** What we say of ourselves, in a registration and in a client ID metadata document. */
export function clientMetadata(name: string, redirectUri: string): JsonObject {
  return {
    client_name: name,
    application_type: isLoopback(redirectUri) ? 'native' : 'web',
    redirect_uris: [redirectUri],
    grant_types: ['authorization_code', 'refresh_token'],
    response_types: ['code'],
    token_endpoint_auth_method: 'none',
  };
}

/** RFC 7591. With the client comes the way to delete it, which does nothing unless the server offers that (RFC 7592). */
export async function registerClient(
  party: Party,
  { registerUrl, authMethods, scopes }: Authority,
  metadata: JsonObject,
  refusal: (what: string) => Failure,
): Promise<{ client: Registration; remove(): Promise<unknown> }> {
  if (!registerUrl) throw refusal(`${party.who} takes no registrations`);
  const method = AUTH_METHODS.find((one) => authMethods?.includes(one)) ?? 'none';
  const request = jsonPost({ ...metadata, token_endpoint_auth_method: method, scope: scopes.join(' ') || undefined });
  const { status, json, error } = await askParty(party, checkedUrl(party, registerUrl), request);
  const { data } = registered.safeParse(json);
  if (status >= 429) throw statusFault(party.who, status);
  if (status >= 300 || !data) throw refusal(`${party.who} refused our registration (${error ?? `HTTP ${status}`})`);

  const { client_id: id, client_secret: secret, token_endpoint_auth_method: given } = data;
  const { registration_client_uri: uri, registration_access_token: token } = json;
  const isRemovable = token && String(uri).startsWith(`${new URL(registerUrl).origin}/`);
  const removal = { method: 'DELETE', headers: { authorization: `Bearer ${token}` } };
  return {
    client: {
      id,
      secret: (given !== 'none' && secret) || undefined,
      authMethods: given ? [given] : undefined,
      isDynamic: true,
    },
    remove: async () => isRemovable && askParty(party, String(uri), removal).catch(() => undefined),
  };
}

/** What a client first sends to an MCP server. With no token, the reply is a challenge. */
export function mcpPing(headers?: Record<string, string>): Partial<Outgoing> {
  return jsonPost(
    { jsonrpc: '2.0', id: 1, method: 'ping' },
    { accept: 'application/json, text/event-stream', ...headers },
  );
}
