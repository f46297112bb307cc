import { Failure } from '../../../core/failure.ts';
import type { Channel } from '../../../identity/credentials/channel.ts';
import {
  callFault,
  DO_NOT_RETRY,
  Moved,
  RETRY_ONCE,
  redirectTarget,
  statusFault,
} from '../../../platform/http/faults.ts';
import type { Outgoing, Received } from '../../../platform/http/send.ts';
import type { Session } from '../../../stores/sessions.ts';

const MAX_REPLY_BYTES = 2 * 1024 * 1024;

/** A remote server, as one caller reaches it for the length of one request. */
export interface Peer extends Partial<Session> {
  /** Such as "the db server". */
  who: string;
  url: string;
  channel: Channel;
  /** By `performance.now()`. It holds for all exchanges together. */
  deadline: number;
  traceparent?: string | undefined;
  /** The tool that is called changes nothing, so its call may be sent again with a renewed token. */
  onlyReads?: boolean;
}

/** One HTTP request. No header of the client's is in it, and a refusal of our credential is never the caller's 401. */
export async function sendTo(
  { who, url, channel, version, upstreamId, traceparent, deadline }: Peer,
  outgoing: Omit<Outgoing, 'timeoutMs' | 'maxBytes'>,
  mayRepeat = false,
): Promise<Received> {
  const headers = {
    accept: 'application/json, text/event-stream',
    ...(version && { 'mcp-protocol-version': version }),
    ...(upstreamId && { 'mcp-session-id': upstreamId }),
    ...(traceparent && { traceparent }),
    ...outgoing.headers,
  };
  const limits = { timeoutMs: Math.max(1, deadline - performance.now()), maxBytes: MAX_REPLY_BYTES };
  const address = new URL(url);
  const received = await channel.send(address, { ...outgoing, headers, ...limits }, mayRepeat).catch((cause) => {
    throw callFault(who, cause);
  });
  const { status } = received;
  const movedTo = redirectTarget(received, address);
  if (movedTo) throw statusFault(who, status, new Moved(channel.hide(movedTo)));
  if (status === 429) throw statusFault(who, status);
  if (status !== 401 && status !== 403) return received;
  if (status === 403 && channel.account) {
    const hint = "Retrying will not help: ask that server's owners for access.";
    throw new Failure('forbidden', `${who} does not allow your account this (HTTP 403)`, { hint, notDone: true });
  }
  channel.forget();
  const hint = status === 401 && channel.renews ? RETRY_ONCE : DO_NOT_RETRY;
  const credential = channel.account ? "your account's token" : "the gateway's credential";
  const message = `${who} did not accept ${credential} (HTTP ${status})`;
  throw new Failure('bad_upstream', message, { hint, notDone: true });
}
