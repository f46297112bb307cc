import * as z from 'zod';
import { type HostedOptions, type HostedService, type HostedTool, hosted } from '../services/hosted/toolkit.ts';

/** What every ready-made system takes. `api.url` is the server's root. */
export interface SystemOptions extends Omit<HostedOptions, 'tools' | 'api'> {
  api: NonNullable<HostedOptions['api']>;
}

/** The terms of one action. With `{}`, whoever the service allows may call it, and approves each call. */
export type ActionOptions = Pick<HostedTool, 'allow' | 'rules' | 'approval' | 'rate'>;

/** Their values are checked with the rest of the config. */
const anyOf = (...keys: string[]) => Object.fromEntries(keys.map((key) => [key, z.unknown().optional()]));

export function actionSchema(more: z.ZodRawShape = {}): z.ZodType {
  const shape = { ...anyOf('allow', 'rules', 'approval', 'rate'), ...more };
  return z.strictObject(shape, { error: unknownKey(shape, 'must be an object, such as {}') }).optional();
}

export function actionsSchema(shape: z.ZodRawShape): z.ZodType {
  return z.strictObject(shape, { error: unknownKey(shape, 'must be an object with a key for each action') }).optional();
}

function unknownKey(shape: object, otherwise: string): z.core.$ZodErrorMap {
  return (issue) =>
    issue.code === 'unrecognized_keys'
      ? `has no key ${issue.keys.join(' or ')}, only ${Object.keys(shape).join(', ')}`
      : otherwise;
}

/** Throws for a mistake in a system's options, from the line of the config that called `maker`. */
export function checkOptions(maker: (options: never) => unknown, options: unknown, own: z.ZodRawShape): void {
  const shape = { ...anyOf('allow', 'instructions', 'maxDescription'), api: z.looseObject({}, 'is required'), ...own };
  const { error } = z.strictObject(shape, { error: unknownKey(shape, 'needs its options') }).safeParse(options);
  if (!error) return;
  const faults = error.issues.map(({ path, message }) => `${z.core.toDotPath(path)} ${message}`.trim());
  const mistake = new Error(`${maker.name}(): ${faults.join('; ')}`);
  Error.captureStackTrace(mistake, maker);
  throw mistake;
}

/** A hosted service with all of `tools`, and those of `writes` that `actions` names. */
export function system(
  { allow, api, instructions, maxDescription }: SystemOptions,
  tools: HostedTool[],
  writes: HostedTool[] = [],
  actions: Record<string, ActionOptions | undefined> = {},
): HostedService {
  const chosen = writes.flatMap((action) => {
    const terms = actions[action.name];
    if (!terms) return [];
    const { allow, rules, approval, rate } = terms;
    return { ...action, writes: true, allow, rules, approval, rate, declaredAt: `actions.${action.name}` };
  });
  return hosted({ allow, api, instructions, maxDescription, tools: [...tools, ...chosen] });
}
