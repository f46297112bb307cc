import { isObject, type JsonObject } from '../../core/json.ts';
import { withNumericBounds } from '../../safety/dialects.ts';
import { portablePattern } from '../../safety/pattern.ts';
import { isValue } from '../../safety/scrub/shapes.ts';
import { allKeywords, hasUnnamedFields, listIn, writableFields } from './keywords.ts';
import { isAcceptedName } from './names.ts';

export interface SchemaOrigin {
  /**
   * An MCP server enforces its schema as written. An OpenAPI document only describes its API, so fewer of its bounds
   * are kept, and its objects are taken to have no fields but those named.
   */
  isEnforced: boolean;
  /** What is shown of a description. Without it, none of the author's prose is. */
  prose?: ((description: unknown) => string) | undefined;
  /** For a schema that no client sees. */
  keepsDefaults?: boolean;
  /** The schema is cut to the depth at which it fits in so many characters. The upstream checks what lies below. */
  maxLength: number;
}

interface Walk extends SchemaOrigin {
  /** How many more levels are spelt out. */
  depth: number;
  ancestors: unknown[];
  /** Shared by the whole walk. A few references can spell out more schemas than there is time to read. */
  read: { count: number };
}

const MAX_DEPTH = { described: 8, enforced: 16 };
const MAX_SCHEMAS_READ = 5000;

const FORMATS: unknown[] = ['date', 'date-time'];
const RANGE = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'];
/** The types, each with the keywords that bound it. */
const BOUNDS: Record<string, string[]> = {
  string: ['minLength', 'maxLength'],
  integer: RANGE,
  number: RANGE,
  array: ['minItems', 'maxItems'],
  object: [],
  boolean: [],
  null: [],
};

function describe(keywords: JsonObject, { prose }: Walk): string | undefined {
  // In words, because some clients refuse the keyword.
  const { description, default: usual } = keywords;
  const isShown = usual !== undefined && typeof usual !== 'object' && usual !== '' && isValue(String(usual));
  return prose && `${prose(description)}${isShown ? ` (default: ${usual})` : ''}`.trim();
}

function jsonType(value: unknown): string {
  if (Array.isArray(value)) return 'array';
  return value === null ? 'null' : Number.isInteger(value) ? 'integer' : typeof value;
}

const fits = (value: unknown, type: string): boolean => jsonType(value) === type || typeof value === type;

function allowedTypes(keywords: JsonObject, choices: unknown[]): string[] {
  const named = [keywords.type].flat().filter((type): type is string => Object.hasOwn(BOUNDS, String(type)));
  if (named.length > 0) return named;
  if (keywords.properties || keywords.additionalProperties) return ['object'];
  return keywords.items || keywords.prefixItems ? ['array'] : [...new Set(choices.map(jsonType))];
}

/** The bounds that hold for `types`. */
function bounds(types: string[], keywords: JsonObject, { prose, isEnforced }: Walk): JsonObject {
  const numeric = withNumericBounds(keywords);
  const keys = types.flatMap((type) => BOUNDS[type] ?? []).filter((key) => Number.isFinite(numeric[key]));
  const pattern = types.includes('string') ? portablePattern(keywords.pattern) : undefined;
  // A pattern has room for a sentence.
  const isShown = prose || !isEnforced || isValue(String(pattern));
  return { ...Object.fromEntries(keys.map((key) => [key, numeric[key]])), pattern: isShown ? pattern : undefined };
}

function arrayKeywords({ items, prefixItems, additionalItems, uniqueItems }: JsonObject, walk: Walk): JsonObject {
  // Some clients refuse an array without `items`.
  if (walk.depth < 0) return { items: {} };
  const [first, rest] = Array.isArray(items) ? [items, additionalItems] : [listIn(prefixItems), items];
  return {
    prefixItems: first.length > 0 ? first.map((item) => convert(item, walk)) : undefined,
    items: convert(rest, walk),
    ...(walk.isEnforced && uniqueItems === true && { uniqueItems }),
  };
}

/** What may stand beside the fields that are shown. */
function otherFields(schema: unknown, showsAll: boolean, walk: Walk): JsonObject | false | undefined {
  if (!walk.isEnforced) return showsAll && !hasUnnamedFields(schema) ? false : undefined;
  const { additionalProperties: others, patternProperties } = allKeywords(schema);
  if (patternProperties) return undefined;
  return others === false ? false : isObject(others) ? convert(others, walk) : undefined;
}

function objectKeywords(schema: unknown, walk: Walk): JsonObject {
  if (walk.depth < 0) return {};
  const fields = writableFields(schema);
  if (!fields) return { additionalProperties: otherFields(schema, false, walk) };
  const all = Object.keys(fields.properties);
  const names = walk.isEnforced ? all : all.filter(isAcceptedName);
  return {
    properties: Object.fromEntries(names.map((name) => [name, convert(fields.properties[name], walk)])),
    required: fields.required.filter((name) => names.includes(name)),
    additionalProperties: otherFields(schema, names.length === all.length, walk),
  };
}

function ofType(type: string, schema: unknown, choices: unknown[], walk: Walk): JsonObject {
  const keywords = allKeywords(schema);
  const values = choices.filter((value) => typeof value !== 'object' && fits(value, type));
  if (values.length > 0 && values.every((value) => isValue(String(value)))) return { type, enum: [...new Set(values)] };
  return {
    type,
    ...(type === 'string' && { format: FORMATS.find((one) => one === keywords.format) }),
    ...bounds([type], keywords, walk),
    ...(type === 'array' && arrayKeywords(keywords, walk)),
    ...(type === 'object' && objectKeywords(schema, walk)),
  };
}

function convert(schema: unknown, walk: Walk): JsonObject {
  const { oneOf, anyOf, description: _, default: usual, ...keywords } = allKeywords(schema);
  const depth = walk.ancestors.includes(schema) || ++walk.read.count > MAX_SCHEMAS_READ ? -1 : walk.depth - 1;
  const inner = { ...walk, depth, ancestors: [...walk.ancestors, schema] };
  const choices = 'const' in keywords ? [keywords.const] : listIn(keywords.enum);
  // The branches of an object that has fields of its own are merged into it. Overlapping branches would fail `oneOf`.
  const branches = keywords.properties || depth < 0 ? [] : listIn(oneOf ?? anyOf);
  const forms =
    branches.length > 0
      ? branches.map((branch) => convert({ allOf: [keywords, branch] }, inner))
      : allowedTypes(keywords, choices).map((type) => ofType(type, schema, choices, inner));
  if (forms.length > 0 && (keywords.nullable || keywords['x-nullable'])) forms.push({ type: 'null' });
  if (forms.length === 0 && walk.isEnforced) forms.push(bounds(Object.keys(BOUNDS), keywords, walk));
  const flat = forms.flatMap((form) => (form.anyOf ? listIn(form.anyOf) : [form]));
  const distinct = [...new Set(flat.map((form) => JSON.stringify(form)))].map((text): JsonObject => JSON.parse(text));
  const description = describe(allKeywords(schema), walk);
  const notes = { ...(description && { description }), ...(walk.keepsDefaults && { default: usual }) };
  return { ...(distinct.length > 1 ? { anyOf: distinct } : distinct[0]), ...notes };
}

/**
 * A schema of any dialect as JSON Schema 2020-12, in the few keywords that every client accepts: no `$ref`, cycle,
 * `allOf`, `oneOf`, list of types, title or example. What cannot be said in them is left for the upstream to check.
 */
export function portableSchema(schema: unknown, reading: SchemaOrigin): JsonObject {
  const cutTo = (depth: number): JsonObject =>
    convert(schema, { ...reading, depth, ancestors: [], read: { count: 0 } });
  let depth = reading.isEnforced ? MAX_DEPTH.enforced : MAX_DEPTH.described;
  let portable = cutTo(depth);
  while (depth > 1 && JSON.stringify(portable).length > reading.maxLength) portable = cutTo(--depth);
  return portable;
}
