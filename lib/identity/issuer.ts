import { setTimeout as sleep } from 'node:timers/promises';
import { createLocalJWKSet, errors, type JSONWebKeySet, type JWTVerifyGetKey } from 'jose';
import { type Failure, outage } from '../core/failure.ts';
import type { JsonObject } from '../core/json.ts';
import { remember } from '../core/remember.ts';
import { PAUSES, TIMEOUTS } from '../core/timeouts.ts';
import { safeUrl } from '../platform/http/safe-url.ts';
import { askParty, type Party } from './oauth-client/tokens.ts';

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

export interface Issuer extends Party {
  metadata(): Promise<JsonObject>;
  key: JWTVerifyGetKey;
}

/** Never a 401, which would sign people out for a fault that is not theirs. */
function issuerDown(cause: unknown): Failure {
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
  known?: JsonObject;
  timeoutMs?: number;
}

async function fetchDocument(party: Party, url: string): Promise<JsonObject> {
  const headers = { accept: 'application/json, application/jwk-set+json' };
  const { status, json } = await askParty(party, url, { headers });
  if (status === 200) return json;
  throw new Error(`${url} gave HTTP ${status}, and no document`);
}

/** OpenID Connect Discovery §4 */
async function discover(party: Party): Promise<JsonObject> {
  const metadata = await fetchDocument(party, `${party.url.replace(/\/$/, '')}/.well-known/openid-configuration`);
  if (new URL(String(metadata.issuer)).href === new URL(party.url).href) return metadata;
  throw new Error(`the metadata of ${party.url} names another issuer`);
}

/** An OIDC issuer, whose metadata and keys are fetched when first needed and then kept. */
export function remoteIssuer(url: string, { known, timeoutMs = TIMEOUTS.issuer }: Options = {}): Issuer {
  const party = { who: 'the sign-in provider', url, timeoutMs };
  const metadata = remember(async () => known ?? discover(party));
  const lookUp = rotatingKeys(async () => fetchDocument(party, safeUrl.parse((await metadata()).jwks_uri)));

  return {
    ...party,
    metadata,
    async key(header, token) {
      try {
        return await lookUp(header, token);
      } catch (error) {
        throw isTokensFault(error) ? error : issuerDown(error);
      }
    },
  };
}
