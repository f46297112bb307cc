import { setTimeout as sleep } from 'node:timers/promises';
import { createRemoteJWKSet, customFetch, errors, type JWTVerifyGetKey } from 'jose';
import * as oauth from 'oauth4webapi';
import { Failure, outage } from '../core/failure.ts';
import { remember } from '../core/remember.ts';
import { PAUSES } from '../core/timeouts.ts';
import { boundedFetch } from '../platform/http/bounded-fetch.ts';
import { isLoopback } from '../platform/http/loopback.ts';
import { safeUrl } from '../platform/http/safe-url.ts';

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

/** An OIDC issuer, whose metadata and keys are fetched when first needed and then kept. */
export function remoteIssuer(url: string, { known, timeoutMs }: Options = {}): Issuer {
  const fetch: typeof boundedFetch = (target, init) => boundedFetch(target, init, timeoutMs);
  const requestOptions = { [oauth.customFetch]: fetch, [oauth.allowInsecureRequests]: isLoopback(url) };
  const metadata = remember(
    async () =>
      known ?? oauth.processDiscoveryResponse(new URL(url), await oauth.discoveryRequest(new URL(url), requestOptions)),
  );
  const keySet = remember(async () =>
    createRemoteJWKSet(new URL(safeUrl.parse((await metadata()).jwks_uri)), {
      cooldownDuration: PAUSES.keys,
      [customFetch]: fetch,
    }),
  );

  const lookUp: JWTVerifyGetKey = async (header, token) => {
    const keys = await keySet();
    const mayBeStale = keys.coolingDown;
    try {
      return await keys(header, token);
    } catch (error) {
      if (!(mayBeStale && error instanceof errors.JWKSNoMatchingKey)) throw error;
      // The key may have been rotated in since the fetch a moment ago: wait for the next one before refusing.
      await sleep(PAUSES.keys + 5);
      return keys(header, token);
    }
  };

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
