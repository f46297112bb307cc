import { LRUCache } from 'lru-cache';
import { Failure, outage } from '../../../core/failure.ts';
import { isObject } from '../../../core/json.ts';
import { isModern, isRevision, LAST_OLD, type Message, REVISION_KEY } from '../../../core/rpc/message.ts';
import type { Session, Sessions } from '../../../stores/sessions.ts';
import type { Call } from '../../request/call.ts';
import { connectPeer, notify, speaksModern } from './client.ts';
import { NoResult } from './exchange.ts';
import type { Peer } from './peer.ts';

export const SESSION_HEADER = 'mcp-session-id';

/** One answer for an id that has ended, was never issued or is someone else's. A 404 tells a client to begin anew. */
function ended(): Failure {
  return new Failure('not_found', 'no such session', { hint: 'Send initialize to begin a new one.' });
}

export function storeFault(cause: unknown): never {
  throw Object.assign(outage('the session could not be looked up or stored', cause), { notDone: true });
}

export async function findSession(sessions: Sessions, id: string): Promise<Session> {
  const session = await sessions.find(id).catch(storeFault);
  if (!session) throw ended();
  return session;
}

/** The revision in which a message goes on to the server and, if the client has one, its session there. */
export async function sessionFor({ headers }: Call, message: Message, sessions: Sessions): Promise<Partial<Session>> {
  if (message.method === 'initialize') return {};
  const id = headers[SESSION_HEADER];
  if (id && !isModern(message)) return findSession(sessions, id);
  const meta = isObject(message.params?._meta) ? message.params._meta : {};
  const version = meta[REVISION_KEY] ?? headers['mcp-protocol-version'];
  if (version === undefined || isRevision(version)) return { version };
  throw new Failure('invalid_request', "the protocol's version is not a date");
}

/** What a refusal says of the session, if anything. The spec asks for 404, but many servers give 400. */
export function sessionFault(peer: Peer, failure: unknown): Failure | undefined {
  if (!(failure instanceof NoResult)) return undefined;
  const says = (pattern: RegExp): boolean => failure.status === 400 && pattern.test(failure.words);
  if (peer.upstreamId) return failure.status === 404 || says(/session|initiali[sz]|^$/i) ? ended() : undefined;
  // A client on 2026-07-28 need not begin with `server/discover`: it falls back on a 400 to any request.
  const isTooNew = speaksModern(peer) && says(/protocol.version/i);
  if (!isTooNew && !says(/session|initiali[sz]/i)) return undefined;
  const hint = `Send initialize first${speaksModern(peer) ? ', in a revision before 2026-07-28' : ''}.`;
  return new Failure(
    'invalid_request',
    `${peer.who} ${isTooNew ? 'does not speak this revision' : 'needs a session'}`,
    { hint },
  );
}

/** No header can hold it, so no client can name this session. */
const KEPT_ID = '\n';
const MAX_REMEMBERED = 1000;

/** One principal at one server. */
interface Holder {
  key: string;
  sessions: Sessions;
  peer: Peer;
}

/**
 * The session that the gateway keeps for a principal whose client has none with the server. It opens at the first
 * call, and all instances share it. `forgotten` is one that the server no longer knows.
 */
export type KeptSession = (holder: Holder, forgotten?: Session) => Promise<Session>;

async function storedOrNew({ sessions, peer }: Holder, forgotten: Session | undefined): Promise<Session> {
  const id = KEPT_ID + (peer.channel.account ?? '');
  const stored = await sessions.find(id).catch(storeFault);
  if (stored && stored.upstreamId !== forgotten?.upstreamId) return stored;
  const session = await connectPeer(peer, LAST_OLD);
  await notify({ ...peer, ...session }, 'notifications/initialized');
  if (session.upstreamId || stored) await sessions.open(session, id).catch(storeFault);
  return session;
}

export function keptSessions(): KeptSession {
  const known = new LRUCache<string, Promise<Session>>({ max: MAX_REMEMBERED });
  return async (holder, forgotten) => {
    const last = known.get(holder.key);
    const session = await last?.catch(() => undefined);
    if (session && session !== forgotten) return session;
    // Calls that run side by side open one session between them.
    const opening = known.get(holder.key);
    if (opening && opening !== last) return opening;
    const fresh = storedOrNew(holder, forgotten);
    known.set(holder.key, fresh);
    return fresh;
  };
}
