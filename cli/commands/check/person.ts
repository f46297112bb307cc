import { setTimeout as sleep } from 'node:timers/promises';
import { decodeJwt } from 'jose';
import type { Failure } from '../../../lib/core/failure.ts';
import { OAUTH_PATHS } from '../../../lib/identity/own-issuer.ts';
import { ASSISTANTS, assistantRedirects, CALLBACK_PORT, CALLBACK_URL } from '../../project/assistants.ts';
import { serve } from '../../terminal/loopback-server.ts';
import { warn } from '../../terminal/output.ts';
import { type Authorization, authorize, isAtGateway, type Way, withClient } from './authorization.ts';
import { followRedirects, refusalAt, type Stop } from './browser.ts';
import { checkToken, get } from './probe.ts';
import { fault, ok, type StepResult, warning } from './report.ts';

const LOGIN_MINUTES = 5;

export interface PersonFinding {
  finding: StepResult;
  /** If the sign-in went all the way. */
  token?: string;
}

function refused(way: Way, stop: Stop, redirect: string): Failure {
  const what = `a person cannot sign in: ${stop.page ? stop.url.host : 'the issuer'} says "${refusalAt(stop)}"`;
  const remedy = isAtGateway(way)
    ? `Check NOTES_ISSUER, NOTES_SIGN_IN_CLIENT_ID and its secret, and that this client allows the redirect ${way.url.origin}${OAUTH_PATHS.callback}.`
    : `The client must allow the redirect ${redirect} and the scopes "${way.scopes.join(' ')}". If the issuer wants others too, such as openid, name them in NOTES_SIGN_IN_SCOPES.`;
  return fault(what, remedy);
}

async function signedIn(way: Way, authorization: Authorization, back: URL): Promise<PersonFinding> {
  const token = await authorization.redeem(back);
  await checkToken(way.url, token);
  const { name, sub, groups } = decodeJwt(token);
  const within = Array.isArray(groups) ? `, in ${groups.join(', ') || 'no group'}` : '';
  return { finding: ok(`${name ?? sub} signed in${within}`), token };
}

async function goThrough(way: Way, clientId: string, redirect: string): Promise<PersonFinding> {
  const authorization = await authorize(way, clientId, redirect);
  const stop = await followRedirects(authorization.start, way.url);
  const refusal = refusalAt(stop);
  // The sign-in itself worked, but this person is revoked or not allowed.
  if (stop.page?.status === 403 && stop.url.pathname === OAUTH_PATHS.callback && stop.url.searchParams.has('code')) {
    return { finding: warning(`a person signed in, and was turned away with ${refusal}`) };
  }
  if (refusal) throw refused(way, stop, redirect);
  if (!stop.page) return signedIn(way, authorization, stop.url);
  return { finding: ok(`a person reaches the sign-in page of ${stop.url.host}; --login tries the rest`) };
}

/** A shared client needs each assistant's redirect, but a team may have left out those that it does not use. */
async function asEachAssistant(way: Way, clientId: string): Promise<PersonFinding> {
  // The SDK drops this field from the metadata.
  const { json } = await get(new URL(`${way.issuer.issuer.replace(/\/$/, '')}/.well-known/openid-configuration`));
  const sendsIss = json.authorization_response_iss_parameter_supported === true;
  const tries = ASSISTANTS.map(async (assistant) => {
    const [usual = '', hashed = ''] = assistantRedirects(assistant, [way.url.href]);
    const redirect = assistant === 'codex' && !sendsIss ? hashed : usual;
    const outcome = await goThrough(way, clientId, redirect).catch((error: Error) => error);
    return { label: `${assistant} (${redirect})`, outcome };
  });
  const results = await Promise.all(tries);
  const [passed] = results.flatMap(({ outcome }) => (outcome instanceof Error ? [] : outcome));
  if (!passed) throw results[0]?.outcome;
  const missing = results.filter(({ outcome }) => outcome instanceof Error).map(({ label }) => label);
  if (missing.length === 0) return passed;
  return {
    ...passed,
    finding: warning(`${passed.finding.detail}. But the client ${clientId} refuses ${missing.join(', ')}`),
  };
}

/** Signs in as far as needs no password, which with the sample accounts is all the way. */
export function trySignIn(way: Way): Promise<PersonFinding> {
  if (way.clientId) return asEachAssistant(way, way.clientId);
  return withClient(way, CALLBACK_URL, (clientId) => goThrough(way, clientId, CALLBACK_URL));
}

/** Has the person at this terminal sign in, in their own browser. */
export async function logIn(way: Way): Promise<PersonFinding> {
  let onReturn: (back: URL) => boolean = () => false;
  const listener = await serve(way.clientId ? CALLBACK_PORT : 0, ({ target }) =>
    onReturn(new URL(target, CALLBACK_URL))
      ? { status: 200, body: 'You can go back to the terminal.' }
      : { status: 404 },
  ).catch((error: Error) => {
    throw fault(error.message, 'Stop whatever listens there: the sign-in returns to it.');
  });
  const redirect = way.clientId ? CALLBACK_URL : `${listener.url}/callback`;
  return withClient(way, redirect, async (clientId) => {
    const authorization = await authorize(way, clientId, redirect);
    const returned = new Promise<URL>((resolve) => {
      onReturn = (back) => {
        const isOurs = back.searchParams.get('state') === authorization.state;
        if (isOurs) resolve(back);
        return isOurs;
      };
    });
    warn(`Open this in a browser on this computer: ${authorization.start}`);
    const url = await Promise.race([returned, sleep(LOGIN_MINUTES * 60_000, undefined, { ref: false })]);
    if (!url) throw fault(`nobody signed in within ${LOGIN_MINUTES} minutes`, 'If a page refused you, it says why.');
    if (refusalAt({ url })) throw refused(way, { url }, redirect);
    return signedIn(way, authorization, url);
  }).finally(listener.stop);
}
