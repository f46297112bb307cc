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

const secretName = z
  .string()
  .regex(/^(?!NOTES_|AWS_)[A-Za-z_]\w{0,127}$/, 'must name an environment variable that does not begin NOTES_ or AWS_');

export const secret = z.strictObject(
  { secret: secretName },
  "must be secret('NAME'), so that the value is in no bundle",
);

const rule = z.strictObject({ require: text, message: text.max(256, 'must be at most 256 characters') });

const fixedValue = z
  .json('must be JSON')
  .refine((value) => !/"\$caller":(?!"(?:id|name)")/.test(JSON.stringify(value)), "caller() takes 'id' or 'name'");

const MAX_MINUTES = 1440;
const MINUTES = `must be a whole number of minutes, from 1 to ${MAX_MINUTES}`;
const HOOKS = "must hold one of slack, teams and webhook, as in { slack: secret('NAME') }";
const APPROVALS = "must be 'caller', 'none' or { by: [GROUP] }";

const hook = z
  .strictObject({ slack: secret, teams: secret, webhook: secret }, HOOKS)
  .partial()
  .refine((hooks) => Object.keys(hooks).length === 1 && Object.values(hooks).every(Boolean), HOOKS);

const approvalOptions = z
  .strictObject({
    // Present and undefined, it would leave the approval to the caller.
    by: allow.exactOptional(),
    minutes: z.int(MINUTES).min(1, MINUTES).max(MAX_MINUTES, MINUTES).optional(),
    notify: hook.optional(),
    breakGlass: z.boolean().optional(),
  })
  .refine((options) => Object.keys(options).length > 0, APPROVALS)
  .refine(({ by, breakGlass }) => by || !breakGlass, {
    path: ['breakGlass'],
    message: 'needs by, since without it callers approve their own calls anyway',
  });

export const policyOptions = {
  rules: z.array(rule).optional(),
  fixed: z.record(text, fixedValue).optional(),
  allow: allow.optional(),
  writes: z.boolean().optional(),
  rate: z.int('must be a whole number of calls a minute').min(1, 'must be at least 1').optional(),
  approval: byShape(approvalOptions, z.enum(['caller', 'none'], APPROVALS)).optional(),
};
