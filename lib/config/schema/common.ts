import * as z from 'zod';
import { isObject, type JsonObject } from '../../core/json.ts';

// What the config may say of any kind of service.

/** `ifObject` for an object, and else `otherwise`. A union would report the faults of both, without their paths. */
export function byShape(ifObject: z.ZodType | ((value: JsonObject) => z.ZodType), otherwise: z.ZodType): z.ZodType {
  return z.unknown().superRefine((value, context) => {
    const forObject = (object: JsonObject): z.ZodType => (typeof ifObject === 'function' ? ifObject(object) : ifObject);
    const { error } = (isObject(value) ? forObject(value) : otherwise).safeParse(value, { error: plainly });
    for (const issue of error?.issues ?? []) context.addIssue({ ...issue });
  });
}

export function plainly(issue: z.core.$ZodRawIssue): string | undefined {
  return issue.input === undefined ? 'is required' : undefined;
}

export const text = z.string().trim().min(1, 'cannot be empty');

export const allow = z.array(text).min(1, 'must name a group or a principal id');

export const toolName = z.string().regex(/^[\w-]{1,64}$/, 'must be 1 to 64 letters, digits, _ or -');

export const serviceOptions = { allow, instructions: text.optional(), maxDescription: z.int().min(0).optional() };

const rule = z.strictObject({ require: text, message: text.max(256, 'must be at most 256 characters') });

const fixedValue = z
  .json('must be JSON')
  .refine((value) => !/"\$caller":(?!"(?:id|name)")/.test(JSON.stringify(value)), "caller() takes 'id' or 'name'");

export const policyOptions = {
  rules: z.array(rule).optional(),
  fixed: z.record(text, fixedValue).optional(),
  allow: allow.optional(),
  writes: z.boolean().optional(),
  rate: z.int('must be a whole number of calls a minute').min(1, 'must be at least 1').optional(),
  approval: byShape(
    z.strictObject({ by: allow }),
    z.enum(['caller', 'none'], "must be 'caller', 'none' or { by: [GROUP] }"),
  ).optional(),
};
