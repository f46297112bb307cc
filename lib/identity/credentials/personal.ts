import { createHash } from 'node:crypto';
import * as z from 'zod';
import { Failure, RETRY } from '../../core/failure.ts';
import type { Caller } from '../../core/principal.ts';
import { TIMEOUTS } from '../../core/timeouts.ts';
import { DO_NOT_RETRY, statusFault } from '../../platform/http/faults.ts';
import { askParty, jsonPost } from '../oauth-client/tokens.ts';
import type { Credentials } from './cache.ts';
import { bearerProof, type Proof, scopesNeeded } from './proof.ts';

/** The sign-in Lambda's routes for people's accounts at third parties. */
export const ACCOUNT_PATHS = {
  account: '/oauth/account',
  connect: '/oauth/connect',
  connected: '/oauth/connected',
  token: '/oauth/account-token',
  sweep: '/oauth/sweep',
  client: '/oauth/client',
  firstClient: '/oauth/client.json',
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
  /** Scopes that it has just asked for. The answer is then a remedy, and no token. */
  lacks: z.array(z.string()).optional(),
});

const scopeRemedy = z.enum(['connect', 'config', 'none']);
export type ScopeRemedy = z.infer<typeof scopeRemedy>;

const tokenAnswer = z
  .object({ token: z.string().nullable(), since: z.number(), remedy: scopeRemedy, error_description: z.string() })
  .partial();

/** It begins with a letter, so that redaction never takes one in a link for a card's number. */
export function fingerprint(text: string): string {
  return `f${createHash('sha256').update(text).digest('hex').slice(0, 15)}`;
}

/** The link lets nobody in. It says whom it is for only so that another person, or another account, is stopped. */
function askToConnect(origin: string, service: string, { principal }: Caller, lacks?: string[]): Failure {
  const url = `${origin}${ACCOUNT_PATHS.connect}/${service}?for=${fingerprint(principal.id)}`;
  const [message, step] = lacks
    ? [scopesNeeded(lacks).message, 'allow it']
    : ['account not connected', `connect their own account for ${service}`];
  const hint = `Ask the user to open the url and ${step}. Then repeat this call.`;
  return new Failure('forbidden', message, { hint, fields: { url }, forModel: true, notDone: true });
}

export function refuseOthers(service: string, { principal: { kind } }: Caller): never {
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

  async function ask(
    caller: Caller,
    more: { refused?: string; lacks?: string[] },
  ): Promise<z.infer<typeof tokenAnswer>> {
    if (caller.principal.kind !== 'person') refuseOthers(service, caller);
    if (!origin) {
      throw new Failure('unavailable', 'personal accounts need NOTES_SIGN_IN=gateway', { hint: DO_NOT_RETRY });
    }
    const url = origin + ACCOUNT_PATHS.token;
    const assertion = await assertions.get(caller, url);
    const request = jsonPost({ service, assertion, token: caller.token, ...more });
    const received = await askParty({ who: WHO, timeoutMs: TIMEOUTS.accountToken }, url, request);
    const answer = tokenAnswer.safeParse(received.json).data ?? {};
    const { token, remedy, error_description: why } = answer;
    if (token === null || remedy === 'connect') throw askToConnect(origin, service, caller, more.lacks);
    if (token || remedy) return answer;
    if (!why) throw statusFault(WHO, received.status);
    if (received.status < 500) throw new Failure('forbidden', why, { hint: 'Sign in again.', forModel: true });
    const hint = `Your account stays connected. ${RETRY} If this lasts, the user can disconnect it and connect again at ${origin}${ACCOUNT_PATHS.account}`;
    throw new Failure('unavailable', why, { hint, forModel: true });
  }

  async function whyLacking(caller: Caller, lacks: string[]): Promise<Failure> {
    const wasAsked = (await ask(caller, { lacks })).remedy === 'none';
    const hint =
      "Your account was asked for it when you connected. Connect it again and allow all, or ask that server's owners for access.";
    return scopesNeeded(lacks, wasAsked ? hint : undefined);
  }

  function prove(caller: Caller, refused?: string): Promise<Proof> {
    const proof = ask(caller, { refused }).then(
      ({ token, since }): Proof => ({
        ...bearerProof(String(token)),
        account: String(since),
        renew: () => prove(caller, fingerprint(String(token))),
        lacks: (scopes) => whyLacking(caller, scopes),
      }),
    );
    ofCall.set(caller, proof);
    return proof;
  }

  return (caller) => ofCall.get(caller) ?? prove(caller);
}
