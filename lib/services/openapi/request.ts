import { Failure } from '../../core/failure.ts';
import { isObject, type JsonObject, stringifyJson } from '../../core/json.ts';
import { type EncodedRequest, isSafePath, PATH_RULE } from '../api-request.ts';
import { type CompiledTool, FORM, PATH_PARAMETER, type Place } from './compiled.ts';
import { fitsPath } from './paths.ts';
import { joined, type Pair, percentEncoded, queryText, toPairs } from './styles.ts';

/** Servers and proxies commonly refuse a longer request line. */
const MAX_TARGET_LENGTH = 8000;

/** A value and its place. It has a `name` if the model set it. */
type Value = Place & { value: unknown; name?: string };

function writeSegment(given: Value): string {
  const name = given.name ?? String(given.keys[0]);
  const text = joined(name, given.value, given);
  // The operator may fix a value such as `group/project`, which is encoded as one segment.
  if (isSafePath(given.name ? [text] : text.split('/'))) return percentEncoded(text);
  throw new Failure('invalid_input', `${name} must be one segment of a path`, { hint: PATH_RULE });
}

function writePath({ path, otherPaths }: CompiledTool, values: Value[]): string {
  const filled = path.replace(PATH_PARAMETER, (_, key: string) => {
    const given = values.find(({ keys }) => keys[0] === key);
    if (given) return writeSegment(given);
    throw new Failure('invalid_input', `${key}: is required`);
  });
  if (!otherPaths.some((other) => fitsPath(other, filled))) return filled;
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
  const text = joined(key, given.value, given);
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

function writeBody(contentType: string, values: Value[]): string {
  const body = values.reduce<unknown>((built, { keys, value }) => withValue(built, keys, value), {});
  if (contentType !== FORM) return stringifyJson(body);
  const fieldEncoding = (key: string) => values.find(({ keys }) => (keys[0] ?? key) === key) as Value;
  return queryText(Object.entries(body ?? {}).flatMap(([key, value]) => toPairs(key, value, fieldEncoding(key))));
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
  const { method, accept, contentType } = tool;
  const headers = { accept, ...Object.fromEntries(valuesIn('header').map(writeHeader)) };
  // With no fields set, an object is still sent. A body that is one argument is left out with it.
  const isLeftOut = valuesIn('body').length === 0 && tool.arguments.some(({ keys }) => keys.length === 0);
  const body =
    contentType && !isLeftOut ? { type: contentType, text: writeBody(contentType, valuesIn('body')) } : undefined;
  return { method, target, headers, body };
}
