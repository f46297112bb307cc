import { isDeepStrictEqual } from 'node:util';
import { withoutFixed } from '../core/fixed.ts';
import { isObject, type JsonObject } from '../core/json.ts';

/** The names of arguments that every client accepts. */
export const ARGUMENT_NAME = /^[a-zA-Z0-9_.-]{1,64}$/;

export interface ObjectSchema extends JsonObject {
  type: 'object';
  properties: JsonObject;
  required: string[];
}

function mergeProperties(parts: ObjectSchema[], combinator: 'anyOf' | 'allOf'): JsonObject {
  const names = new Set(parts.flatMap(({ properties }) => Object.keys(properties)));
  return Object.fromEntries(
    [...names].map((name) => {
      const all = parts.flatMap(({ properties }) => (Object.hasOwn(properties, name) ? [properties[name]] : []));
      const distinct = all.filter((one, at) => all.findIndex((other) => isDeepStrictEqual(one, other)) === at);
      return [name, distinct.length === 1 ? distinct[0] : { [combinator]: distinct }];
    }),
  );
}

/**
 * A JSON Schema as one plain object, or `undefined` if it is not of objects. One tool whose schema has `oneOf`, `anyOf`
 * or `allOf` at its root can cost a user every tool, so the branches' properties are merged. The result may allow more
 * than the schema did: validate against the original.
 */
export function asObjectSchema(
  schema: unknown,
  done = new Map<unknown, ObjectSchema | undefined>(),
): ObjectSchema | undefined {
  if (!isObject(schema) || ![schema.type ?? 'object'].flat().includes('object')) return undefined;
  if (!done.has(schema)) {
    // Until it is merged it adds nothing: a base that lists its kinds, each of which extends it, is a cycle.
    done.set(schema, { type: 'object', properties: {}, required: [] });
    done.set(
      schema,
      merged(schema, (part) => asObjectSchema(part, done)),
    );
  }
  return done.get(schema);
}

function merged(schema: JsonObject, asObject: (part: unknown) => ObjectSchema | undefined): ObjectSchema | undefined {
  const { oneOf, anyOf, allOf, ...rest } = schema;
  const [choices, musts] = [oneOf ?? anyOf, allOf].map((schemas) => {
    const parts = (Array.isArray(schemas) ? schemas : []).map(asObject);
    return parts.every((part) => part !== undefined) ? parts : undefined;
  });
  if (!choices || !musts) return undefined;

  const own: ObjectSchema = {
    type: 'object',
    properties: isObject(rest.properties) ? rest.properties : {},
    required: Array.isArray(rest.required) ? rest.required : [],
  };
  const chosen: ObjectSchema = {
    type: 'object',
    properties: mergeProperties(choices, 'anyOf'),
    required: choices[0]?.required.filter((name) => choices.every(({ required }) => required.includes(name))) ?? [],
  };
  const required = [...new Set([own, chosen, ...musts].flatMap((part) => part.required))];
  // What one branch says of a common property must not bind the others.
  const properties = { ...chosen.properties, ...mergeProperties([own, ...musts], 'allOf') };
  return { ...rest, type: 'object', properties, required };
}

/** What a model is shown of a tool's arguments, some of which the config has `fixed`. */
export function withoutArguments(schema: JsonObject, fixed: JsonObject | undefined): JsonObject {
  const { properties, required } = schema;
  if (!fixed || !isObject(properties)) return schema;
  const stillRequired = Array.isArray(required) ? required.filter((name) => !Object.hasOwn(fixed, name)) : undefined;
  return { ...schema, properties: withoutFixed(properties, fixed), required: stillRequired };
}
