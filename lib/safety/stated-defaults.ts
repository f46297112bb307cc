import { isNested, isObject, type JsonObject } from '../core/json.ts';
import { remembered } from '../core/remember.ts';
import { withinMs } from '../core/time-limit.ts';
import { TIMEOUTS } from '../core/timeouts.ts';
import type { FindFaults } from './faults.ts';

const listed = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const fieldsOf = ({ properties }: JsonObject): JsonObject => (isObject(properties) ? properties : {});

/** What a `$ref` such as `#/$defs/Options` names. One to another document names nothing. */
function referent(root: JsonObject, ref: unknown): unknown {
  const [document, ...keys] = String(ref).split('/');
  if (document !== '#') return undefined;
  const unescaped = keys.map((key) => decodeURIComponent(key).replaceAll('~1', '/').replaceAll('~0', '~'));
  return unescaped.reduce<unknown>((part, key) => (isNested(part) ? (part as JsonObject)[key] : undefined), root);
}

/** A part of a schema as a schema of its own, in which each `$ref` still leads where it did. */
const standalone = remembered((root: JsonObject) =>
  remembered(
    (part: JsonObject): JsonObject =>
      JSON.parse(JSON.stringify({ allOf: [part], $defs: { root } }).replaceAll('"$ref":"#', '$&/$$defs/root')),
  ),
);

/** The schema of one item or field of a value. */
function schemaBelow(schema: JsonObject, key: string | number): unknown {
  if (typeof key === 'number') return listed(schema.prefixItems ?? schema.items)[key] ?? schema.items;
  return Object.hasOwn(fieldsOf(schema), key) ? fieldsOf(schema)[key] : schema.additionalProperties;
}

/**
 * Arguments with each default that their JSON Schema states, at any depth, so that a rule or a person judges the value
 * that will count. A default that does not fit its own schema is left out.
 *
 * @param fillsNull In other people's schemas, a default of `null` only says that the argument is optional.
 */
export function withDefaults(
  args: JsonObject,
  root: JsonObject,
  findFaults: FindFaults,
  fillsNull: boolean,
): JsonObject {
  const fits = (value: unknown, part: JsonObject): boolean => findFaults(standalone(root)(part), value).length === 0;

  /** A schema, and those that it takes in. Of a choice, that is the first which `value` fits. */
  function parts(schema: unknown, value: unknown, seen = new Set<unknown>()): JsonObject[] {
    if (!isObject(schema) || seen.has(schema)) return [];
    seen.add(schema);
    const forms = value === undefined ? [] : listed(schema.anyOf ?? schema.oneOf);
    const chosen = forms.find((form) => isObject(form) && fits(value, form));
    const taken = [referent(root, schema.$ref), ...listed(schema.allOf), chosen];
    return [schema, ...taken.flatMap((part) => parts(part, value, seen))];
  }

  const statedDefault = remembered((schema: JsonObject): unknown => {
    const stated = parts(schema, undefined).find((part) => 'default' in part)?.default;
    return stated !== undefined && (stated !== null || fillsNull) && fits(stated, schema) ? stated : undefined;
  });

  /** @param within the fields whose defaults `value` lies in. A default that holds itself would never end. */
  function filled(value: unknown, schemas: unknown[], within: unknown[]): unknown {
    if (!isNested(value) || schemas.length === 0) return value;
    const all = schemas.flatMap((schema) => parts(schema, value));
    const below = (key: string | number): unknown[] => all.map((part) => schemaBelow(part, key)).filter(isObject);
    if (Array.isArray(value)) return value.map((item, at) => filled(item, below(at), within));
    const fields = new Map(Object.entries(value).map(([key, child]) => [key, filled(child, below(key), within)]));
    for (const [key, schema] of all.flatMap((part) => Object.entries(fieldsOf(part)))) {
      const stated =
        fields.has(key) || !isObject(schema) || within.includes(schema) ? undefined : statedDefault(schema);
      if (stated !== undefined) fields.set(key, filled(stated, below(key), [...within, schema]));
    }
    return Object.fromEntries(fields);
  }

  if (!JSON.stringify(root).includes('"default":')) return args;
  return withinMs(TIMEOUTS.validation, () => filled(args, [root], [])) as JsonObject;
}
