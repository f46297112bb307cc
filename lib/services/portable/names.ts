import type { JsonObject } from '../../core/json.ts';
import { isValue } from '../../safety/scrub/shapes.ts';
import { ARGUMENT_NAME } from '../object-schema.ts';

export const isAcceptedName = (name: string): boolean => ARGUMENT_NAME.test(name) && name !== '__proto__';

/** The nearest name that every client accepts: `statuses` for `statuses[]`. */
export function acceptedName(name: string): string {
  if (isAcceptedName(name)) return name;
  const plain = name.replace(/[^a-z\d.-]+/gi, '_').replace(/^_|_$/g, '');
  return plain.slice(0, 56) || 'value';
}

/** The first of `name`, `name_2`, `name_3` and so on that is not taken. */
export function freeName(name: string, taken: ReadonlySet<string>): string {
  let free = name;
  for (let count = 2; taken.has(free); count++) free = `${name.slice(0, 54)}_${count}`;
  return free;
}

/** The schema of an argument that was renamed. What a name loses may be its meaning, as with `Start<` and `Start>`. */
export function withOwnName(schema: JsonObject, own: string): JsonObject {
  if (!isValue(own)) return schema;
  return { ...schema, description: `Its real name is ${JSON.stringify(own)}. ${schema.description ?? ''}`.trim() };
}
