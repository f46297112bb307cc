import { isDeepStrictEqual } from 'node:util';

/** What a function gets a changing value from. */
const SURROUNDINGS: [holder: object, key: string][] = [
  [globalThis, 'Date'],
  [Math, 'random'],
  [process, 'env'],
];

/**
 * Whether a default may be another on the next call. zod does not say which defaults are functions, and one of today's
 * date answers the same all day. So it is read a second time, with no clock, chance or environment to draw on.
 */
export function isChanging(definition: { defaultValue: unknown }): boolean {
  const usual = definition.defaultValue;
  // `.default(Date.now)` has the clock with it.
  if (typeof usual === 'number' && Math.abs(usual - Date.now()) < 60_000) return true;
  const kept = SURROUNDINGS.map(([holder, key]) => Reflect.get(holder, key));
  try {
    for (const [holder, key] of SURROUNDINGS) Reflect.set(holder, key, undefined);
    return !isDeepStrictEqual(usual, definition.defaultValue);
  } catch {
    return true;
  } finally {
    for (const [at, [holder, key]] of SURROUNDINGS.entries()) Reflect.set(holder, key, kept[at]);
  }
}
