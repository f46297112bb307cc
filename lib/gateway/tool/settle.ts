import { Failure, tellModel } from '../../core/failure.ts';
import { withFixed } from '../../core/fixed.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import { settleArguments } from '../../safety/arguments.ts';
import { type FindFaults, wrongArguments } from '../../safety/faults.ts';
import { refuseLookalikes } from '../../safety/lookalikes.ts';
import { searchTerms } from '../../safety/query-guard.ts';
import { withDefaults } from '../../safety/stated-defaults.ts';
import type { Pinned, Settled, SignedIn, Understood } from '../request/call.ts';
import type { Step } from '../request/steps.ts';
import type { Pin } from './pins.ts';
import { faultsForServer, withoutClientsOwn, withServersDefaults } from './servers-schema.ts';

function fitting(sent: JsonObject, pin: Pin, fixed: JsonObject, schemaFaults: FindFaults | undefined): JsonObject {
  if (pin.service.kind !== 'remote' || !schemaFaults) return settleArguments(sent, pin.schema, pin, schemaFaults);
  const findFaults: FindFaults = (_, args) => faultsForServer({ ...(args as JsonObject), ...fixed }, pin, schemaFaults);
  return settleArguments(withoutClientsOwn(sent, pin), pin.schema, pin, findFaults);
}

/** For a tool with rules or an approval: the arguments as they will count, with every stated default. */
function completed(args: JsonObject, pin: Pin, schemaFaults: FindFaults): JsonObject {
  const { service, policy, fullSchema } = pin;
  if (service.kind === 'remote')
    return policy.rules || policy.approval ? withServersDefaults(args, pin, schemaFaults) : args;
  if (!fullSchema) return args;
  const isHosted = service.kind === 'hosted';
  const whole = withDefaults(args, fullSchema, schemaFaults, isHosted);
  // The tool would refuse them too, but only once a person had been asked.
  const faults = isHosted ? schemaFaults(fullSchema, whole) : [];
  if (faults.length > 0) throw wrongArguments(faults);
  return whole;
}

function settled(sent: JsonObject, pin: Pin, fixed: JsonObject, schemaFaults: FindFaults | undefined): JsonObject {
  const args = fitting(sent, pin, fixed, schemaFaults);
  for (const name of pin.searches ?? []) if (Object.hasOwn(args, name)) args[name] = searchTerms(name, args[name]);
  const hidden = [...Object.keys(fixed), ...pin.spellings.values()];
  const hasRoomForHidden = hidden.length > 0 && pin.schema.additionalProperties !== false;
  if (hasRoomForHidden || pin.policy.rules || pin.policy.approval) refuseLookalikes(args, pin.schema, hidden);
  return schemaFaults ? completed({ ...args, ...fixed }, pin, schemaFaults) : { ...args, ...fixed };
}

/** Settles a call's arguments against its pin, and adds the fixed ones and the defaults. No later step reads those that the client sent. */
export function settle(schemaFaults: FindFaults | undefined): Step<SignedIn & Understood & Pinned, Settled> {
  return {
    before({ pin, message, caller }) {
      if (!pin) return { args: {} };
      const sent = message.params?.arguments ?? {};
      if (!isObject(sent)) throw new Failure('invalid_input', '"params.arguments" must be an object');
      try {
        return { args: settled(sent, pin, withFixed({}, pin.fixed, caller.principal), schemaFaults) };
      } catch (error) {
        return tellModel(error);
      }
    },
  };
}
