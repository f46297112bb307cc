import { randomUUID } from 'node:crypto';
import { Failure } from '../../../core/failure.ts';
import { isObject, type JsonObject } from '../../../core/json.ts';
import type { Definition } from '../../../core/lock.ts';
import { CAPABILITIES_KEY, FIRST_MODERN, isRevision, type Message, REVISION_KEY } from '../../../core/rpc/message.ts';
import { TIMEOUTS } from '../../../core/timeouts.ts';
import { DO_NOT_RETRY } from '../../../platform/http/faults.ts';
import type { Session } from '../../../stores/sessions.ts';
import { type Exchanged, exchange, NoResult } from './exchange.ts';
import { type Peer, sendTo } from './peer.ts';

const MAX_PAGES = 100;
const CLIENT_INFO = { name: 'notes-mcp', version: '1.0.0' };

export const revisionsIn = (list: unknown): string[] => (Array.isArray(list) ? list.filter(isRevision) : []);

export function speaksModern({ version = '' }: Partial<Session>): boolean {
  return version >= FIRST_MODERN;
}

/** Sends a request in the peer's revision. It offers no capability: no sampling, elicitation or roots. */
export function ask(
  peer: Peer,
  { id = randomUUID(), method, params = {} }: Omit<Message, 'jsonrpc'>,
  modernHeaders: Record<string, string> = {},
): Promise<Exchanged> {
  if (!speaksModern(peer)) return exchange(peer, { jsonrpc: '2.0', id, method, params });
  const _meta = {
    [REVISION_KEY]: peer.version,
    'io.modelcontextprotocol/clientInfo': CLIENT_INFO,
    [CAPABILITIES_KEY]: {},
  };
  const headers = { 'mcp-method': method, ...modernHeaders };
  return exchange(peer, { jsonrpc: '2.0', id, method, params: { ...params, _meta } }, headers);
}

/** For a message that has no answer to wait for. Servers refuse these, or leave the reply open, and work all the same. */
function briefly(peer: Peer): Peer {
  return { ...peer, deadline: Math.min(peer.deadline, performance.now() + TIMEOUTS.notification) };
}

/** Revisions before 2026-07-28 have notifications over HTTP, and later ones have none. */
export async function notify(peer: Peer, method: string, params?: JsonObject): Promise<void> {
  if (!speaksModern(peer)) await exchange(briefly(peer), { jsonrpc: '2.0', method, params }).catch(() => undefined);
}

/** The revisions that a refusal offers. */
export function supportedBy({ error }: NoResult): string[] {
  return revisionsIn(isObject(error?.data) && error.data.supported);
}

/** Begins with `initialize` or, if the server has none, with `server/discover`. */
export async function connectPeer(peer: Peer, protocolVersion: string): Promise<Session> {
  try {
    const params = { protocolVersion, capabilities: {}, clientInfo: CLIENT_INFO };
    const { result, upstreamId } = await ask(peer, { method: 'initialize', params });
    if (!isRevision(result.protocolVersion)) throw new NoResult(peer.who, 200);
    return { version: result.protocolVersion, upstreamId };
  } catch (error) {
    if (!(error instanceof NoResult)) throw error;
    // A server should answer with its own revision, but some refuse, and name those that they have.
    const older = supportedBy(error)
      .filter((revision) => revision < protocolVersion)
      .sort()
      .at(-1);
    if (older) return connectPeer(peer, older);
    await ask({ ...peer, version: FIRST_MODERN }, { method: 'server/discover' }).catch(() => Promise.reject(error));
    return { version: FIRST_MODERN };
  }
}

/** A server that says it has no such method is alive. */
export async function ping(peer: Peer): Promise<void> {
  await ask(peer, { method: 'ping' }).catch((failure: unknown) => {
    if (!(failure instanceof NoResult && failure.error?.code === -32601)) throw failure;
  });
}

export async function disconnect(peer: Peer): Promise<void> {
  if (peer.upstreamId) await sendTo(briefly(peer), { method: 'DELETE' }).catch(() => undefined);
}

/** Every definition whose name is `wanted`, from all pages of the list. */
export async function listTools(peer: Peer, wanted: (name: string) => boolean): Promise<Definition[]> {
  const found: Definition[] = [];
  for (let page = 0, params = {}; page < MAX_PAGES; page++) {
    const { tools, nextCursor } = (await ask(peer, { method: 'tools/list', params })).result;
    if (!Array.isArray(tools)) throw new NoResult(peer.who, 200);
    // 2026-07-28 has no `execution`, so with it a tool would differ between old clients and new. It is never served.
    for (const { execution: _, ...tool } of tools.filter(isObject)) {
      if (typeof tool.name === 'string' && wanted(tool.name)) found.push(tool as Definition);
    }
    // Older servers write an empty cursor for none. From 2026-07-28 on, it is a cursor like any other.
    if (typeof nextCursor !== 'string' || (nextCursor === '' && !speaksModern(peer))) return found;
    params = { cursor: nextCursor };
  }
  throw new Failure('bad_upstream', `${peer.who} lists its tools on over ${MAX_PAGES} pages`, { hint: DO_NOT_RETRY });
}
