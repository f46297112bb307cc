import { Failure } from '../../core/failure.ts';
import { isNested, isObject, stringifyJson } from '../../core/json.ts';
import type { Encoding } from './compiled.ts';

// https://spec.openapis.org/oas/v3.1.0#style-examples

const DELIMITERS: Partial<Record<Encoding['style'], string>> = {
  spaceDelimited: ' ',
  pipeDelimited: '|',
  tabDelimited: '\t',
};

export type Pair = [name: string, value: string];

const toText = (value: unknown): string => (typeof value === 'object' ? stringifyJson(value) : String(value));

/** A value as one text. Servers split a list after they decode it, so no item may hold the delimiter. */
export function joined(name: string, value: unknown, { style, explode }: Encoding): string {
  if (style === 'json') return stringifyJson(value);
  if (!isNested(value)) return toText(value);
  const delimiter = DELIMITERS[style] ?? ',';
  const items = Array.isArray(value)
    ? value.map(toText)
    : Object.entries(value).flatMap(([key, item]) => (explode ? `${key}=${toText(item)}` : [key, toText(item)]));
  if (!items.some((item) => item.includes(delimiter))) return items.join(delimiter);
  throw new Failure('invalid_input', `${name}: no item can hold ${JSON.stringify(delimiter)}, which separates them`);
}

function deepPairs(name: string, value: unknown): Pair[] {
  if (value === null) return [];
  if (!isNested(value)) return [[name, String(value)]];
  return Object.entries(value).flatMap(([key, item]) => {
    if (/[[\]]/.test(key)) throw new Failure('invalid_input', `${name}: no key can hold [ or ]`);
    return deepPairs(`${name}[${key}]`, item);
  });
}

/** A value as the pairs of a query or a form. */
export function toPairs(name: string, value: unknown, encoding: Encoding): Pair[] {
  if (encoding.style === 'deepObject') return deepPairs(name, value);
  if (value === null || (Array.isArray(value) && value.length === 0)) return [];
  if (!encoding.explode) return [[name, joined(name, value, encoding)]];
  const named = isObject(value) ? Object.entries(value) : [[name, value] as const];
  return named.flatMap(([key, items]) => [items ?? []].flat().map((item): Pair => [key, toText(item)]));
}

/** A comma stays as it is, since some servers split a list at no other spelling of it. */
export function percentEncoded(text: string): string {
  return encodeURIComponent(text.toWellFormed()).replaceAll('%2C', ',');
}

export function queryText(pairs: Pair[]): string {
  return pairs.map((pair) => pair.map(percentEncoded).join('=')).join('&');
}
