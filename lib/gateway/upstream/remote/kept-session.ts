import { LAST_OLD } from '../../../core/rpc/message.ts';
import type { Session, Sessions } from '../../../stores/sessions.ts';
import { connect, notify } from './client.ts';
import type { Peer } from './peer.ts';
import { storeFault } from './session.ts';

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
  const session = await connect(peer, LAST_OLD);
  await notify({ ...peer, ...session }, 'notifications/initialized');
  if (session.upstreamId || stored) await sessions.open(session, id).catch(storeFault);
  return session;
}

export function keptSessions(): KeptSession {
  const known = new Map<string, Promise<Session>>();
  return async (holder, forgotten) => {
    const last = known.get(holder.key);
    const session = await last?.catch(() => undefined);
    if (session && session !== forgotten) return session;
    // Calls that run side by side open one session between them.
    const opening = known.get(holder.key);
    if (opening && opening !== last) return opening;
    if (known.size >= MAX_REMEMBERED) known.clear();
    const fresh = storedOrNew(holder, forgotten);
    known.set(holder.key, fresh);
    return fresh;
  };
}
