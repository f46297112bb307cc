import * as z from 'zod';
import { isObject } from '../../core/json.ts';
import { safeUrl } from '../../platform/http/safe-url.ts';
import { shownSchema } from '../../services/hosted/listing.ts';
import { notionPageId } from '../../services/notes/sources/address.ts';
import { ARGUMENT_NAME, type ObjectSchema } from '../../services/object-schema.ts';
import { SOURCE_NAME } from '../../stores/notes/source-name.ts';
import { api, remoteApi } from './api.ts';
import { allow, policyOptions, secret, serviceOptions, text, toolName } from './common.ts';

const anySource = z.strictObject({
  owner: text.optional(),
  owners: z.record(text, text).optional(),
  exclude: z.array(text).optional(),
  overdueHours: z.number().positive('must be more than 0').optional(),
});

const folder = anySource.extend({
  kind: z.undefined().optional(),
  path: text,
  include: z.array(text).optional(),
  url: text.optional(),
});

const confluence = anySource.extend({
  kind: z.literal('confluence'),
  site: safeUrl.refine(
    (url) => !url.includes('/ex/confluence/'),
    "must be the site's own address, which links lead to. Give the id as `cloudId`",
  ),
  cloudId: z
    .string()
    .regex(/^[\w-]+$/, "must be the site's id, which SITE/_edge/tenant_info shows")
    .optional(),
  spaces: z.array(z.string().regex(/^~?[\w.@:-]+$/, "must be a space's key, such as OPS")).min(1, 'must name a space'),
  user: text,
  token: secret,
});

const notionPage = z.string().refine(notionPageId, "must be a page's or a database's id or link");

const notion = anySource.extend({
  kind: z.literal('notion'),
  site: safeUrl.optional(),
  pages: z.array(notionPage).min(1, 'must name a page or a database'),
  token: secret,
});

const source = z.discriminatedUnion('kind', [folder, confluence, notion], 'must be { path }, confluence() or notion()');

const sourceName = z.string().regex(SOURCE_NAME, 'must be 1 to 40 lower-case letters, digits, _ or -');

const engine = api
  .safeExtend({
    kind: z.literal('opensearch', 'must come from opensearch()'),
    index: z.string().regex(/^[a-z\d][a-z\d_-]{0,99}$/, 'must be 1 to 100 lower-case letters, digits, _ or -'),
  })
  .refine(({ credential }) => credential !== 'caller' && !(isObject(credential) && 'personal' in credential), {
    path: ['credential'],
    message: "must be the stack's own, since an import has no caller",
  });

export const notesService = z.strictObject({
  kind: z.literal('notes'),
  engine: engine.optional(),
  sources: z.record(sourceName, source).optional(),
  meaning: z.union([z.boolean(), z.strictObject({ model: text })], 'must be true or { model }').optional(),
  synonyms: z.array(z.array(text).min(2, 'must hold two words or more')).optional(),
  allow: allow.optional(),
});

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

const code = z.custom((value) => typeof value === 'function', 'must be a function');

const hostedTool = z.strictObject({
  ...policyOptions,
  name: toolName,
  title: text.optional(),
  description: text,
  input: input.optional(),
  run: code,
  preview: code.optional(),
  declaredAt: text.optional(),
});

export const hostedService = z.strictObject({
  ...serviceOptions,
  kind: z.literal('hosted'),
  api: api.optional(),
  tools: z
    .array(hostedTool)
    .min(1, 'must hold a tool')
    .superRefine((tools, context) => {
      const twice = tools.findIndex(({ name }, at) => tools.findIndex((other) => other.name === name) < at);
      if (twice < 0) return;
      context.addIssue({ code: 'custom', path: [twice, 'name'], message: `two tools are named ${tools[twice]?.name}` });
    }),
});

const names = z.array(text).refine((all) => new Set(all).size === all.length, 'names something twice');

const operationTool = z.strictObject({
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
  tools: z.record(toolName, operationTool).refine((tools) => Object.keys(tools).length > 0, 'must hold a tool'),
});

/** MCP's own rule, which is wider than ours: the name is the server's choice. */
const remoteName = z.string().regex(/^[\w.-]{1,128}$/, 'must be 1 to 128 letters, digits, _ . or -');

/** A server's own hints do not decide which of our guards its tool meets. */
const writes = z.boolean({
  error: ({ input }) =>
    input === undefined ? 'is required. Add "writes: false" if the tool only reads, or else "writes: true"' : undefined,
});

export const remoteService = z.strictObject({
  ...serviceOptions,
  kind: z.literal('remote'),
  api: remoteApi,
  tools: z
    .record(remoteName, z.strictObject({ ...policyOptions, writes, description: text.optional() }))
    .refine((tools) => Object.keys(tools).length > 0, 'must name a tool'),
});
