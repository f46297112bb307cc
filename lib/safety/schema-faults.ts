import { type OutputUnit, Validator } from '@cfworker/json-schema';
import { Failure } from '../core/failure.ts';
import { ExactNumber, type JsonObject, mapLeaves } from '../core/json.ts';
import { remembered } from '../core/remember.ts';
import { withinMs } from '../core/time-limit.ts';
import { DO_NOT_RETRY } from '../platform/http/faults.ts';
import { inStandardDialect } from './dialects.ts';
import { type Fault, REQUIRED } from './faults.ts';

/** A schema's `pattern` is someone else's regular expression, and some take for ever on the wrong text. */
const MAX_VALIDATION_MS = 2000;

const validatorFor = remembered((schema: JsonObject) => new Validator(inStandardDialect(schema), '2020-12', false));

function toFault({ keyword, instanceLocation, error }: OutputUnit): Fault {
  const keys = instanceLocation.split('/').slice(1);
  const path = keys.map((key) => decodeURI(key).replaceAll('~1', '/').replaceAll('~0', '~'));
  const missing = keyword === 'required' ? /"(.*)"/s.exec(error)?.[1] : undefined;
  if (missing !== undefined) return { path: [...path, missing], message: REQUIRED };
  return { path, message: keyword === 'false' ? 'is not allowed' : error.replace(/\.$/, '') };
}

/** Where `args` do not fit a JSON Schema. */
export function schemaFaults(schema: JsonObject, args: unknown): Fault[] {
  const rounded = mapLeaves(args, (leaf) => (leaf instanceof ExactNumber ? Number(leaf.digits) : leaf));
  try {
    const { errors } = withinMs(MAX_VALIDATION_MS, () => validatorFor(schema).validate(rounded));
    // The validator also reports each level above a fault, which adds nothing.
    const isAbove = ({ keywordLocation, instanceLocation }: OutputUnit, next?: OutputUnit): boolean =>
      next?.keywordLocation.startsWith(`${keywordLocation}/`) ||
      (next?.keyword === 'false' && next.instanceLocation.startsWith(`${instanceLocation}/`));
    return errors.filter((error, at) => !isAbove(error, errors[at + 1])).map(toFault);
  } catch (cause) {
    const message = "the arguments could not be checked against the tool's schema";
    throw new Failure('internal', message, { hint: DO_NOT_RETRY, cause, notDone: true });
  }
}
