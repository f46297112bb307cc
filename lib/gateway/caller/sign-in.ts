import type { Verify } from '../../identity/verify.ts';
import type { Call, Routed, SignedIn } from '../request/call.ts';
import type { Step } from '../request/steps.ts';

/** Names the caller from the bearer token, and from nothing else in the request. */
export function signIn(verify: Verify): Step<Call & Routed, SignedIn> {
  return {
    async before({ headers, endpoint }) {
      const token = /^bearer +(\S+) *$/i.exec(headers.authorization ?? '')?.[1];
      return { caller: await verify(token, endpoint.name) };
    },
  };
}
