export interface Remembered<Value> {
  (): Promise<Value>;
  /** With `stale`, only if that is still the value, so that many who find it stale load it once between them. */
  forget(stale?: Value): void;
}

/**
 * Loads once and shares the result, for as long as `lifeMs` gives it. A failure is forgotten, so the next call tries
 * again. Expiry goes by the wall clock, since Lambda freezes timers.
 */
export function remember<Value>(load: () => Promise<Value>, lifeMs?: (value: Value) => number): Remembered<Value> {
  let kept: { loading: Promise<Value>; until?: number; value?: Value } | undefined;
  function get(): Promise<Value> {
    const asked = Date.now();
    if (kept && (kept.until === undefined || asked < kept.until)) return kept.loading;
    const fresh = { loading: load() };
    fresh.loading.then(
      (value) => Object.assign(fresh, { value, until: lifeMs && asked + lifeMs(value) }),
      () => Object.assign(fresh, { until: 0 }),
    );
    kept = fresh;
    return fresh.loading;
  }
  function forget(stale?: Value): void {
    if (stale === undefined || stale === kept?.value) kept = undefined;
  }
  return Object.assign(get, { forget });
}

/** `compute`, run once for each object that it is given. */
export function remembered<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as Value;
  };
}
