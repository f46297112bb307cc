import { randomUUID } from 'node:crypto';

export type JsonObject = Record<string, unknown>;

/** A number with more digits than JavaScript keeps, such as a long id. `JSON.stringify` writes it as a string. */
export class ExactNumber {
  readonly digits: string;

  constructor(digits: string) {
    this.digits = digits;
  }

  toString(): string {
    return this.digits;
  }

  toJSON(): string {
    return this.digits;
  }
}

/** Whether a JSON value holds others. */
export function isNested(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !(value instanceof ExactNumber);
}

export function isObject(value: unknown): value is JsonObject {
  return isNested(value) && !Array.isArray(value);
}

const decoder = new TextDecoder();

/** JSON's text, less a byte order mark. */
export const utf8 = (bytes: Buffer): string => decoder.decode(bytes);

/** The value that `text` holds, or `undefined` if it is not JSON. */
export function parseJson(text: string | Buffer): unknown {
  try {
    return JSON.parse(text.toString());
  } catch {
    return undefined;
  }
}

/** A copy in which `change` has replaced each value that holds no other. The caller bounds the depth. */
export function mapLeaves(
  value: unknown,
  change: (leaf: unknown, path: string[]) => unknown,
  path: string[] = [],
): unknown {
  if (!isNested(value)) return change(value, path);
  const entries = Object.entries(value).map(([key, child]) => [key, mapLeaves(child, change, [...path, key])]);
  return Array.isArray(value) ? entries.map(([, child]) => child) : Object.fromEntries(entries);
}

const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const MANY_DIGITS = /[\d.]{16}|\d[eE][+-]?\d{3}/;

export function isLongInteger(text: string): boolean {
  return /^-?[1-9]\d*$/.test(text) && !Number.isSafeInteger(Number(text));
}

/** For a reply. An integer that a number cannot hold becomes a string, so that a long id keeps its digits. */
export function parseJsonExactly(text: string): unknown {
  const value = parseJson(text);
  if (value === undefined || !MANY_DIGITS.test(text)) return value;
  return parseJson(text.replace(JSON_TOKEN, (token) => (isLongInteger(token) ? `"${token}"` : token)));
}

/** For a request, which `text` must hold as JSON of bounded depth. A number that would change is an `ExactNumber`. */
export function withExactNumbers(value: unknown, text: string): unknown {
  if (!MANY_DIGITS.test(text)) return value;
  const mark = randomUUID();
  const wouldChange = (token: string): boolean =>
    !token.startsWith('"') && MANY_DIGITS.test(token) && (isLongInteger(token) || String(Number(token)) !== token);
  const marked = text.replace(JSON_TOKEN, (token) => (wouldChange(token) ? `"${mark}${token}"` : token));
  return mapLeaves(JSON.parse(marked), (leaf) =>
    typeof leaf === 'string' && leaf.startsWith(mark) ? new ExactNumber(leaf.slice(mark.length)) : leaf,
  );
}

/** `JSON.stringify`, but an `ExactNumber` or a `bigint` is written as a number, with all its digits. */
export function stringifyJson(value: unknown, indent?: number): string {
  let mark = '';
  function marking(this: JsonObject, key: string, converted: unknown): unknown {
    if (!(this[key] instanceof ExactNumber) && typeof converted !== 'bigint') return converted;
    mark ||= randomUUID();
    return `${mark}${converted}`;
  }
  const text = JSON.stringify(value, marking, indent);
  return mark ? text.replace(new RegExp(`"${mark}([^"]+)"`, 'g'), '$1') : text;
}

/** Whether arrays and objects nest deeper than `depth`. What passes is safe to walk by recursion. */
export function nestsDeeperThan(value: unknown, depth: number): boolean {
  if (!isNested(value)) return false;
  return depth === 0 || Object.values(value).some((child) => nestsDeeperThan(child, depth - 1));
}
