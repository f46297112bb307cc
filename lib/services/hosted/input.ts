import { isDeepStrictEqual } from 'node:util';
import type * as z from 'zod';
import { ExactNumber, isLongInteger, isNested, type JsonObject, mapLeaves } from '../../core/json.ts';
import { REQUIRED, wrongArguments } from '../../safety/faults.ts';

/** zod says only "Invalid input" of a union. The branch that comes nearest names the argument. */
function nearest(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  if (issue.code !== 'invalid_union') return [issue];
  const branches = issue.errors.filter((faults) => faults.every(({ path }) => path.length > 0));
  const distance = (faults: z.core.$ZodIssue[]) =>
    faults.length + faults.filter(({ message }) => message === REQUIRED).length;
  const [faults] = branches.sort((a, b) => distance(a) - distance(b));
  return faults?.flatMap((fault) => nearest({ ...fault, path: [...issue.path, ...fault.path] })) ?? [issue];
}

/** A long integer is a `bigint`, so that `z.number()` refuses it where it would round it. */
function forCode(leaf: unknown): unknown {
  if (!(leaf instanceof ExactNumber)) return leaf;
  return isLongInteger(leaf.digits) ? BigInt(leaf.digits) : Number(leaf.digits);
}

/** A long integer that a number writes with the same digits, such as a time in nanoseconds, loses nothing as one. */
function asNumberIfSame(leaf: unknown): unknown {
  return leaf instanceof ExactNumber && String(Number(leaf)) === leaf.digits ? Number(leaf) : forCode(leaf);
}

function parse<Input>(schema: z.ZodType<Input>, value: unknown): Promise<z.ZodSafeParseResult<Input>> {
  return schema.safeParseAsync(value, { error: (issue) => (issue.input === undefined ? REQUIRED : undefined) });
}

/** Settled arguments, after the refinements, defaults and transforms of a tool's own schema. */
export async function parseInput<Input>(schema: z.ZodType<Input>, args: JsonObject): Promise<Input> {
  const [exact, plain] = [mapLeaves(args, forCode), mapLeaves(args, asNumberIfSame)];
  const first = await parse(schema, exact);
  const parsed = first.success || isDeepStrictEqual(exact, plain) ? first : await parse(schema, plain);
  if (parsed.success) return parsed.data;
  throw wrongArguments(parsed.error.issues.flatMap(nearest));
}

const valueAt = (value: unknown, path: string[]): unknown =>
  path.reduce((holder, key) => (isNested(holder) ? (holder as JsonObject)[key] : undefined), value);

/**
 * For a tool with rules, which judged the arguments as they were sent: refuses a text that the schema tidies into
 * another that it would take as it is. Otherwise " Prod" would pass a rule against "prod", and run as "prod".
 */
export async function refuseRespelt(
  schema: z.ZodType,
  args: JsonObject,
  input: unknown,
  fixed: JsonObject = {},
): Promise<void> {
  const respelt: { path: string[]; text: string }[] = [];
  const tidy = mapLeaves(args, (leaf, path) => {
    const text = valueAt(input, path);
    if (typeof leaf !== 'string' || typeof text !== 'string' || text === leaf) return leaf;
    respelt.push({ path, text });
    return text;
  });
  if (respelt.length === 0) return;
  const again = await parseInput(schema, tidy as JsonObject).catch(() => undefined);
  const faults = respelt.filter(
    ({ path, text }) => valueAt(again, path) === text && !Object.hasOwn(fixed, String(path[0])),
  );
  if (faults.length === 0) return;
  throw wrongArguments(faults.map(({ path, text }) => ({ path, message: `send it as ${JSON.stringify(text)}` })));
}
