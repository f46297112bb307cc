import { isNested, isObject } from '../../core/json.ts';
import { isPlainSearch, MAX_QUERY_LENGTH, notPlainWords, OPERATOR, searchTerms } from '../../safety/query-guard.ts';
import type { Argument } from './compiled.ts';

const NAME = /^[\p{L}\p{M}\p{N}_]+(?:[-+./@,'][\p{L}\p{M}\p{N}_]+)*$/u;
const TIME = /^(?:\d{4}-\d\d-\d\dT)?\d\d(?::[\d:.]+|[\d.]*)(?:Z|[+-]\d\d:\d\d)?$/;
const OFFSET_SIGN = /^[-+](?=\d)/;
/** As in `-created,+name` or `name:desc`. In any other argument, a sign before a word would be a search's operator. */
const DIRECTION = /(?<=^|,)[-+]|:(?:asc|desc)(?=,|$)/gi;
const ORDERING = /sort|order(?:ing|_?by)?$/i;

/** A setting or a chart that is named for a product, such as `elasticsearch`, is no query. */
const QUERY_FIELD =
  /^(?:q|filter|where|(?:[a-z]|prom|log|trace|graph|so|nr)ql)$|(?<!(?:elastic|open)[_-]?(?=search$))(?:query|search)_?(?:terms?|text|string)?$/i;

/** Such as `oncall-dev`, `kind/bug`, `v1.2` or `good first issue`. Reduced to terms, each would name another thing. */
function areNames(text: string): boolean {
  if (text.length > MAX_QUERY_LENGTH) return false;
  const words = text.normalize('NFKC').split(' ');
  return words.every((word) => (NAME.test(word) || TIME.test(word)) && (words.length === 1 || !OPERATOR.test(word)));
}

/** Whether an `enum` or a `default` anywhere in a schema offers `text`. Those are the document's words, not the model's. */
function offers(schema: unknown, text: string): boolean {
  if (typeof schema !== 'object' || schema === null) return false;
  if (isObject(schema) && [schema.default].flat().includes(text)) return true;
  if (isObject(schema) && Array.isArray(schema.enum)) return schema.enum.includes(text);
  return Object.values(schema).some((child) => offers(child, text));
}

function holdsOnlyNames(value: unknown, schema: unknown, signs: RegExp): boolean {
  if (typeof value === 'string') return areNames(value.replace(signs, '')) || offers(schema, value);
  if (!isNested(value)) return true;
  return Object.entries(value).every(([key, child]) => areNames(key) && holdsOnlyNames(child, schema, signs));
}

/** The values at or below the field `key` of a body that an API may read as a query. */
function queriesIn(key: string, value: unknown): unknown[] {
  if (QUERY_FIELD.test(key)) return value === '' ? [] : [value];
  return isNested(value) ? Object.entries(value).flatMap(([field, child]) => queriesIn(field, child)) : [];
}

/** An argument's value as the word guard leaves it. */
export function guarded({ name, keys, guard }: Argument, value: unknown, schema: unknown): unknown {
  const checked = guard === 'queries' ? queriesIn(keys.at(-1) ?? '', value) : guard === 'names' ? [value] : [];
  if (!checked.every((one) => holdsOnlyNames(one, schema, ORDERING.test(name) ? DIRECTION : OFFSET_SIGN))) {
    const rule = `Send at most ${MAX_QUERY_LENGTH} characters: letters and digits, joined by a space or one of - _ + . / @ , and with no AND, OR or NOT.`;
    throw notPlainWords(name, rule);
  }
  return guard === 'terms' && !isPlainSearch(value) && !offers(schema, String(value))
    ? searchTerms(name, value)
    : value;
}
