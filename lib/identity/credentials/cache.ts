import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Caller } from '../../core/principal.ts';

const MAX_CACHED = 500;
const MAX_LIFE_SECONDS = 300;
/** A credential is dropped this long before it expires, so that it cannot expire on the way. */
const MARGIN_SECONDS = 30;

/** Obtains a short-lived credential that names this caller to one API. */
export type Obtain = (caller: Caller, audience: string) => Promise<{ token: string; lifeSeconds: number }>;

export interface Credentials {
  get(caller: Caller, audience: string): Promise<string>;
  forget(caller: Caller, audience: string): void;
}

/** By token, not principal: two tokens of one person can differ in client and groups. */
function cacheKey({ principal, token }: Caller, audience: string): string {
  return createHash('sha256')
    .update(JSON.stringify([principal.id, token, audience]))
    .digest('base64');
}

export function cachedCredentials(obtain: Obtain, now: () => number = Date.now): Credentials {
  // Expiry goes by the wall clock, not by the cache's timers, which Lambda freezes between calls.
  const cache = new LRUCache<string, { token: string; until: number }>({ max: MAX_CACHED });
  return {
    async get(caller, audience) {
      const key = cacheKey(caller, audience);
      const asked = now();
      const cached = cache.get(key);
      if (cached && asked < cached.until) return cached.token;
      const { token, lifeSeconds } = await obtain(caller, audience);
      cache.set(key, { token, until: asked + (Math.min(lifeSeconds, MAX_LIFE_SECONDS) - MARGIN_SECONDS) * 1000 });
      return token;
    },
    forget: (caller, audience) => void cache.delete(cacheKey(caller, audience)),
  };
}
