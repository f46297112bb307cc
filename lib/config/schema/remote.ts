import * as z from 'zod';
import { remoteApi } from './api.ts';
import { policyOptions, serviceOptions, text } from './common.ts';

/** MCP's own rule, which is wider than ours: the name is the server's choice. */
const name = z.string().regex(/^[\w.-]{1,128}$/, 'must be 1 to 128 letters, digits, _ . or -');

export const remoteService = z.strictObject({
  ...serviceOptions,
  kind: z.literal('remote'),
  api: remoteApi,
  tools: z
    .record(name, z.strictObject({ ...policyOptions, description: text.optional() }))
    .refine((tools) => Object.keys(tools).length > 0, 'must name a tool'),
});
