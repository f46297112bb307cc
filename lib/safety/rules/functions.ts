import { type ASTNode, Environment, Optional } from '@marcbachmann/cel-js';
import { RE2JS } from 're2js';

// The library's own functions take more than CEL specifies, and so let arguments pass that a rule's author meant to stop.

export const TIMESTAMP = 'google.protobuf.Timestamp';

const RFC_3339 = /^(?!0000)(\d{4}-\d\d-\d\d)T(?:[01]\d|2[0-3]):\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)$/i;
const DURATION = /^[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:ns|us|µs|ms|s|m|h))+$/;
const DECIMAL = /^[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?|nan)$/i;
const MAX_DURATION_MS = 315_576_000_000_000;

const library = new Environment({ unlistedVariablesAreDyn: true });

function fail(message: string): never {
  throw new Error(message);
}

/** The library's conversion, for a text only if it has this `form`. */
function converted(name: string, value: unknown, form: RegExp, example: string): unknown {
  if (typeof value === 'string' && !form.test(value)) fail(`${name}() takes a text such as ${example}`);
  return library.evaluate(`${name}(value)`, { value });
}

/** Not whatever `Date` reads, such as a time with no zone, which an API may read as another. */
function timestamp(value: unknown): Date {
  if (value instanceof Date) return value;
  if (typeof value === 'bigint') return library.evaluate('timestamp(value)', { value });
  const [text = '', day = ''] = (typeof value === 'string' && RFC_3339.exec(value)) || [];
  const time = new Date(text);
  // `Date` takes the 31st of February for a day in March.
  if (!Number.isNaN(time.getTime()) && new Date(day).toISOString().startsWith(day)) return time;
  return fail('a time must be written as in 2027-01-31T09:00:00Z');
}

function duration(value: unknown): unknown {
  const span = converted('duration', value === '0' ? '0s' : value, DURATION, '1h30m');
  return Math.abs(Number(span)) <= MAX_DURATION_MS ? span : fail('the duration is out of range');
}

function int(value: unknown): unknown {
  if (value instanceof Date) return BigInt(Math.floor(value.getTime() / 1000));
  const isTooLarge = typeof value === 'number' && Math.abs(value) >= 2 ** 63;
  return isTooLarge ? fail('integer overflow') : converted('int', value, /^[-+]?\d+$/, '42');
}

/** CEL counts code points, and JavaScript UTF-16 units. */
function unitsBefore(text: string, index: bigint): number {
  const points = [...text];
  return index < 0 || index > points.length
    ? fail('index out of range')
    : points.slice(0, Number(index)).join('').length;
}

const pointsBefore = (text: string, unit: number): bigint => (unit < 0 ? -1n : BigInt([...text.slice(0, unit)].length));

function substring(text: string, start: bigint, end = BigInt([...text].length)): string {
  return end < start ? fail('index out of range') : text.slice(unitsBefore(text, start), unitsBefore(text, end));
}

const indexOf = (text: string, part: string, from = 0n): bigint =>
  pointsBefore(text, text.indexOf(part, unitsBefore(text, from)));

const lastIndexOf = (text: string, part: string, from = BigInt([...text].length)): bigint =>
  pointsBefore(text, text.lastIndexOf(part, unitsBefore(text, from)));

function trim(text: string): string {
  const start = text.search(/\P{White_Space}/u);
  return start < 0 ? '' : text.slice(start).replace(/(?<!\p{White_Space})\p{White_Space}+$/u, '');
}

interface Checker {
  check(node: ASTNode, context: unknown): unknown;
  getType(name: string): unknown;
}

/** The macro `has(a.b)`. It is an error, and not false, where `a` is no map: `!has(…)` must not pass a text. */
function has({ args: [field] }: { args: [ASTNode & { op: '.' }] }): object {
  const [holder, key] = field.args;
  return {
    async: false,
    typeCheck(checker: Checker, _macro: unknown, context: unknown) {
      checker.check(holder, context);
      return checker.getType('bool');
    },
    evaluate(evaluator: { run(node: ASTNode, context: unknown): unknown }, _macro: unknown, context: unknown) {
      const found = evaluator.run(holder, context);
      const value = found instanceof Optional ? found.orValue(new Map()) : found;
      if (value instanceof Map) return value.get(key) !== undefined;
      const isRecord = typeof value === 'object' && value !== null && !Array.isArray(value);
      return isRecord ? Object.hasOwn(value, key) : fail(`has() cannot look for ${key} in a value that has no fields`);
    },
  };
}

/** By signature. Each stands in for all the library's functions of its name. */
export const SPECIFIED: Record<string, (...values: never[]) => unknown> = {
  'has(ast): bool': has,
  [`timestamp(dyn): ${TIMESTAMP}`]: timestamp,
  'duration(dyn): google.protobuf.Duration': duration,
  'int(dyn): int': int,
  'uint(dyn): uint': (value: unknown) => converted('uint', value, /^\d+$/, '42'),
  'double(dyn): double': (value: unknown) => converted('double', value, DECIMAL, '4.2'),
  'string.matches(string): bool': (text: string, pattern: string) => RE2JS.compile(pattern).matcher(text).find(),
  'string.lowerAscii(): string': (text: string) => text.replace(/[A-Z]+/g, (run) => run.toLowerCase()),
  'string.upperAscii(): string': (text: string) => text.replace(/[a-z]+/g, (run) => run.toUpperCase()),
  'string.trim(): string': trim,
  'string.substring(int): string': substring,
  'string.substring(int, int): string': substring,
  'string.indexOf(string): int': indexOf,
  'string.indexOf(string, int): int': indexOf,
  'string.lastIndexOf(string): int': lastIndexOf,
  'string.lastIndexOf(string, int): int': lastIndexOf,
};
