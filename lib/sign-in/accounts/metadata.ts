import * as z from 'zod';
import { clip } from '../../core/clip.ts';
import { Failure } from '../../core/failure.ts';
import { parseJson } from '../../core/json.ts';
import { TIMEOUTS } from '../../core/timeouts.ts';
import { callFault, DO_NOT_RETRY, statusFault } from '../../platform/http/faults.ts';
import { isLoopback } from '../../platform/http/loopback.ts';
import { alsoPublic } from '../../platform/http/pem.ts';
import { type Outgoing, type Received, send } from '../../platform/http/send.ts';
import type { ThirdParty } from './third-party.ts';

const PING = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' });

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
const serverMetadata = z.object({
  issuer: z.string(),
  authorization_endpoint: z.string(),
  token_endpoint: z.string(),
  revocation_endpoint: optionalText,
  registration_endpoint: optionalText,
  scopes_supported: texts,
  code_challenge_methods_supported: texts,
  token_endpoint_auth_methods_supported: texts,
  authorization_response_iss_parameter_supported: flag,
  client_id_metadata_document_supported: flag,
});

export const trimmed = (url: string): string => url.replace(/\/$/, '');

export function unusable(party: ThirdParty, what: string): Failure {
  return new Failure('bad_upstream', `the metadata of ${party.service} ${what}`, { hint: DO_NOT_RETRY });
}

/** A server elsewhere must not point us at this machine, where Lambda's own runtime API listens. */
function mayCall({ url: own, plaintext }: ThirdParty, text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname, username, password } = new URL(text);
  if (username || password || !/^https?:$/.test(protocol)) return false;
  if (plaintext && hostname === new URL(own).hostname) return true;
  const isHere = isLoopback(text) || /^(?:127\.[\d.]+|0\.0\.0\.0|\[::.*\])$/.test(hostname);
  return isHere ? isLoopback(own) : protocol === 'https:';
}

export function checkedUrl(party: ThirdParty, url: string): string {
  if (mayCall(party, url)) return new URL(url).href;
  throw unusable(party, `names ${JSON.stringify(clip(url, 200))}, which is not an https URL that we may call`);
}

async function request(party: ThirdParty, url: string, outgoing: Partial<Outgoing>): Promise<Received> {
  const limits = { timeoutMs: TIMEOUTS.discovery, maxBytes: 256 * 1024, tls: alsoPublic(await party.tls.read()) };
  const received = await send(new URL(checkedUrl(party, url)), { ...limits, ...outgoing }).catch((cause: unknown) => {
    throw callFault(new URL(url).host, cause);
  });
  if (received.status === 429 || received.status > 501) throw statusFault(new URL(url).host, received.status);
  return received;
}

export async function firstDocument<Value>(
  party: ThirdParty,
  urls: string[],
  schema: z.ZodType<Value>,
): Promise<Value | undefined> {
  for (const url of new Set(urls)) {
    const { status, body } = await request(party, url, { headers: { accept: 'application/json' } });
    const { data } = schema.safeParse(parseJson(body));
    if (status === 200 && data) return data;
  }
  return undefined;
}

export function wellKnown(url: string, name: string): string {
  const { origin, pathname } = new URL(url);
  return `${origin}/.well-known/${name}${trimmed(pathname)}`;
}

export function readServerMetadata(
  party: ThirdParty,
  issuer: string,
): Promise<z.infer<typeof serverMetadata> | undefined> {
  const inserted = ['oauth-authorization-server', 'openid-configuration'].map((name) => wellKnown(issuer, name));
  return firstDocument(party, [...inserted, `${trimmed(issuer)}/.well-known/openid-configuration`], serverMetadata);
}

/** What the server's own 401 says of where to sign in, and what to ask for. */
export async function readChallenge(party: ThirdParty): Promise<{ metadataUrl?: string; scopes?: string[] }> {
  const headers = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
  const received = await request(party, party.url, { method: 'POST', headers, body: PING, isComplete: () => true });
  const challenge = received.headers['www-authenticate'] ?? '';
  const parameter = (name: string): string | undefined =>
    new RegExp(`[ ,]${name}=(?:"([^"]*)"|([^\\s,]+))`, 'i').exec(challenge)?.slice(1).find(Boolean);
  return { metadataUrl: parameter('resource_metadata'), scopes: parameter('scope')?.split(' ') };
}
