import { type OutputUnit, Validator } from '@cfworker/json-schema';
import { Failure } from '../core/failure.ts';
import { ExactNumber, type JsonObject, mapLeaves } from '../core/json.ts';
import { remembered } from '../core/remember.ts';
import { withinMs } from '../core/time-limit.ts';
import { TIMEOUTS } from '../core/timeouts.ts';
import { DO_NOT_RETRY } from '../platform/http/faults.ts';
import { inStandardDialect } from './dialects.ts';
import { type Fault, REQUIRED } from './faults.ts';

const validatorFor = remembered((schema: JsonObject) => new Validator(inStandardDialect(schema), '2020-12', false));

/** The validator's sentences, as what the value must be. The first that fits is used. */
const WORDING: [RegExp, string][] = [
  [/^(?:False boolean schema|Instance matched "not" schema)/, 'is not allowed'],
  [/^Instance does not match any of /, 'must be one of '],
  [/^Instance does not match exactly one subschema/, 'must fit exactly one of its forms'],
  [/^Instance does not match /, 'must be '],
  [/^Instance does not have /, 'must have '],
  [/^Instance /, ''],
];
const WRONG_TYPE = /^Instance type "(\w+)" is invalid\. Expected "(.*)"\.$/;

/** Each form of a value that may have several reports its own type, and together they say what it may be. */
function inWords(error: string, here: OutputUnit[]): string {
  const given = WRONG_TYPE.exec(error)?.[1];
  if (given) {
    const types = here.flatMap((other) => WRONG_TYPE.exec(other.error)?.[2]?.split('", "') ?? []);
    return `must be ${[...new Set(types)].join(' or ')}, not ${given}`;
  }
  const [theirs, ours] = WORDING.find(([pattern]) => pattern.test(error)) ?? ['', ''];
  return error.replace(theirs, ours).replace(/\.$/, '');
}

function toFault({ keyword, instanceLocation, error }: OutputUnit, here: OutputUnit[]): Fault {
  const keys = instanceLocation.split('/').slice(1);
  const path = keys.map((key) => decodeURI(key).replaceAll('~1', '/').replaceAll('~0', '~'));
  const missing = keyword === 'required' ? /"(.*)"/s.exec(error)?.[1] : undefined;
  if (missing !== undefined) return { path: [...path, missing], message: REQUIRED };
  return { path, message: inWords(error, here) };
}

/** Where `args` do not fit a JSON Schema. */
export function schemaFaults(schema: JsonObject, args: unknown): Fault[] {
  const rounded = mapLeaves(args, (leaf) => (leaf instanceof ExactNumber ? Number(leaf.digits) : leaf));
  try {
    const { errors } = withinMs(TIMEOUTS.validation, () => validatorFor(schema).validate(rounded));
    // The validator also reports each level above a fault, which adds nothing.
    const isAbove = ({ keywordLocation, instanceLocation }: OutputUnit, next?: OutputUnit): boolean =>
      next?.keywordLocation.startsWith(`${keywordLocation}/`) ||
      (next?.keyword === 'false' && next.instanceLocation.startsWith(`${instanceLocation}/`));
    const byPlace = new Map<string, OutputUnit[]>();
    for (const error of errors.filter((one, at) => !isAbove(one, errors[at + 1]))) {
      byPlace.set(error.instanceLocation, [...(byPlace.get(error.instanceLocation) ?? []), error]);
    }
    return [...byPlace.values()].flatMap((here) => here.map((error) => toFault(error, here)));
  } catch (cause) {
    const message = "the arguments could not be checked against the tool's schema";
    throw new Failure('internal', message, { hint: DO_NOT_RETRY, cause, notDone: true });
  }
}
