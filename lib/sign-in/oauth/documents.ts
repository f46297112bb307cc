import Provider from 'oidc-provider';
import { Failure, outage } from '../../core/failure.ts';
import { isObject, type JsonObject, parseJson } from '../../core/json.ts';
import { TIMEOUTS } from '../../core/timeouts.ts';
import { type Received, SendError, send } from '../../platform/http/send.ts';
import { epochSeconds, type GrantStore } from '../../stores/grants.ts';
import { MAX_REQUEST_BYTES } from '../limits.ts';
import type { SignInOptions } from '../options.ts';
import { clientDescription, sharedClient } from './clients.ts';
import { isKnownRedirect } from './redirects.ts';

export function isOnHosts(url: string, hosts: readonly string[]): boolean {
  return URL.canParse(url) && hosts.includes(new URL(url).host);
}

function usablePart(document: JsonObject): JsonObject {
  const description = clientDescription.parse(document);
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

/** What came, if it is JSON; or else whether the site is down, or turns us away as bot filters do to some cloud addresses. */
async function download(url: URL): Promise<{ document: JsonObject; reply: Received } | 'unreachable' | 'no document'> {
  const request = {
    headers: { accept: 'application/json' },
    timeoutMs: TIMEOUTS.clientDocument,
    maxBytes: MAX_REQUEST_BYTES,
  };
  const reply = await send(url, request).catch((error: Error) => error);
  if (reply instanceof SendError && reply.reason === 'too_large') return 'no document';
  if (reply instanceof Error || reply.status >= 500 || [403, 429].includes(reply.status)) return 'unreachable';
  const document = reply.status === 200 && parseJson(reply.body);
  return isObject(document) && ('client_id' in document || 'keys' in document) ? { document, reply } : 'no document';
}

/**
 * For a client whose document we have never seen. It gets no name, and only what anyone gets by registering: a public
 * client that returns to a known assistant's address.
 */
function unnamedClient(url: string): JsonObject {
  const { client_assertion: assertion, redirect_uri: redirect } = Provider.ctx?.oidc?.params ?? {};
  if (!assertion && (!redirect || isKnownRedirect(String(redirect)))) return sharedClient(url);
  const remedy = 'with NOTES_SIGN_IN_CLIENT_HOSTS=none, assistants register instead';
  throw outage(`the assistant's site ${new URL(url).host} did not give its description (${remedy})`, undefined);
}

/**
 * The only way in which oidc-provider reaches the network: for a client's metadata document, or the keys that it names.
 * Hosts are allowed by name, because filters on addresses keep missing some.
 */
export function documentFetcher(
  { clientHosts, signInSeconds }: SignInOptions,
  store: GrantStore,
): (url: string | URL | Request) => Promise<Response> {
  const copies = store<JsonObject>('ClientDocument');

  async function fetchDocument(url: string): Promise<Response> {
    if (!isOnHosts(url, clientHosts)) throw new Error('the host is not in NOTES_SIGN_IN_CLIENT_HOSTS');
    const found = await download(new URL(url));
    if (typeof found === 'string') {
      const copy = (await copies.get(url))?.value;
      if (!copy && found === 'no document') throw new Error('no document is published there');
      return Response.json(copy ?? unnamedClient(url));
    }
    const { document, reply } = found;
    const kept = 'client_id' in document ? usablePart(document) : document;
    if (kept.client_id === url) await copies.put(url, kept, epochSeconds() + signInSeconds);
    return Response.json(kept, { headers: { 'cache-control': reply.headers['cache-control'] ?? '' } });
  }

  return (input) =>
    fetchDocument(String(input)).catch((error: unknown) => {
      // oidc-provider would answer an outage with `invalid_client`, at which an assistant throws its tokens away.
      if (error instanceof Failure && Provider.ctx) Provider.ctx.state.fault = error;
      throw error;
    });
}
