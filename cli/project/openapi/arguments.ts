import { clip } from '../../../lib/core/clip.ts';
import type { JsonObject } from '../../../lib/core/json.ts';
import type { Argument, Guard } from '../../../lib/services/openapi/compiled.ts';
import { listIn, objectIn } from '../../../lib/services/portable/keywords.ts';
import { withOwnName } from '../../../lib/services/portable/names.ts';
import { portableSchema } from '../../../lib/services/portable/schema.ts';
import type { Input } from './inputs.ts';
import { Unusable } from './mistake.ts';
import { firstParagraph } from './operations.ts';

const SEARCH = /^(?:q|text|terms?|keywords?|filter|where|[a-z]ql)$|(?:query|search)_?(?:terms?|text|string)?$/i;
const WORDS_ALONE = 'Plain words, with no operators or wildcards.';
const MAX_SCHEMA_LENGTH = 6000;
const MAX_DESCRIPTION = 240;

const summary = (description: unknown): string => clip(firstParagraph(description), MAX_DESCRIPTION);

const schemaForms = (schema: JsonObject): JsonObject[] =>
  schema.anyOf ? listIn(schema.anyOf).map(objectIn) : [schema];

/** The schema of an input's value. Only a body has a way to say `null`. */
export function valueSchema({ place, schema }: Input, withProse: boolean, keepsDefaults = false): JsonObject {
  const reading = { isEnforced: false, prose: withProse ? summary : undefined, maxLength: MAX_SCHEMA_LENGTH };
  const { anyOf, ...rest } = portableSchema(schema, { ...reading, keepsDefaults });
  if (place.in === 'body' || !anyOf) return anyOf ? { anyOf, ...rest } : rest;
  const forms = schemaForms({ anyOf }).filter(({ type }) => type !== 'null');
  return { ...(forms.length > 1 ? { anyOf: forms } : forms[0]), ...rest };
}

function chooseGuard({ name, place }: Input, schema: JsonObject, writes: boolean): Guard | undefined {
  const isText = schema.type === 'string' && !schema.enum;
  // What a write's body holds may be stored, so it is sent as it is or not at all.
  if (place.in === 'body') return !writes && isText && SEARCH.test(place.keys.at(-1) ?? '') ? 'terms' : 'queries';
  if (place.in !== 'query') return undefined;
  if (SEARCH.test(name) && isText) return 'terms';
  return place.paging && place.paging.role !== 'size' ? undefined : 'names';
}

/** Each field of an exploded object is a parameter of its own, so the model could set any that the object allows. */
function refuseStrayParameters(input: Input, schema: JsonObject, inputs: Input[]): void {
  const { style, explode, in: where } = input.place;
  if (where !== 'query' || !explode || style === 'deepObject') return;
  for (const { properties, additionalProperties } of schemaForms(schema).filter(({ type }) => type === 'object')) {
    const isOthers = inputs.some(
      (other) =>
        other.place !== input.place &&
        other.place.in === 'query' &&
        Object.hasOwn(objectIn(properties), String(other.place.keys[0])),
    );
    if (additionalProperties !== false || isOthers) {
      throw new Unusable(`${input.name} would let the model set other query parameters, so it can only be fixed`);
    }
  }
}

/** An input as the model's argument, the schema that the model is shown, and the same with the document's defaults. */
export function toArgument(
  input: Input,
  inputs: Input[],
  { isRaw, withProse, writes = false }: { isRaw: boolean; withProse: boolean; writes?: boolean },
): { argument: Argument; schema: JsonObject; withDefaults: JsonObject } {
  const { name, place } = input;
  if (name.length > 64) throw new Unusable(`${name} is longer than the 64 characters that clients accept`);
  const declared = valueSchema(input, withProse);
  // Outside a body, a value of no stated type is a text.
  const isLoose = place.in !== 'body' && schemaForms(declared).some(({ type }) => !type);
  const schema = isLoose ? { type: 'string', description: declared.description } : declared;
  refuseStrayParameters(input, schema, inputs);
  const guard = isRaw ? undefined : chooseGuard(input, schema, writes);
  // The document's own words would teach the query syntax that the guard refuses.
  const shown = guard === 'terms' ? { ...schema, description: WORDS_ALONE } : schema;
  const own = place.keys.join('.');
  const isRenamed = own !== '' && name !== own && name !== `${place.in}.${own}`;
  return {
    argument: { ...place, name, guard, takesSlashes: (isRaw && place.in === 'path') || undefined },
    schema: isRenamed ? withOwnName(shown, own) : shown,
    withDefaults: { ...valueSchema(input, false, true), ...(isLoose && { type: 'string' }) },
  };
}
