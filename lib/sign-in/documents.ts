import Provider from 'oidc-provider';
import { Failure, outage } from '../core/failure.ts';
import { isObject, type JsonObject, parseJson } from '../core/json.ts';
import { type Received, SendError, send } from '../platform/http/send.ts';
import { epochSeconds, type GrantStore } from '../stores/grants.ts';
import { clientDescription } from './clients.ts';
import { LIFE, MAX_REQUEST_BYTES } from './limits.ts';
import { isAllowedRedirect } from './redirects.ts';

export function isOnHosts(url: string, hosts: readonly string[]): boolean {
  return URL.canParse(url) && hosts.includes(new URL(url).host);
}

/** A document that lists a redirect which we would refuse is still good for its others. */
function usablePart(document: JsonObject): JsonObject {
  const listed = [document.redirect_uris].flat();
  const redirect_uris = listed.filter((uri) => typeof uri === 'string' && isAllowedRedirect(uri));
  const description = clientDescription.parse({ ...document, redirect_uris });
  if (!description.client_name) throw new Error('the document has no client_name');
  const { client_id, jwks, jwks_uri } = document;
  return {
    ...description,
    client_id,
    jwks,
    jwks_uri,
    token_endpoint_auth_method: description.token_endpoint_auth_method ?? 'none',
  };
}

/** `undefined` if the site is down, or turns us away as bot filters do to some cloud addresses. */
async function download(url: URL): Promise<Received | undefined> {
  const request = { headers: { accept: 'application/json' }, timeoutMs: 2500, maxBytes: MAX_REQUEST_BYTES };
  const reply = await send(url, request).catch((error: unknown) => {
    if (error instanceof SendError && error.reason === 'too_large') throw error;
  });
  return reply && reply.status < 500 && ![403, 429].includes(reply.status) ? reply : undefined;
}

/**
 * The only way in which oidc-provider reaches the network: for a client's metadata document, or the keys that it names.
 * Hosts are allowed by name, because filters on addresses keep missing some.
 */
export function documentFetcher(
  hosts: readonly string[],
  store: GrantStore,
): (url: string | URL | Request) => Promise<Response> {
  const copies = store<JsonObject>('ClientDocument');

  async function lastCopy(url: string): Promise<Response> {
    const copy = await copies.get(url);
    if (copy) return Response.json(copy.value);
    const remedy = 'with NOTES_SIGN_IN_CLIENT_HOSTS=none, assistants register instead';
    throw outage(`the assistant's site ${new URL(url).host} did not give its description (${remedy})`, undefined);
  }

  async function fetchDocument(url: string): Promise<Response> {
    if (!isOnHosts(url, hosts)) throw new Error('the host is not in NOTES_SIGN_IN_CLIENT_HOSTS');
    const reply = await download(new URL(url));
    if (!reply) return lastCopy(url);
    const document = parseJson(reply.body);
    if (reply.status !== 200 || !isObject(document)) throw new Error(`no JSON came (HTTP ${reply.status})`);
    const kept = 'client_id' in document ? usablePart(document) : document;
    if (kept.client_id === url) await copies.put(url, kept, epochSeconds() + LIFE.grant);
    return Response.json(kept, { headers: { 'cache-control': reply.headers['cache-control'] ?? '' } });
  }

  return (input) =>
    fetchDocument(String(input)).catch((error: unknown) => {
      // oidc-provider would answer an outage with `invalid_client`, at which an assistant throws its tokens away.
      if (error instanceof Failure && Provider.ctx) Provider.ctx.state.fault = error;
      throw error;
    });
}
