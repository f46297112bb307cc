import { isObject, type JsonObject } from '../../core/json.ts';
import { isSurelyAdded } from '../../safety/arguments.ts';
import type { Fault, FindFaults } from '../../safety/faults.ts';
import { withDefaults } from '../../safety/stated-defaults.ts';
import type { Pin } from './pins.ts';

/** The arguments under the server's own names. */
export function inServersSpelling(args: JsonObject, { spellings }: Pin): JsonObject {
  return Object.fromEntries(Object.entries(args).map(([name, value]) => [spellings.get(name) ?? name, value]));
}

const shownNames = ({ spellings }: Pin): Map<unknown, string> =>
  new Map([...spellings].map(([name, spelling]) => [spelling, name]));

/** The arguments with the defaults that the server states, which the portable schema has only in words. */
export function withServersDefaults(args: JsonObject, pin: Pin, schemaFaults: FindFaults): JsonObject {
  const theirs = withDefaults(inServersSpelling(args, pin), pin.expected.inputSchema, schemaFaults, false);
  const shown = shownNames(pin);
  return Object.fromEntries(Object.entries(theirs).map(([name, value]) => [shown.get(name) ?? name, value]));
}

/** The portable schema leaves out what some clients cannot read, so a call is checked against the server's own. */
export function faultsForServer(args: JsonObject, pin: Pin, schemaFaults: FindFaults): Fault[] {
  const shown = shownNames(pin);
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
