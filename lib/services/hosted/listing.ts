import * as z from 'zod';
import type { Listing } from '../../core/lock.ts';
import { annotationsFor } from '../declaration.ts';
import { asObjectSchema, type ObjectSchema } from '../object-schema.ts';
import { isReadable } from '../portable/pattern.ts';
import type { HostedTool } from './declaration.ts';
import { isComputed } from './defaults.ts';

type Schema = z.core.JSONSchema.JSONSchema;

/** Whether a text's pattern, as JSON Schema, would refuse what zod takes: it loses its flags, and comes before `trim`. */
function hasMisleadingPattern(def: z.core.$ZodStringDef): boolean {
  const checks = [def, ...(def.checks ?? []).map(({ _zod }) => _zod.def)] as { check?: string; pattern?: RegExp }[];
  return checks.some(({ pattern }, at) => {
    const isRewritten = checks.slice(0, at).some(({ check }) => check === 'overwrite');
    return pattern && (isRewritten || /[ims]/.test(pattern.flags) || !isReadable(pattern.source));
  });
}

/** What zod takes besides the type that it shows. */
function alsoTaken({ _zod: { def } }: z.core.$ZodTypes): Schema | undefined {
  if ('coerce' in def && def.coerce) return { type: def.type === 'string' ? 'number' : 'string' };
  return def.type === 'catch' || (def.type === 'pipe' && def.in._zod.def.type === 'transform') ? {} : undefined;
}

/** The gateway refuses what this schema does not allow, so it must allow what zod does. */
function override({ zodSchema, jsonSchema }: { zodSchema: z.core.$ZodTypes; jsonSchema: Schema }): void {
  const { def } = zodSchema._zod;
  // Shown, a default that a function gives would never equal its pin again.
  if (def.type === 'catch' || isComputed(def)) delete jsonSchema.default;
  if (def.type === 'string' && hasMisleadingPattern(def)) {
    for (const key of ['pattern', 'allOf', 'format']) delete jsonSchema[key];
  }
  const other = alsoTaken(zodSchema);
  if (!other || !jsonSchema.type || jsonSchema.type === 'object') return;
  const { description: _, anyOf: __, ...usual } = jsonSchema;
  for (const key of Object.keys(usual)) delete jsonSchema[key];
  jsonSchema.anyOf = [usual, other];
}

/** zod moves a schema that has an id, or holds itself, to `$defs`. The arguments must stand at the root. */
function inlined({ $ref, ...own }: Schema, defs: Record<string, Schema>): Schema {
  const schema = { ...defs[$ref?.replace('#/$defs/', '') ?? ''], ...own };
  for (const key of ['oneOf', 'anyOf', 'allOf'] as const)
    schema[key] &&= schema[key].map((part) => inlined(part, defs));
  return schema;
}

/** What a model is shown of a zod input, or `undefined` if that is not an object of arguments. */
export function inputSchemaOf(input: z.ZodType = z.object({})): ObjectSchema | undefined {
  const { $schema: _, ...schema } = z.toJSONSchema(input, { io: 'input', unrepresentable: 'any', override });
  const shown = asObjectSchema(inlined(schema, schema.$defs ?? {}));
  return shown && { ...shown, additionalProperties: shown.additionalProperties ?? false };
}

interface Described {
  instructions?: string | undefined;
  tools: readonly Omit<HostedTool, 'run'>[];
}

export function hostedListing({ instructions, tools }: Described): Listing {
  return {
    instructions,
    tools: tools.map(({ name, title, description, input, writes = false }) => ({
      name,
      title,
      description,
      inputSchema: inputSchemaOf(input) ?? {},
      annotations: annotationsFor(writes),
    })),
  };
}
