import * as z from 'zod';

/** Whether one part of a zod schema takes values that its JSON Schema does not, or has a text format of zod's own. */
function takesMore({ _zod: { def } }: z.core.$ZodTypes): boolean {
  if (def.type === 'catch' || ('coerce' in def && def.coerce) || (def.type === 'string' && 'format' in def))
    return true;
  if (def.type === 'pipe') return def.in._zod.def.type === 'transform';
  return def.checks?.some(({ _zod }) => ['overwrite', 'string_format'].includes(_zod.def.check)) ?? false;
}

/** Whether a tool's input takes arguments that its listed schema would refuse, as `z.coerce.number()` takes "3". */
export function isLenient(input: z.ZodType | undefined): boolean {
  const parts: z.core.$ZodTypes[] = [];
  const override = ({ zodSchema }: { zodSchema: z.core.$ZodTypes }): void => void parts.push(zodSchema);
  if (input) z.toJSONSchema(input, { io: 'input', unrepresentable: 'any', override });
  return parts.some(takesMore);
}
