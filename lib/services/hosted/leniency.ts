import * as z from 'zod';
import { isChanging } from './defaults.ts';

/** The keys of `.meta()` that bind no value. zod lists any other, such as `format`, and does not check it. */
const ANNOTATIONS = ['id', 'title', 'description', 'examples', 'deprecated'];

/** Whether one part of a zod schema takes values that its JSON Schema does not, or has a text format of zod's own. */
function takesMore(part: z.core.$ZodTypes): boolean {
  const { def } = part._zod;
  if (Object.keys(z.globalRegistry.get(part) ?? {}).some((key) => !ANNOTATIONS.includes(key))) return true;
  // Branches that only a refinement tells apart would fail `oneOf`.
  if (def.type === 'union') return def.inclusive === false && !('discriminator' in def);
  if (
    ['catch', 'success'].includes(def.type) ||
    ('coerce' in def && def.coerce) ||
    (def.type === 'string' && 'format' in def)
  )
    return true;
  if (def.type === 'pipe') return def.in._zod.def.type === 'transform';
  return def.checks?.some(({ _zod }) => ['overwrite', 'string_format'].includes(_zod.def.check)) ?? false;
}

/** Whether a tool's input takes arguments that its listed schema would refuse, as `z.coerce.number()` takes "3". */
export function isLenient(input: z.ZodType | undefined): boolean {
  const parts: z.core.$ZodTypes[] = [];
  const override = ({ zodSchema }: { zodSchema: z.core.$ZodTypes }): void => void parts.push(zodSchema);
  if (!input) return false;
  const listed = z.toJSONSchema(input, { io: 'input', unrepresentable: 'any', override });
  // The root is listed as closed, which must not bind the copies of it that it holds.
  return parts.some(takesMore) || JSON.stringify(listed).includes('"$ref":"#"');
}

/** How one part of a zod schema changes the value that it is given, if it does. */
function alteration({ _zod: { def } }: z.core.$ZodTypes): string | undefined {
  if (def.type === 'catch') return '.catch()';
  if ('defaultValue' in def && isChanging(def)) return 'a default that changes';
  if (def.type === 'pipe' && (def.transform || [def.in, def.out].some(({ _zod }) => _zod.def.type === 'transform')))
    return 'a transform';
  return def.checks?.some(({ _zod }) => _zod.def.check === 'overwrite') ? 'a rewrite such as .trim()' : undefined;
}

/** Where and how a tool's input would give `run` other values than were sent, as in `hours has a transform`. */
export function alterations(input: z.ZodType): string[] {
  const found = new Set<string>();
  function override({ zodSchema, path }: { zodSchema: z.core.$ZodTypes; path: (string | number)[] }): void {
    const how = alteration(zodSchema);
    const name = path.filter((_, at) => path[at - 1] === 'properties').join('.');
    if (how) found.add(`${name || 'it'} has ${how}`);
  }
  z.toJSONSchema(input, { io: 'input', unrepresentable: 'any', override });
  return [...found];
}
