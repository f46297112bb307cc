import { clip } from '../../core/clip.ts';
import { Failure, RETRY } from '../../core/failure.ts';
import { AwsError } from '../aws/service.ts';
import { type Received, SendError } from './send.ts';

export const DO_NOT_RETRY = 'Retrying will not help: tell the operator.';
export const RETRY_ONCE = 'Retry once, which gets a new one; if that fails too, tell the operator.';

/** A redirect's target, as the cause of a failure: the operator sees it, and the model does not. */
export class Moved extends Error {
  override readonly name = 'Moved';
}

/** Where a redirect leads, without its login and query, which could hold a secret. */
export function redirectTarget({ status, headers: { location } }: Received, from: URL): string | undefined {
  if (status < 300 || status >= 400 || !location || !URL.canParse(location, from.href)) return undefined;
  const { protocol, host, pathname } = new URL(location, from);
  return clip(`${protocol}//${host}${pathname}`, 300);
}

/** What an HTTP status from `who` means to the caller. Its body and address stay out of it. */
export function statusFault(who: string, status: number, cause?: unknown): Failure {
  const notDone = status >= 400 && status < 500;
  if (status === 429)
    return new Failure('unavailable', `${who} is limiting requests`, { hint: 'Retry in a minute.', cause, notDone });
  if (status >= 500) return new Failure('bad_upstream', `${who} failed (HTTP ${status})`, { hint: RETRY, cause });
  const what = status >= 300 && status < 400 ? 'sent a redirect, which is never followed' : 'refused the request';
  const message = status < 300 ? `${who} sent a reply that could not be read` : `${who} ${what} (HTTP ${status})`;
  return new Failure('bad_upstream', message, { hint: DO_NOT_RETRY, cause, notDone });
}

/** What a failed call to `who` means to the caller. */
export function callFault(who: string, cause: unknown): Failure {
  if (cause instanceof Failure) return cause;
  if (cause instanceof AwsError) return statusFault(who, cause.type.includes('Throttl') ? 429 : cause.status, cause);
  if (!(cause instanceof SendError)) return statusFault(who, 200, cause);
  const options = { hint: RETRY, cause, notDone: cause.notSent };
  if (cause.tls) {
    const hint = `Tell the operator. ${cause.tls.remedy}`;
    return new Failure('bad_upstream', `TLS with ${who} failed: ${cause.tls.cause}`, { ...options, hint });
  }
  if (cause.reason === 'timeout') return new Failure('timed_out', `${who} did not answer in time`, options);
  if (cause.reason === 'unreachable') return new Failure('unavailable', `${who} could not be reached`, options);
  const hint = 'Retrying the same call will not help; a lower limit may.';
  return new Failure('bad_upstream', `${who} sent too much`, { hint, cause });
}
