import { setTimeout as sleep } from 'node:timers/promises';
import { createLocalJWKSet, errors, type JSONWebKeySet, type JWTVerifyGetKey } from 'jose';
import { remember } from '../core/remember.ts';
import { PAUSES } from '../core/timeouts.ts';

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
