import { dereference } from '@cfworker/json-schema';
import { isObject, type JsonObject } from '../../core/json.ts';
import { withoutNulls } from '../../safety/dialects.ts';
import { asObjectSchema } from '../object-schema.ts';
import { listIn, objectIn } from '../portable/keywords.ts';
import { acceptedName, freeName, isAcceptedName, withOwnName } from '../portable/names.ts';
import { portableSchema } from '../portable/schema.ts';

const MAX_LENGTH = 60_000;

/** A copy in which each `$ref` has become the schema that it names. One to another document is never fetched. */
function resolved(schema: JsonObject): JsonObject {
  const copy = withoutNulls(schema);
  const byUri = dereference(copy);
  for (const part of Object.values(byUri)) {
    if (!isObject(part)) continue;
    // A server that lists an argument takes it.
    delete part.readOnly;
    if (typeof part.$ref !== 'string') continue;
    Object.assign(part, {
      $ref: undefined,
      allOf: [byUri[String(part.__absolute_ref__)] ?? {}, ...listIn(part.allOf)],
    });
  }
  return copy;
}

export interface ServedInput {
  inputSchema: JsonObject;
  /** The server's name for each argument that the model knows by another. */
  spellings: Record<string, string>;
}

/** What a model is shown of a server's `inputSchema`, if that is of an object. */
export function servedInput(theirs: JsonObject, withProse: boolean): ServedInput | undefined {
  const root = resolved(theirs);
  const merged = asObjectSchema(root);
  if (!merged) return undefined;
  const prose = withProse ? (text: unknown): string => (typeof text === 'string' ? text : '') : undefined;
  const portable = portableSchema({ ...merged, nullable: false }, { isEnforced: true, prose, maxLength: MAX_LENGTH });
  const own = Object.entries(objectIn(portable.properties));
  const taken = new Set(own.map(([name]) => name));
  const shown = own.map(([spelling, schema]) => {
    if (isAcceptedName(spelling)) return { name: spelling, spelling, schema };
    const name = freeName(acceptedName(spelling), taken);
    taken.add(name);
    return { name, spelling, schema: withOwnName(objectIn(schema), spelling) };
  });
  const required = shown.filter(({ spelling }) => merged.required.includes(spelling)).map(({ name }) => name);
  const renamed = shown.filter(({ name, spelling }) => name !== spelling);
  return {
    inputSchema: {
      ...portable,
      properties: Object.fromEntries(shown.map(({ name, schema }) => [name, schema])),
      required: required.length > 0 ? required : undefined,
    },
    spellings: Object.fromEntries(renamed.map(({ name, spelling }) => [name, spelling])),
  };
}
