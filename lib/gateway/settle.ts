import { Failure, tellModel } from '../core/failure.ts';
import { isObject, type JsonObject } from '../core/json.ts';
import { settleArguments } from '../safety/arguments.ts';
import type { FindFaults } from '../safety/faults.ts';
import { searchTerms } from '../safety/query-guard.ts';
import type { Pinned, Settled, Understood } from './call.ts';
import type { Pin } from './pins.ts';
import type { Step } from './steps.ts';

function settled(sent: JsonObject, pin: Pin, schemaFaults: FindFaults | undefined): JsonObject {
  const args = settleArguments(sent, pin.schema, pin, schemaFaults);
  for (const name of pin.searches ?? []) if (Object.hasOwn(args, name)) args[name] = searchTerms(name, args[name]);
  return args;
}

/** Settles a call's arguments against its pin. No later step reads those that the client sent. */
export function settle(schemaFaults: FindFaults | undefined): Step<Understood & Pinned, Settled> {
  return {
    before({ pin, message }) {
      if (!pin) return { args: {} };
      const sent = message.params?.arguments ?? {};
      if (!isObject(sent)) throw new Failure('invalid_input', '"params.arguments" must be an object');
      try {
        return { args: settled(sent, pin, schemaFaults) };
      } catch (error) {
        return tellModel(error);
      }
    },
  };
}
