import type { KoaContextWithOIDC, default as Provider } from 'oidc-provider';
import { Failure } from '../../core/failure.ts';
import type { Answer } from '../../core/http.ts';
import { isObject } from '../../core/json.ts';
import { origin } from '../../core/telemetry.ts';
import { OAUTH_PATHS } from '../../identity/own-issuer.ts';
import { isOnHosts } from '../oauth/documents.ts';
import { isTrusted } from '../oauth/redirects.ts';
import { OAuthRefusal } from '../oauth/requests.ts';
import type { SignInOptions } from '../options.ts';
import { isPage, isSignInStep } from '../routes.ts';
import { asSentence, EXPIRED, failureNotice, link, type Notice, noticePage, START_AGAIN } from './notice.ts';
import { PAGE_HEADERS } from './page.ts';
import { type Middleware, showNotice } from './respond.ts';

/** For a fault that a page answers itself, because it knows the way back. The log gets what lay behind it. */
export function noticeForFault(error: unknown, { telemetry, contact }: SignInOptions): Notice {
  const failure = Failure.from(error);
  const notice = failureNotice(failure, 'Try again.', contact);
  const isOutage = notice.status >= 500;
  telemetry.log(isOutage ? 'error' : 'warn', 'sign-in failed', { reason: failure.message, ...origin(failure) });
  return isOutage ? notice : { ...notice, title: 'You were not signed in' };
}

/** A page where a person is looking, and otherwise an OAuth error (RFC 6749 §5.2). */
export function failureAnswer(failure: Failure, path: string, contact: string): Answer {
  const notice = isSignInStep(path)
    ? failureNotice(failure, START_AGAIN, contact)
    : { ...failureNotice(failure, 'Try again.', contact), actions: [link(path, 'Try again')] };
  const { status } = notice;
  const headers = { 'cache-control': 'no-store', ...(status === 503 && { 'retry-after': '5' }) };
  if (isPage(path)) return { status, headers: { ...headers, ...PAGE_HEADERS }, body: noticePage(notice) };
  // Not `server_error`, which the official clients take as a reason to send the person to sign in again.
  const code = status >= 500 ? 'temporarily_unavailable' : 'invalid_request';
  const error = failure instanceof OAuthRefusal ? failure.error : code;
  return { status, headers, body: { error, error_description: failure.message } };
}

function explain(
  error: unknown,
  description: unknown,
  clientId: string,
  { clientHosts, contact }: SignInOptions,
): Omit<Notice, 'status'> {
  const title = 'This assistant cannot sign in';
  const cause = asSentence(String(description ?? error));
  if (error === 'invalid_client' && clientId.startsWith('https://') && URL.canParse(clientId)) {
    const { host } = new URL(clientId);
    if (isOnHosts(clientId, clientHosts))
      return { title, cause, remedy: `${START_AGAIN} If this lasts, tell ${contact}.` };
    return {
      title,
      cause: `It is published at ${host}, which this server does not trust.`,
      remedy: `Ask ${contact} to add that host to NOTES_SIGN_IN_CLIENT_HOSTS.`,
    };
  }
  const remedy =
    "Clear this server's sign-in in your assistant, or remove the server and add it again with only its URL.";
  if (error === 'invalid_client') return { title, cause: 'Its registration is unknown here, or has expired.', remedy };
  if (error !== 'invalid_redirect_uri') return { title, cause, remedy };
  return { title, cause: 'It asked to return to an address that it did not register.', remedy };
}

/** Turns what oidc-provider refuses into pages, and hands on the faults that it would hide behind a 500. */
export function showFaults(provider: Provider, options: SignInOptions): Middleware {
  const keep = (name: string) => (context: KoaContextWithOIDC, error: Error) =>
    void Object.assign(context.state, { [name]: error });
  provider.on('server_error', keep('fault'));
  provider.on('authorization.error', keep('refused'));

  return async (context, next) => {
    await next();
    const { fault, refused } = context.state;
    if (fault) throw Failure.from(fault);
    if (!refused) return;
    const isFirstStep = context.path === OAUTH_PATHS.authorization;
    if (!isFirstStep && context.status === 200) return;
    if (!isObject(context.body)) {
      const target = context.response.get('location');
      if (target && (!isFirstStep || isTrusted(target.replace(/\?.*/, '')))) return;
    }
    const refusal = explain(refused.error, refused.error_description, String(context.query.client_id), options);
    showNotice(context, isFirstStep ? { ...refusal, status: 400 } : EXPIRED);
  };
}
