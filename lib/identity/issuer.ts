import { setTimeout as sleep } from 'node:timers/promises';
import { createLocalJWKSet, errors, type JSONWebKeySet, type JWTVerifyGetKey } from 'jose';
import * as oauth from 'oauth4webapi';
import { Failure, outage } from '../core/failure.ts';
import { isObject, type JsonObject, parseJson, utf8 } from '../core/json.ts';
import { remember } from '../core/remember.ts';
import { PAUSES, TIMEOUTS } from '../core/timeouts.ts';
import { boundedFetch } from '../platform/http/bounded-fetch.ts';
import { isLoopback } from '../platform/http/loopback.ts';
import { safeUrl } from '../platform/http/safe-url.ts';
import { send } from '../platform/http/send.ts';

/** A key that the issuer has retired is refused within this time. */
const KEEP_MS = 600_000;

interface Fetched {
  find: JWTVerifyGetKey;
  at: number;
}

/** An issuer's keys, fetched again when they are old or a token names another. A fetch that fails loses none. */
export function rotatingKeys(fetchKeySet: () => Promise<object>): JWTVerifyGetKey {
  let kept: Fetched | undefined;

  async function load(): Promise<Fetched> {
    kept = { find: createLocalJWKSet((await fetchKeySet()) as JSONWebKeySet), at: Date.now() };
    return kept;
  }
  const latest = remember(load, () => PAUSES.keys);

  return async (header, token) => {
    if (kept && Date.now() < kept.at + KEEP_MS) {
      const { find, at } = kept;
      try {
        return await find(header, token);
      } catch (error) {
        if (!(error instanceof errors.JWKSNoMatchingKey)) throw error;
        // The key may have been rotated in since a fetch a moment ago: wait for the next one before refusing.
        if (Date.now() < at + PAUSES.keys) await sleep(PAUSES.keys + 5);
      }
    }
    return (await latest()).find(header, token);
  };
}

export interface Issuer {
  url: string;
  metadata(): Promise<oauth.AuthorizationServer>;
  key: JWTVerifyGetKey;
  /** For oauth4webapi's requests to this issuer. */
  requestOptions: { [oauth.customFetch]: typeof boundedFetch; [oauth.allowInsecureRequests]: boolean };
}

/** Never a 401, which would sign people out for a fault that is not theirs. */
function issuerDown(cause: unknown): Failure {
  if (cause instanceof Failure) return cause;
  return outage(
    'the sign-in provider did not answer properly',
    cause,
    'Your sign-in is still good: retry in a moment.',
  );
}

function isTokensFault(error: unknown): boolean {
  return error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWKSMultipleMatchingKeys;
}

interface Options {
  /** Its metadata, which then is not fetched. */
  known?: oauth.AuthorizationServer;
  timeoutMs?: number;
}

/**
 * The JSON object at `url`. The OAuth libraries would fetch it with `Headers` and `Response`, and to load those is a
 * sixth of a cold start.
 */
async function fetchDocument(url: string, timeoutMs = TIMEOUTS.issuer): Promise<JsonObject> {
  const headers = { accept: 'application/json, application/jwk-set+json' };
  const { status, body } = await send(new URL(url), { headers, timeoutMs, maxBytes: 256 * 1024 });
  const document = parseJson(utf8(body));
  if (status === 200 && isObject(document)) return document;
  throw new Error(`${url} gave HTTP ${status}, and no document`);
}

/** OpenID Connect Discovery §4 */
async function discover(url: string, timeoutMs?: number): Promise<oauth.AuthorizationServer> {
  const metadata = await fetchDocument(`${url.replace(/\/$/, '')}/.well-known/openid-configuration`, timeoutMs);
  if (new URL(String(metadata.issuer)).href === new URL(url).href) return metadata as oauth.AuthorizationServer;
  throw new Error(`the metadata of ${url} names another issuer`);
}

/** An OIDC issuer, whose metadata and keys are fetched when first needed and then kept. */
export function remoteIssuer(url: string, { known, timeoutMs }: Options = {}): Issuer {
  const fetch: typeof boundedFetch = (target, init) => boundedFetch(target, init, timeoutMs);
  const requestOptions = { [oauth.customFetch]: fetch, [oauth.allowInsecureRequests]: isLoopback(url) };
  const metadata = remember(async () => known ?? discover(url, timeoutMs));
  const lookUp = rotatingKeys(async () => fetchDocument(safeUrl.parse((await metadata()).jwks_uri), timeoutMs));

  return {
    url,
    metadata,
    requestOptions,
    async key(header, token) {
      try {
        return await lookUp(header, token);
      } catch (error) {
        throw isTokensFault(error) ? error : issuerDown(error);
      }
    },
  };
}
