import { decodeJwt } from 'jose';
import type { Failure } from '../../../lib/core/failure.ts';
import { authorizationUrl, type Flow, flowSecrets, redeemCode } from '../../../lib/identity/oauth-client/code-flow.ts';
import { type Authority, clientMetadata, registerClient } from '../../../lib/identity/oauth-client/discovery.ts';
import { NoTokens, type Party } from '../../../lib/identity/oauth-client/tokens.ts';
import { OAUTH_PATHS } from '../../../lib/identity/own-issuer.ts';
import { ASSISTANTS, assistantRedirects, CALLBACK_PORT, CALLBACK_URL } from '../../project/assistants.ts';
import { listenForSignIn } from '../../project/operator-sign-in.ts';
import { warn } from '../../terminal/output.ts';
import { followRedirects, refusalAt, type Stop } from './browser.ts';
import { checkToken } from './probe.ts';
import { fault, ok, type StepResult, warning } from './report.ts';

const GET_A_CLIENT =
  'Register one client at the issuer and set NOTES_SIGN_IN_CLIENT_ID, so that assistants sign in at the gateway. If they have a client id already, pass it as --client-id.';

/** What an assistant knows when it begins to sign in to `url`. */
export interface Way {
  url: URL;
  authority: Authority;
  /** A client that was registered ahead. */
  clientId: string | undefined;
}

export interface PersonFinding {
  finding: StepResult;
  /** If the sign-in went all the way. */
  token?: string;
}

export const isAtGateway = ({ url, authority }: Way): boolean => authority.issuer === url.origin;

const issuerOf = ({ url, authority }: Way): Party => ({ who: String(authority.issuer), url: url.href });

/** Runs `use` with the client that was named, or else registers one for as long as it runs. */
async function withFlow(
  way: Way,
  redirectUri: string,
  use: (flow: Flow) => Promise<PersonFinding>,
): Promise<PersonFinding> {
  const { authority, clientId } = way;
  const flow = { authority, redirectUri, ...flowSecrets() };
  if (clientId) return use({ ...flow, client: { id: clientId } });
  const remedy = isAtGateway(way) ? "The sign-in Lambda's log has more." : GET_A_CLIENT;
  const refusal = (what: string): Failure => fault(`nobody can sign in: ${what}`, remedy);
  const metadata = clientMetadata('notes-mcp check', redirectUri);
  const { client, remove } = await registerClient(issuerOf(way), authority, metadata, refusal);
  return use({ ...flow, client }).finally(remove);
}

function refused(way: Way, stop: Stop, redirect: string): Failure {
  const what = `a person cannot sign in: ${stop.page ? stop.url.host : 'the issuer'} says "${refusalAt(stop)}"`;
  const remedy = isAtGateway(way)
    ? `Check NOTES_ISSUER, NOTES_SIGN_IN_CLIENT_ID and its secret, and that this client allows the redirect ${way.url.origin}${OAUTH_PATHS.callback}.`
    : `The client must allow the redirect ${redirect} and the scopes "${way.authority.scopes.join(' ')}". If the issuer wants others too, such as openid, name them in NOTES_SIGN_IN_SCOPES.`;
  return fault(what, remedy);
}

async function signedIn(way: Way, flow: Flow, answer: URLSearchParams): Promise<PersonFinding> {
  const { tokens } = await redeemCode(issuerOf(way), flow, answer).catch((error: Error) => {
    throw error instanceof NoTokens
      ? fault(error.message, "The assistants' client must be public, with no secret.")
      : error;
  });
  const token = tokens.access;
  await checkToken(way.url, token);
  const { name, sub, groups } = decodeJwt(token);
  const within = Array.isArray(groups) ? `, in ${groups.join(', ') || 'no group'}` : '';
  return { finding: ok(`${name ?? sub} signed in${within}`), token };
}

async function goThrough(way: Way, flow: Flow): Promise<PersonFinding> {
  const stop = await followRedirects(new URL(authorizationUrl(flow)), way.url);
  const refusal = refusalAt(stop);
  // The sign-in itself worked, but this person is revoked or not allowed.
  if (stop.page?.status === 403 && stop.url.pathname === OAUTH_PATHS.callback && stop.url.searchParams.has('code')) {
    return { finding: warning(`a person signed in, and was turned away with ${refusal}`) };
  }
  if (refusal) throw refused(way, stop, flow.redirectUri);
  if (!stop.page) return signedIn(way, flow, stop.url.searchParams);
  return { finding: ok(`a person reaches the sign-in page of ${stop.url.host}; --login tries the rest`) };
}

/** A shared client needs each assistant's redirect, but a team may have left out those that it does not use. */
async function asEachAssistant(way: Way, clientId: string): Promise<PersonFinding> {
  const tries = ASSISTANTS.map(async (assistant) => {
    const [usual = '', hashed = ''] = assistantRedirects(assistant, [way.url.href]);
    const redirect = assistant === 'codex' && !way.authority.namesItself ? hashed : usual;
    const outcome = await withFlow(way, redirect, (flow) => goThrough(way, flow)).catch((error: Error) => error);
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
  return withFlow(way, CALLBACK_URL, (flow) => goThrough(way, flow));
}

/** Has the person at this terminal sign in, in their own browser. */
export async function logIn(way: Way): Promise<PersonFinding> {
  const listener = await listenForSignIn(way.clientId ? CALLBACK_PORT : 0);
  const redirect = way.clientId ? CALLBACK_URL : `${listener.url}/callback`;
  return withFlow(way, redirect, async (flow) => {
    const answer = await listener.answerTo(flow, (url) => warn(`Open this in a browser on this computer: ${url}`));
    const stop = { url: new URL(`?${answer}`, redirect) };
    if (refusalAt(stop)) throw refused(way, stop, redirect);
    return signedIn(way, flow, answer);
  }).finally(listener.stop);
}
