import type { KeyObject } from 'node:crypto';
import { jwtVerify } from 'jose';
import { asOutage, outage } from '../../core/failure.ts';
import type { Answer } from '../../core/http.ts';
import { TIMEOUTS } from '../../core/timeouts.ts';
import type { Issuer } from '../../identity/issuer.ts';
import { askParty, formPost } from '../../identity/oauth-client/tokens.ts';
import { OWN_TOKEN_TYPE } from '../../identity/own-issuer.ts';
import { safeUrl } from '../../platform/http/safe-url.ts';
import type { SignInOptions } from '../options.ts';
import { OAuthRefusal } from './requests.ts';
import type { SignIns } from './sign-ins.ts';

/** Of an exchange. Any other parameter could be a way to sign in as another of the provider's clients. */
const PASSED_ON = ['grant_type', 'client_secret', 'subject_token_type', 'requested_token_type', 'audience', 'scope'];

/** The provider's own answer to a token request. It, not we, checks the client's secret. */
export async function relay(issuer: Issuer, form: URLSearchParams, authorization?: string): Promise<Answer> {
  const request = { ...formPost(form, authorization), timeoutMs: TIMEOUTS.relay };
  const { status, json: body } = await issuer
    .metadata()
    .then((server) => askParty(issuer, safeUrl.parse(server.token_endpoint), request))
    .catch(asOutage('the sign-in provider did not answer'));
  if (status < 500 && Object.keys(body).length > 0) return { status, headers: { 'cache-control': 'no-store' }, body };
  if ([400, 401, 403].includes(status))
    throw new OAuthRefusal('invalid_client', `the provider refused (HTTP ${status})`);
  throw outage(`the sign-in provider did not answer properly (HTTP ${status})`, undefined);
}

/**
 * RFC 8693, for the other two Lambdas. The provider does not know our tokens, so the request goes on with the
 * provider's own token for that person in its place. That token never leaves this Lambda otherwise.
 */
export function exchangeRelay(
  { origin, exchange }: SignInOptions,
  key: KeyObject,
  signIns: SignIns,
): (form: URLSearchParams) => Promise<Answer> {
  async function providerToken(ours: string): Promise<string | undefined> {
    const verified = await jwtVerify(ours, key, { issuer: origin, typ: OWN_TOKEN_TYPE }).catch(() => undefined);
    if (!verified) return undefined;
    const grantId = String(verified.payload.sid);
    const signIn = await signIns.current(grantId);
    const isStale = signIn && (signIn.tokens.renewAt ?? 0) < Date.now();
    return (isStale ? await signIns.renewed(grantId) : signIn)?.tokens.access;
  }

  return async (form) => {
    if (!exchange || form.get('client_id') !== exchange.clientId || !form.get('client_secret')) {
      throw new OAuthRefusal('invalid_client', 'this client may not exchange tokens');
    }
    const subject = await providerToken(form.get('subject_token') ?? '');
    if (!subject) throw new OAuthRefusal('invalid_request', 'the subject token is not valid, or its sign-in has ended');
    const passed = new URLSearchParams([...form].filter(([name]) => PASSED_ON.includes(name)));
    passed.set('client_id', exchange.clientId);
    passed.set('subject_token', subject);
    const answer = await relay(exchange.issuer, passed);
    if (JSON.stringify(answer.body).includes(subject))
      throw new OAuthRefusal('invalid_request', 'the provider gave the subject token back');
    return answer;
  };
}
