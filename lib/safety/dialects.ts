import { dereference } from '@cfworker/json-schema';
import { isObject, type JsonObject } from '../core/json.ts';
import { readablePattern } from './pattern.ts';

const TYPES: unknown[] = ['string', 'integer', 'number', 'array', 'object', 'boolean', 'null'];

/** Draft 4 says `exclusiveMinimum: true` beside the bound. Later drafts give that keyword the bound itself. */
export function withNumericBounds({ ...keywords }: JsonObject): JsonObject {
  for (const [bound, exclusive] of [
    ['minimum', 'exclusiveMinimum'],
    ['maximum', 'exclusiveMaximum'],
  ] as const) {
    if (keywords[exclusive] === true) [keywords[exclusive], keywords[bound]] = [keywords[bound], undefined];
    if (keywords[exclusive] === false) keywords[exclusive] = undefined;
  }
  return keywords;
}

/** Go writes an empty list or map as null. */
export function withoutNulls(schema: JsonObject): JsonObject {
  return JSON.parse(JSON.stringify(schema), function (this: unknown, key, value) {
    return value === null && !Array.isArray(this) && key !== 'const' ? undefined : value;
  });
}

function standardKeywords(part: JsonObject): JsonObject {
  const isNullable = part.nullable === true || part['x-nullable'] === true;
  const types = [part.type].flat();
  return {
    ...withNumericBounds(part),
    type: types.every((type) => TYPES.includes(type)) ? [...types, ...(isNullable ? ['null'] : [])] : undefined,
    enum: Array.isArray(part.enum) && isNullable ? [...part.enum, null] : part.enum,
    pattern: readablePattern(part.pattern),
    // Draft 3 has `required: true`.
    required: Array.isArray(part.required) ? part.required : undefined,
  };
}

/** A copy of a schema in which what servers write in other dialects is JSON Schema 2020-12. */
export function inStandardDialect(schema: JsonObject): JsonObject {
  const copy = withoutNulls(schema);
  const byUri: JsonObject = dereference(copy);
  const parts = new Set(Object.values(byUri).filter(isObject));
  // The library takes these for schemas, but their keys are the names of fields.
  for (const part of [...parts].flatMap((one) => [one.dependencies, one.dependentRequired]))
    parts.delete(part as JsonObject);
  for (const part of parts) {
    Object.assign(part, standardKeywords(part));
    // Another document is never fetched.
    if (byUri[String(part.__absolute_ref__)] === undefined) delete part.$ref;
  }
  return copy;
}
