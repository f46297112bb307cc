import { below, type Fields } from '../../../lib/services/openapi/fields.ts';
import { listIn, objectIn } from '../../../lib/services/portable/keywords.ts';
import { Unusable } from './mistake.ts';

/** The fields of a record, or of each record in a list, by name. There are none if the document does not say. */
function fieldSchemas(schema: unknown, seen = new Set<unknown>()): Map<string, unknown> {
  if (seen.has(schema)) return new Map();
  seen.add(schema);
  const { properties, items, oneOf, anyOf, allOf } = objectIn(schema);
  const parts = [items ?? [], listIn(oneOf), listIn(anyOf), listIn(allOf)].flat();
  return new Map([...parts.flatMap((part) => [...fieldSchemas(part, seen)]), ...Object.entries(objectIn(properties))]);
}

/** Whether a record may have fields that the document does not name. */
function isOpen(schema: unknown): boolean {
  const { additionalProperties, type } = objectIn(objectIn(schema).items ?? schema);
  const isObject = [type ?? 'object'].flat().includes('object');
  return isObject && (Boolean(additionalProperties) || fieldSchemas(schema).size === 0);
}

function has(schema: unknown, path: string): boolean {
  const record = fieldSchemas(schema);
  const hasBelow = ([key, child]: [string, unknown]): boolean =>
    below(key, [path]).some((rest) => isOpen(child) || has(child, rest));
  return record.has(path) || [...record].some(hasBelow);
}

/** What a reply such as `{ total, items }` or `{ incident }` may wrap its records in. A record with an id wraps none. */
function wrappedIn(schema: unknown): [string, unknown][] {
  const record = fieldSchemas(schema);
  if (objectIn(schema).items || record.has('id')) return [];
  return [...record].filter(([, child]) => fieldSchemas(child).size > 0 || (objectIn(child).items && isOpen(child)));
}

/** The names that `fields` may choose from. */
export function recordFields(schema: unknown): string[] {
  const own = [...fieldSchemas(schema).keys()];
  const wrapped = wrappedIn(schema).filter(([, child]) => own.length === 1 || objectIn(child).items);
  const inner = wrapped.length === 1 ? [...fieldSchemas(wrapped[0]?.[1]).keys()] : [];
  return [...new Set([...inner, ...own])];
}

/** `fields` as paths from the top of the reply: `title` becomes `items.title` where `items` holds the records. */
function pathsFromTop(schema: unknown, fields: readonly string[]): readonly string[] {
  const others = fields.filter((field) => !has(schema, field));
  if (others.length === 0) return fields;
  const mayHave = (child: unknown, field: string): boolean => isOpen(child) || has(child, field);
  const wrapped = wrappedIn(schema);
  const holders = wrapped.filter(([, child]) => others.every((field) => mayHave(child, field)));
  if (holders.length === 0 && isOpen(schema)) return fields;
  if (holders.length === 0) {
    const unknown = others.find((field) => !wrapped.some(([, child]) => has(child, field))) ?? others[0];
    throw new Unusable(`the reply has no field ${unknown}. It has: ${recordFields(schema).join(', ') || 'none'}`);
  }
  return fields.flatMap((field) => {
    const inside = holders.filter(([, child]) => others.includes(field) || has(child, field));
    return inside.length > 0 ? inside.map(([key]) => `${key}.${field}`) : field;
  });
}

export function resolveFields(schema: unknown, fields: readonly string[]): Fields {
  return { paths: pathsFromTop(schema, fields), isReplyDescribed: !isOpen(schema) };
}
