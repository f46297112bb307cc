import { Failure } from '../../core/failure.ts';
import { isNested, isObject, type JsonObject, stringifyJson } from '../../core/json.ts';
import { type EncodedRequest, isSafePath, PATH_RULE } from '../api-request.ts';
import { type CompiledTool, type Encoding, FORM, PATH_PARAMETER, type Place } from './compiled.ts';
import { fitsPath } from './paths.ts';

// https://spec.openapis.org/oas/v3.1.0#style-examples

const DELIMITERS: Partial<Record<Encoding['style'], string>> = {
  spaceDelimited: ' ',
  pipeDelimited: '|',
  tabDelimited: '\t',
};

type Pair = [name: string, value: string];

const toText = (value: unknown): string => (typeof value === 'object' ? stringifyJson(value) : String(value));

/** A value as one text. Servers split a list after they decode it, so no item may hold the delimiter. */
function inStyle(name: string, value: unknown, { style, explode }: Encoding): string {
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
function toPairs(name: string, value: unknown, encoding: Encoding): Pair[] {
  if (encoding.style === 'deepObject') return deepPairs(name, value);
  if (value === null || (Array.isArray(value) && value.length === 0)) return [];
  if (!encoding.explode) return [[name, inStyle(name, value, encoding)]];
  const named = isObject(value) ? Object.entries(value) : [[name, value] as const];
  return named.flatMap(([key, items]) => [items ?? []].flat().map((item): Pair => [key, toText(item)]));
}

/** A comma stays as it is, since some servers split a list at no other spelling of it. */
function percentEncoded(text: string): string {
  return encodeURIComponent(text.toWellFormed()).replaceAll('%2C', ',');
}

function queryText(pairs: Pair[]): string {
  return pairs.map((pair) => pair.map(percentEncoded).join('=')).join('&');
}

/** Servers and proxies commonly refuse a longer request line. */
const MAX_TARGET_LENGTH = 8000;

/** A value and its place. It has a `name` if the model set it. */
type Value = Place & { value: unknown; name?: string; takesSlashes?: boolean | undefined };

function writeSegment(given: Value): string {
  const name = given.name ?? String(given.keys[0]);
  const text = inStyle(name, given.value, given);
  // The operator may fix or allow a value such as `group/project`. It is encoded as one segment, and each part is checked.
  const takesSlashes = given.takesSlashes || !given.name;
  if (isSafePath(takesSlashes ? text.split('/') : [text])) return percentEncoded(text);
  if (takesSlashes) {
    throw new Failure('invalid_input', `${name} must be a plain relative path`, {
      hint: PATH_RULE.replace('It', 'A part of it'),
    });
  }
  const remedy = isSafePath(text.split('/'))
    ? ` To allow slashes, the operator can list ${name} under "raw" in this tool's config.`
    : '';
  throw new Failure('invalid_input', `${name} must be one segment of a path`, { hint: PATH_RULE + remedy });
}

function writePath({ path, otherPaths, pathsBelow = [] }: CompiledTool, values: Value[]): string {
  const filled = path.replace(PATH_PARAMETER, (_, key: string) => {
    const given = values.find(({ keys }) => keys[0] === key);
    if (given) return writeSegment(given);
    throw new Failure('invalid_input', `${key}: is required`);
  });
  const decoded = filled.replaceAll('%2F', '/');
  const isOthers =
    otherPaths.some((other) => fitsPath(other, filled)) || pathsBelow.some((other) => fitsPath(other, decoded));
  if (!isOthers) return filled;
  throw new Failure('invalid_input', 'those arguments make the path of another operation');
}

function writeQuery(values: Value[]): string {
  const pairs = values.flatMap((given) =>
    toPairs(String(given.keys[0]), given.value, given).map((pair) => ({ given, pair })),
  );
  // The keys of an object become names in the query, where they could stand beside one that the config fixed.
  const fixed = new Set(pairs.filter(({ given }) => !given.name).map(({ pair }) => pair[0]));
  const twin = pairs.find(({ given, pair }) => given.name && fixed.has(pair[0]));
  if (twin) throw new Failure('invalid_input', `${twin.pair[0]} is fixed, and cannot be set`);
  return queryText(pairs.map(({ pair }) => pair));
}

function writeHeader(given: Value): Pair {
  const [key = ''] = given.keys;
  const text = inStyle(key, given.value, given);
  if (/^[ -~]{0,1024}$/.test(text)) return [key.toLowerCase(), text];
  throw new Failure('invalid_input', `${given.name ?? key} must be one line of at most 1,024 ASCII characters`);
}

/** Throws what every call would, so that the build can. */
export function checkFixed(fixed: Value): void {
  if (fixed.in === 'path') writeSegment(fixed);
  if (fixed.in === 'header') writeHeader(fixed);
  if (fixed.in === 'query') writeQuery([fixed]);
}

function withValue(into: unknown, [key, ...deeper]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  const object = isObject(into) ? into : {};
  return { ...object, [key]: withValue(object[key], deeper, value) };
}

function writeBody(type: string, listType: string | undefined, values: Value[]): EncodedRequest['body'] {
  const body = values.reduce<unknown>((built, { keys, value }) => withValue(built, keys, value), {});
  if (type !== FORM) return { type: (Array.isArray(body) && listType) || type, text: stringifyJson(body) };
  const fieldEncoding = (key: string) => values.find(({ keys }) => (keys[0] ?? key) === key) as Value;
  const pairs = Object.entries(body ?? {}).flatMap(([key, value]) => toPairs(key, value, fieldEncoding(key)));
  return { type, text: queryText(pairs) };
}

/** The request for a call of `tool`, whose arguments have been settled and guarded. */
export function buildRequest(tool: CompiledTool, args: JsonObject): EncodedRequest {
  const sent = tool.arguments.filter(({ name }) => Object.hasOwn(args, name));
  const fixed = tool.fixed.map((place) => ({ ...place, value: args[place.argument] }));
  const values: Value[] = [...fixed, ...sent.map((argument) => ({ ...argument, value: args[argument.name] }))];
  const valuesIn = (place: Value['in']): Value[] => values.filter((value) => value.in === place);

  const path = writePath(tool, valuesIn('path'));
  const query = writeQuery(valuesIn('query'));
  const target = query ? `${path}${path.includes('?') ? '&' : '?'}${query}` : path;
  if (target.length > MAX_TARGET_LENGTH) {
    throw new Failure('invalid_input', `the arguments make a URL of more than ${MAX_TARGET_LENGTH} characters`);
  }
  const { method, accept, contentType, listType } = tool;
  const headers = { accept, ...Object.fromEntries(valuesIn('header').map(writeHeader)) };
  // With no fields set, an object is still sent. A body that is one argument is left out with it.
  const isLeftOut = valuesIn('body').length === 0 && tool.arguments.some(({ keys }) => keys.length === 0);
  const body = contentType && !isLeftOut ? writeBody(contentType, listType, valuesIn('body')) : undefined;
  return { method, target, headers, body };
}
