import { clip } from '../core/clip.ts';
import { Failure } from '../core/failure.ts';
import { ExactNumber, isLongInteger, isObject, type JsonObject, mapLeaves } from '../core/json.ts';
import type { Tool } from '../core/service.ts';
import { type Fault, type FindFaults, wrongArguments } from './faults.ts';

/**
 * What clients add to a call by themselves: n8n's two, then Cursor's, Gemini CLI's and Cline's. It is a list, because a
 * stray name of the model's own may be a filter that it counts on.
 */
const ADDED_BY_CLIENTS = /^(?:toolCallId|chatInput|random_string|wait_for_previous|task_progress)$/;
/** n8n adds these too, but a model may also mean them. */
const ADDED_BY_N8N = /^(?:tool_?call_?id|chat_?input|session_?id|action|tool)$/i;

export function isSurelyAdded(name: string, sent: JsonObject): boolean {
  return ADDED_BY_CLIENTS.test(name) || (ADDED_BY_N8N.test(name) && ('toolCallId' in sent || 'chatInput' in sent));
}

function mayBeAdded(name: string): boolean {
  return ADDED_BY_CLIENTS.test(name) || ADDED_BY_N8N.test(name) || (name.startsWith('_') && name !== '__proto__');
}

function takesNull(schema: unknown): boolean {
  if (!isObject(schema)) return false;
  const forms = [schema.anyOf, schema.oneOf].flat();
  return [schema.type].flat().includes('null') || [schema.enum].flat().includes(null) || forms.some(takesNull);
}

const isRequired = ({ required }: JsonObject, name: unknown): boolean =>
  Array.isArray(required) && required.includes(name);

/**
 * Drops an optional argument that stands for nothing, and what a client added where the schema has no room for it.
 * Any other unknown argument is refused: a misspelt filter must not widen a search.
 */
function meantArguments(sent: JsonObject, schema: JsonObject, { policy, literal }: Tool): JsonObject {
  const properties = isObject(schema.properties) ? schema.properties : {};

  function isMeant([name, value]: [string, unknown]): boolean {
    if (Object.hasOwn(properties, name)) {
      // Clients write "null" for a filter that they leave out. In a write, it may be the very text to store.
      const isNullText = value === 'null' && !policy.writes && !literal?.includes(name);
      return isRequired(schema, name) || !(isNullText || (value === null && !takesNull(properties[name])));
    }
    if (schema.additionalProperties !== false || schema.patternProperties) return true;
    if (mayBeAdded(name) && !Object.hasOwn(properties, name.slice(1))) return false;
    // Longer than a name is likely to be, and a cut one could show part of a secret.
    const shown = name.length > 64 ? clip(name, 4) : name;
    const names = Object.keys(properties).join(', ');
    const hint = names ? `The arguments are: ${names}.` : 'This tool takes no arguments.';
    throw new Failure('invalid_input', `unknown argument ${shown}`, { hint });
  }

  return Object.fromEntries(Object.entries(sent).filter(isMeant));
}

/** Reads anew two kinds of text that did not fit: "null" for nothing, and a long id as our replies spell it. */
function reread(args: JsonObject, schema: JsonObject, faults: Fault[]): JsonObject {
  const wrong = new Set(faults.map(({ path }) => JSON.stringify(path)));
  const isWrong = (path: string[]): boolean => wrong.has(JSON.stringify(path));
  const meant = Object.entries(args).filter(
    ([name, value]) => value !== 'null' || !isWrong([name]) || isRequired(schema, name),
  );
  return mapLeaves(Object.fromEntries(meant), (leaf, path) =>
    typeof leaf === 'string' && isLongInteger(leaf) && isWrong(path) ? new ExactNumber(leaf) : leaf,
  ) as JsonObject;
}

/** The arguments that the model meant, if they fit a tool's input schema. Settling them again changes nothing. */
export function settleArguments(
  sent: JsonObject,
  schema: JsonObject,
  tool: Tool,
  schemaFaults?: FindFaults,
): JsonObject {
  const meant = meantArguments(sent, schema, tool);
  if (tool.isLenient && !tool.policy.writes) return meant;
  if (!schemaFaults) throw new Error('this bundle was built without the validator');
  const faults = schemaFaults(schema, meant);
  if (faults.length === 0) return meant;
  const args = reread(meant, schema, faults);
  const left = tool.isLenient ? [] : schemaFaults(schema, args);
  if (left.length > 0) throw wrongArguments(left);
  return args;
}
