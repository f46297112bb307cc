import { createHash } from 'node:crypto';
import * as z from 'zod';
import { Failure, RETRY } from '../../core/failure.ts';
import type { Caller } from '../../core/principal.ts';
import { TIMEOUTS } from '../../core/timeouts.ts';
import { DO_NOT_RETRY, statusFault } from '../../platform/http/faults.ts';
import { askParty, jsonPost } from '../oauth-client/tokens.ts';
import type { Credentials } from './cache.ts';
import { bearerProof, type Proof } from './proof.ts';

/** The sign-in Lambda's routes for people's accounts at third parties. */
export const ACCOUNT_PATHS = {
  account: '/oauth/account',
  connect: '/oauth/connect',
  connected: '/oauth/connected',
  token: '/oauth/account-token',
  sweep: '/oauth/sweep',
  client: '/oauth/client.json',
} as const;

const WHO = 'the sign-in Lambda';

/** What another Lambda sends for a caller's token at a third party. */
export const tokenRequest = z.object({
  service: z.string(),
  /** Signed in KMS for this caller. The assistant has `token` too, but cannot make this. */
  assertion: z.string(),
  /** The caller's own access token. */
  token: z.string(),
  /** The fingerprint of a token that the third party has just refused. */
  refused: z.string().optional(),
});

const tokenAnswer = z
  .object({ token: z.string().nullable(), since: z.number(), error_description: z.string() })
  .partial();

/** It begins with a letter, so that redaction never takes one in a link for a card's number. */
export function fingerprint(text: string): string {
  return `f${createHash('sha256').update(text).digest('hex').slice(0, 15)}`;
}

/** The link lets nobody in. It says whom it is for only so that another person, or another account, is stopped. */
function notConnected(origin: string, service: string, { principal }: Caller): Failure {
  const url = `${origin}${ACCOUNT_PATHS.connect}/${service}?for=${fingerprint(principal.id)}`;
  const hint = `Ask the user to open the url and connect their own account for ${service}. Then repeat this call.`;
  return new Failure('forbidden', 'account not connected', { hint, fields: { url }, forModel: true });
}

function refuseOthers(service: string, { principal: { kind } }: Caller): never {
  const who = kind === 'service' ? 'a service account' : 'an anonymous caller';
  const hint =
    'Retrying will not help: a person must make this call, or the operator can add a service with a shared key.';
  const message = `${service} acts with each person's own account, and ${who} has none`;
  throw new Failure('forbidden', message, { hint, forModel: true });
}

/**
 * The caller's own token at a service's third party. It is asked for anew in every call, so that disconnecting holds
 * at once. `origin` is the sign-in Lambda's, if the stack has one.
 */
export function personalProofs(
  origin: string | undefined,
  assertions: Credentials,
  service: string,
): (caller: Caller) => Promise<Proof> {
  // A caller is made for one request, in which a hosted tool may send many.
  const ofCall = new WeakMap<Caller, Promise<Proof>>();

  async function ask(caller: Caller, refused?: string): Promise<Proof> {
    if (caller.principal.kind !== 'person') refuseOthers(service, caller);
    if (!origin) {
      throw new Failure('unavailable', 'personal accounts need NOTES_SIGN_IN=gateway', { hint: DO_NOT_RETRY });
    }
    const url = origin + ACCOUNT_PATHS.token;
    const assertion = await assertions.get(caller, url);
    const request = jsonPost({ service, assertion, token: caller.token, refused });
    const received = await askParty({ who: WHO, timeoutMs: TIMEOUTS.accountToken }, url, request);
    const { token, since, error_description: why } = tokenAnswer.safeParse(received.json).data ?? {};
    if (token) return { ...bearerProof(token), account: String(since), renew: () => prove(caller, fingerprint(token)) };
    if (token === null) throw notConnected(origin, service, caller);
    if (!why) throw statusFault(WHO, received.status);
    if (received.status < 500) throw new Failure('forbidden', why, { hint: 'Sign in again.', forModel: true });
    const hint = `Your account stays connected. ${RETRY} If this lasts, the user can disconnect it and connect again at ${origin}${ACCOUNT_PATHS.account}`;
    throw new Failure('unavailable', why, { hint, forModel: true });
  }

  function prove(caller: Caller, refused?: string): Promise<Proof> {
    const proof = ask(caller, refused);
    ofCall.set(caller, proof);
    return proof;
  }

  return (caller) => ofCall.get(caller) ?? prove(caller);
}
