import { isObject, type JsonObject } from './json.ts';
import type { Principal } from './principal.ts';

/** Stands for the id or the name of whoever makes a call. */
export interface CallerField {
  $caller: 'id' | 'name';
}

function isCallerField(value: unknown): value is CallerField {
  return isObject(value) && Object.hasOwn(value, '$caller');
}

/** A fixed value as it is sent for `principal`. */
export function filledIn(value: unknown, principal: Pick<Principal, 'id' | 'name'>): unknown {
  if (isCallerField(value)) return principal[value.$caller];
  if (Array.isArray(value)) return value.map((item) => filledIn(item, principal));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, filledIn(child, principal)]));
}

/** The arguments that the model set, with those that the config fixes. */
export function withFixed(args: JsonObject, fixed: JsonObject | undefined, principal: Principal): JsonObject {
  return fixed ? { ...args, ...(filledIn(fixed, principal) as JsonObject) } : args;
}

export function withoutFixed(args: JsonObject, fixed: JsonObject = {}): JsonObject {
  return Object.fromEntries(Object.entries(args).filter(([name]) => !Object.hasOwn(fixed, name)));
}
