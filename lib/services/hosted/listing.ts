import * as z from 'zod';
import type { JsonObject } from '../../core/json.ts';
import type { Listing } from '../../core/lock.ts';
import { isReadable } from '../../safety/pattern.ts';
import { annotationsFor } from '../declaration.ts';
import { asObjectSchema, type ObjectSchema, withoutArguments } from '../object-schema.ts';
import type { HostedTool } from './declaration.ts';
import { isChanging } from './defaults.ts';

type Schema = z.core.JSONSchema.JSONSchema;

const AS_INPUT = { io: 'input', unrepresentable: 'any' } as const;

/** JSON Schema has no flags, so `/^inc-\d+$/i` would be listed as refusing what it takes. */
function isMisread({ _zod: { def } }: z.core.$ZodCheck): boolean {
  const { pattern } = def as { pattern?: RegExp };
  return pattern !== undefined && (/[ims]/.test(pattern.flags) || !isReadable(pattern.source));
}

function override({ zodSchema, jsonSchema }: { zodSchema: z.core.$ZodTypes; jsonSchema: Schema }): void {
  const { def } = zodSchema._zod;
  // Shown, a default that changes would never equal its pin again.
  if (def.type === 'catch' || ('defaultValue' in def && isChanging(def))) delete jsonSchema.default;
  if (def.checks?.some(isMisread)) for (const key of ['pattern', 'allOf']) delete jsonSchema[key];
}

/** zod moves a schema that has an id, or holds itself, to `$defs`. The arguments must stand at the root. */
function inlined({ $ref, ...own }: Schema, defs: Record<string, Schema>): Schema {
  const schema = { ...defs[$ref?.replace('#/$defs/', '') ?? ''], ...own };
  for (const key of ['oneOf', 'anyOf', 'allOf'] as const)
    schema[key] &&= schema[key].map((part) => inlined(part, defs));
  return schema;
}

/** What a model is shown of a zod input, or `undefined` if that is not an object of arguments. */
export function shownSchema(input: z.ZodType = z.object({})): ObjectSchema | undefined {
  const { $schema: _, ...schema } = z.toJSONSchema(input, { ...AS_INPUT, override });
  const shown = asObjectSchema(inlined(schema, schema.$defs ?? {}));
  return shown && { ...shown, additionalProperties: shown.additionalProperties ?? false };
}

/** All the arguments that `run` gets unchanged. zod drops an object's unknown keys, so this has no room for any. */
export function fullSchema(input: z.ZodType = z.object({})): JsonObject {
  const open = z.toJSONSchema(input, {
    ...AS_INPUT,
    override(part) {
      override(part);
      // JSON Schema's formats are narrower than zod's: to it, a dashboard's link with `|` or `[` is no URL.
      delete part.jsonSchema.format;
    },
  });
  // Each side of an intersection must let the other's keys pass.
  if (JSON.stringify(open).includes('"allOf":')) return open;
  return JSON.parse(JSON.stringify(open), (_key, part) =>
    part?.type === 'object' && part.properties ? { additionalProperties: false, ...part } : part,
  );
}

interface Described {
  instructions?: string | undefined;
  tools: readonly (Omit<HostedTool, 'run'> & { _meta?: object })[];
}

export function hostedListing({ instructions, tools }: Described): Listing {
  return {
    instructions,
    tools: tools.map(({ name, title, description, input, fixed, writes = false, _meta }) => ({
      name,
      title,
      description,
      inputSchema: withoutArguments(shownSchema(input) ?? {}, fixed),
      annotations: annotationsFor(writes),
      ...(_meta && { _meta }),
    })),
  };
}
