import { clip } from '../core/clip.ts';
import { Failure } from '../core/failure.ts';
import { isObject } from '../core/json.ts';

/** Go's and .NET's JSON readers ignore letter case, and Protocol Buffers takes `created_by` for `createdBy`. */
const folded = (name: string): string => name.toUpperCase().toLowerCase().replace(/[_-]/g, '');

/**
 * Where a schema allows any key, refuses one that the upstream could take for a field that the schema names, or for one
 * of `hidden`. It would carry a value past the rules, or replace a fixed one.
 */
export function refuseLookalikes(value: unknown, schema: unknown, hidden: readonly string[] = []): void {
  if (!isObject(schema)) return;
  for (const form of Array.isArray(schema.anyOf) ? schema.anyOf : []) refuseLookalikes(value, form);
  if (Array.isArray(value)) for (const item of value) refuseLookalikes(item, schema.items);
  if (!isObject(value)) return;
  const properties = isObject(schema.properties) ? schema.properties : {};
  const taken = new Set([...Object.keys(properties), ...hidden].map(folded));
  for (const [name, child] of Object.entries(value)) {
    if (Object.hasOwn(properties, name)) refuseLookalikes(child, properties[name]);
    else if (taken.has(folded(name))) {
      const hint = `Use only these names there: ${clip(Object.keys(properties).join(', '), 1000) || 'none'}.`;
      throw new Failure('invalid_input', `unknown argument ${clip(name, 64)}`, { hint });
    } else refuseLookalikes(child, schema.additionalProperties);
  }
}
