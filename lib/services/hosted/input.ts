import { isDeepStrictEqual } from 'node:util';
import type * as z from 'zod';
import {
  ExactNumber,
  isLongInteger,
  isNested,
  type JsonObject,
  mapLeaves,
  parseJsonExactly,
  stringifyJson,
} from '../../core/json.ts';
import { type Fault, REQUIRED, wrongArguments } from '../../safety/faults.ts';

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

function differences(sent: unknown, parsed: unknown, path: string[]): Fault[] {
  if (isDeepStrictEqual(sent, parsed)) return [];
  if (isNested(sent) && isNested(parsed) && Array.isArray(sent) === Array.isArray(parsed)) {
    const [before, after] = [new Map(Object.entries(sent)), new Map(Object.entries(parsed))];
    const keys = new Set([...before.keys(), ...after.keys()]);
    return [...keys].flatMap((key) => differences(before.get(key), after.get(key), [...path, key]));
  }
  if (sent === undefined) return [{ path, message: REQUIRED }];
  return [{ path, message: parsed === undefined ? 'is not allowed' : `send it as ${JSON.stringify(parsed)}` }];
}

/**
 * For a tool whose arguments a rule or a person has judged: refuses them if its schema has made anything else of them.
 * Most such schemas are refused with the config. This catches the rest, such as a refinement that edits its value.
 */
export function refuseAltered(args: JsonObject, input: unknown): void {
  const asJson = (value: unknown): unknown => parseJsonExactly(stringifyJson(value));
  const faults = differences(asJson(args), asJson(input), []);
  if (faults.length > 0) throw wrongArguments(faults);
}
