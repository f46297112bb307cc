import * as z from 'zod';
import { shownSchema } from '../../services/hosted/listing.ts';
import { ARGUMENT_NAME, type ObjectSchema } from '../../services/object-schema.ts';
import { api } from './api.ts';
import { policyOptions, serviceOptions, text, toolName } from './common.ts';

const input = z
  .custom<z.ZodType>(
    (value) => value instanceof z.ZodType,
    'must be a zod schema, such as z.object({ id: z.string() })',
  )
  .superRefine((schema, context) => {
    let shown: ObjectSchema | undefined;
    try {
      shown = shownSchema(schema);
    } catch (error) {
      const isSlip = error instanceof TypeError;
      return context.addIssue(
        isSlip ? 'holds something that is no zod schema, such as z.string without its ()' : String(error),
      );
    }
    if (!shown) return context.addIssue('must describe an object, since MCP passes arguments by name');
    for (const name of Object.keys(shown.properties).filter((key) => !ARGUMENT_NAME.test(key))) {
      context.addIssue(`has the argument "${name}", but clients accept only 1 to 64 letters, digits, _ . or -`);
    }
  });

const tool = z.strictObject({
  ...policyOptions,
  name: toolName,
  title: text.optional(),
  description: text,
  input: input.optional(),
  run: z.custom((value) => typeof value === 'function', 'must be a function'),
});

export const hostedService = z.strictObject({
  ...serviceOptions,
  kind: z.literal('hosted'),
  api: api.optional(),
  tools: z
    .array(tool)
    .min(1, 'must hold a tool')
    .superRefine((tools, context) => {
      const twice = tools.findIndex(({ name }, at) => tools.findIndex((other) => other.name === name) < at);
      if (twice < 0) return;
      context.addIssue({ code: 'custom', path: [twice, 'name'], message: `two tools are named ${tools[twice]?.name}` });
    }),
});
