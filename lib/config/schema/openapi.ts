import * as z from 'zod';
import { api } from './api.ts';
import { policyOptions, serviceOptions, text, toolName } from './common.ts';

const names = z.array(text).refine((all) => new Set(all).size === all.length, 'names something twice');

const tool = z.strictObject({
  ...policyOptions,
  operation: text,
  arguments: names.optional(),
  raw: names.optional(),
  fields: names.min(1, 'must name a field, or be left out').optional(),
  description: text.optional(),
});

export const openApiService = z.strictObject({
  ...serviceOptions,
  kind: z.literal('openapi'),
  spec: text,
  api,
  tools: z.record(toolName, tool).refine((tools) => Object.keys(tools).length > 0, 'must hold a tool'),
});
