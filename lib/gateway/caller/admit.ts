import { asOutage, Failure } from '../../core/failure.ts';
import type { Verify } from '../../identity/verify.ts';
import type { Meter } from '../../stores/callers.ts';
import type { Admitted, Call, Routed, SignedIn } from '../request/call.ts';
import type { Step } from '../request/steps.ts';

/** Names the caller from the bearer token, and from nothing else in the request. */
export function nameCaller(verify: Verify): Step<Call & Routed, SignedIn> {
  return {
    async before({ headers, endpoint }) {
      const token = /^bearer +(\S+) *$/i.exec(headers.authorization ?? '')?.[1];
      return { caller: await verify(token, endpoint.name) };
    },
  };
}

/** The refusal of a request beyond the principal's limit. It is not audited, so that a flood cannot fill the table. */
export class OverLimit extends Failure {}

export function retryIn(seconds: number): { hint: string; headers: Record<string, string> } {
  return { hint: `Retry in ${seconds} s.`, headers: { 'retry-after': String(seconds) } };
}

/** Counts the request, and refuses a principal that is revoked or over its limit. */
export function admit(meter: Meter, limit: number, contact: string): Step<SignedIn, Admitted> {
  return {
    async before({ caller: { principal } }) {
      const { revoked, count, secondsToReset, switches } = await meter(principal).catch(
        asOutage('the rate limit and revocations could not be checked'),
      );
      if (revoked) {
        const Kind = count > limit ? OverLimit : Failure;
        throw new Kind('forbidden', `access for ${principal.id} was revoked`, {
          hint: `Ask ${contact} to restore it.`,
        });
      }
      if (count > limit) {
        throw new OverLimit(
          'rate_limited',
          `over the rate limit of ${limit} requests a minute`,
          retryIn(secondsToReset),
        );
      }
      return { switches };
    },
  };
}
