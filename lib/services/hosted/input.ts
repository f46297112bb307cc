import type * as z from 'zod';
import { ExactNumber, isLongInteger, type JsonObject, mapLeaves } from '../../core/json.ts';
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

/** Settled arguments, after the refinements, defaults and transforms of a tool's own schema. */
export async function parseInput<Input>(schema: z.ZodType<Input>, args: JsonObject): Promise<Input> {
  const parsed = await schema.safeParseAsync(mapLeaves(args, forCode), {
    error: (issue) => (issue.input === undefined ? REQUIRED : undefined),
  });
  if (parsed.success) return parsed.data;
  throw wrongArguments(parsed.error.issues.flatMap(nearest));
}
