import { Failure } from '../../core/failure.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import { asObjectSchema, type ObjectSchema } from '../object-schema.ts';

// Reading a schema in which each `$ref` has been replaced by what it names, or by `null` if that was not found.

export class BrokenRef extends Failure {
  constructor() {
    super('invalid_input', 'it needs a $ref that is missing, or is on the network, where none is fetched');
  }
}

export const objectIn = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** The keywords of a schema and of all that its `allOf` names, but for the properties, which `writableFields` merges. */
export function allKeywords(schema: unknown, seen = new Set<unknown>()): JsonObject {
  if (schema === null || (isObject(schema) && typeof schema.$ref === 'string')) throw new BrokenRef();
  if (!isObject(schema) || seen.has(schema)) return {};
  seen.add(schema);
  const { allOf, ...own } = schema;
  return Object.assign({}, ...listIn(allOf).map((part) => allKeywords(part, seen)), own);
}

/** The fields that a request may hold, if `schema` is of objects and names any. Other kinds of value are passed over. */
export function writableFields(schema: unknown): ObjectSchema | undefined {
  const { oneOf, anyOf } = allKeywords(schema);
  const whole =
    asObjectSchema(schema) ?? asObjectSchema({ anyOf: listIn(oneOf ?? anyOf).filter((one) => asObjectSchema(one)) });
  const writable = Object.entries(whole?.properties ?? {}).filter(
    ([, field]) => field === null || !allKeywords(field).readOnly,
  );
  if (!whole || writable.length === 0) return undefined;
  const properties = Object.fromEntries(writable);
  return { ...whole, properties, required: whole.required.filter((name) => Object.hasOwn(properties, name)) };
}

/** Whether an OpenAPI document hints that an object has more fields than it names. */
export function hasUnnamedFields(schema: unknown): boolean {
  const own = allKeywords(schema);
  const kinds = listIn(own.oneOf ?? own.anyOf).map(objectIn);
  const hasUnlistedKinds = own.discriminator !== undefined && kinds.length === 0;
  return hasUnlistedKinds || [own, ...kinds].some((one) => one.additionalProperties || one.patternProperties);
}
