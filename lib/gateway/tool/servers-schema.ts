import { isObject, type JsonObject } from '../../core/json.ts';
import { isSurelyAdded } from '../../safety/arguments.ts';
import type { Fault, FindFaults } from '../../safety/faults.ts';
import type { Pin } from './pins.ts';

/** The arguments under the server's own names. */
export function inServersSpelling(args: JsonObject, { spellings }: Pin): JsonObject {
  return Object.fromEntries(Object.entries(args).map(([name, value]) => [spellings.get(name) ?? name, value]));
}

/** The portable schema leaves out what some clients cannot read, so a call is checked against the server's own. */
export function faultsForServer(args: JsonObject, pin: Pin, schemaFaults: FindFaults): Fault[] {
  const shown = new Map<unknown, string>([...pin.spellings].map(([name, spelling]) => [spelling, name]));
  return schemaFaults(pin.expected.inputSchema, inServersSpelling(args, pin)).map(({ path, message }) => ({
    path: path.map((key, at) => (at === 0 && shown.get(key)) || key),
    message,
  }));
}

/** A server that lists its arguments, and says nothing of others, may still refuse them, as those in Python do. */
export function withoutClientsOwn(sent: JsonObject, { expected }: Pin): JsonObject {
  const { properties, additionalProperties, patternProperties } = expected.inputSchema;
  if (!isObject(properties) || additionalProperties || patternProperties) return sent;
  const isMeant = ([name]: [string, unknown]): boolean => Object.hasOwn(properties, name) || !isSurelyAdded(name, sent);
  return Object.fromEntries(Object.entries(sent).filter(isMeant));
}
