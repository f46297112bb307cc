import { Failure } from '../../core/failure.ts';
import { readMessage } from '../../core/rpc/message.ts';
import type { Call, Parsed } from './call.ts';
import type { Step } from './steps.ts';

const MAX_BODY_BYTES = 64 * 1024;

/** Parses the body. Later steps judge this message, and it is what gets forwarded: never the client's bytes. */
export function parseOnce(): Step<Call, Parsed> {
  return {
    before(call) {
      try {
        return { parsed: readMessage(call, MAX_BODY_BYTES) };
      } catch (error) {
        return { parsed: Failure.from(error) };
      }
    },
  };
}
