import { FIRST_MODERN } from '../../../core/rpc/message.ts';
import type { Sessions } from '../../../stores/sessions.ts';
import type { JudgedCall } from '../../request/call.ts';
import type { Reply } from '../../results/reply.ts';
import { discovered, initialized, wantedRevision } from '../own-reply.ts';
import { ask, connectPeer, revisionsIn, speaksModern, supportedBy } from './client.ts';
import { NoResult } from './exchange.ts';
import type { Peer } from './peer.ts';
import { SESSION_HEADER, storeFault } from './session.ts';

// Of all that a server says of itself, only revisions pass. Its name, icons and instructions are prose with no pin.

const UNSUPPORTED_VERSION = -32022;

/** An old client has no fallback of its own, so the gateway stands in for a server that has no `initialize`. */
export async function initialize(call: JudgedCall, peer: Peer, sessions: Sessions): Promise<Reply> {
  const session = await connectPeer(peer, wantedRevision(call.message));
  const reply = initialized(call, speaksModern(session) ? undefined : session.version);
  if (!session.upstreamId && !speaksModern(session)) return reply;
  return { ...reply, headers: { [SESSION_HEADER]: await sessions.open(session).catch(storeFault) } };
}

/** However an old server refuses `server/discover`, the client gets the refusal on which it falls back to `initialize`. */
export async function discover(call: JudgedCall, peer: Peer): Promise<Reply> {
  const { id, method } = call.message;
  try {
    const { result } = await ask({ ...peer, version: peer.version ?? FIRST_MODERN }, { method });
    const revisions = revisionsIn(result.supportedVersions);
    if (revisions.length === 0) throw new NoResult(peer.who, 200);
    return discovered(call, revisions);
  } catch (failure) {
    if (!(failure instanceof NoResult)) throw failure;
    const code = failure.error?.code;
    const supported = supportedBy(failure);
    const error =
      code === UNSUPPORTED_VERSION
        ? { code, message: 'Unsupported protocol version', data: { supported, requested: peer.version } }
        : { code: -32600, message: `${peer.who} does not speak this revision. Send initialize.` };
    return { status: 400, body: { jsonrpc: '2.0', id, error } };
  }
}
