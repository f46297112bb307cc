import type { ApiAccess } from '../../core/api.ts';
import { beforeSending, Failure } from '../../core/failure.ts';
import { remembered } from '../../core/remember.ts';
import { isModern } from '../../core/rpc/message.ts';
import type { Service } from '../../core/service.ts';
import type { Telemetry } from '../../core/telemetry.ts';
import type { OpenChannel } from '../../identity/credentials/channel.ts';
import { mayCall } from '../../identity/policy.ts';
import type { Table } from '../../platform/aws/table.ts';
import type { Redactor } from '../../safety/redact/redactor.ts';
import { type Session, type Sessions, sessionsOf } from '../../stores/sessions.ts';
import { type Call, type JudgedCall, type RemoteServers, type Routed, type SignedIn, timeLeft } from '../call.ts';
import { failedCall } from '../failed-call.ts';
import type { Pin } from '../pins.ts';
import { methodNotFound, NO_CACHING, type Reply, resultReply } from '../reply.ts';
import { callTool, checkedArguments } from './call-tool.ts';
import { disconnect, notify, ping, speaksModern } from './client.ts';
import { discover, discovered, initialize, initialized } from './handshake.ts';
import type { Peer } from './peer.ts';
import { findSession, sessionFault, sessionFor, storeFault } from './session.ts';
import { watchPins } from './watch-pins.ts';

const TIMEOUT_MS = 20_000;

type Admitted = Call & Routed & SignedIn;

export interface RemoteParts {
  channelFor(service: string, api: ApiAccess): OpenChannel;
  /** It holds the sessions. */
  callers: Table;
  redact: Redactor;
  telemetry: Telemetry;
}

/** What the gateway answers without the server, with `tools` as the list. */
function ownReply(call: JudgedCall, tools: Pin[] = []): Reply {
  const { message } = call;
  const { id, method } = message;
  if (id === undefined) return { status: 202 };
  if (method === 'initialize') return initialized(call);
  if (method === 'server/discover') return discovered(call);
  if (method === 'subscriptions/listen') return methodNotFound(message);
  if (method !== 'tools/list') return resultReply(message, {});
  return resultReply(message, {
    tools: tools.map(({ definition }) => definition),
    ...(isModern(message) && NO_CACHING),
  });
}

/** MCP 2026-07-28: what stands in front of the gateway may have judged the call by these headers. */
function headerMismatch({ headers, message, pin }: JudgedCall): Reply | undefined {
  const differs = (header: string, value?: string): boolean => (headers[header] ?? value) !== value;
  if (!isModern(message) || !(differs('mcp-method', message.method) || (pin && differs('mcp-name', pin.name))))
    return undefined;
  const error = { code: -32020, message: 'The Mcp-Method or Mcp-Name header differs from the body' };
  return { status: 400, body: { jsonrpc: '2.0', id: message.id, error } };
}

/** Other people's MCP servers. Each message to one, and each answer to a client, is written anew from known parts. */
export function remoteServers({ channelFor, callers, redact, telemetry }: RemoteParts): RemoteServers {
  const watch = watchPins(telemetry);
  const opener = remembered(({ name, api }: Service) => {
    if (!api) throw new Error(`${name} has no api`);
    return { url: api.url, open: channelFor(name, api) };
  });
  const sessionsFor = ({ service, caller, startedAt }: Admitted): Sessions =>
    sessionsOf(callers, service.name, caller.principal.id, startedAt);

  async function peerFor(call: Admitted, session: Partial<Session>): Promise<Peer> {
    const { service, caller, traceparent } = call;
    const { url, open } = opener(service);
    const channel = await open(caller);
    const deadline = performance.now() + timeLeft(call, TIMEOUT_MS);
    return { ...session, who: `the ${service.name} server`, url, channel, deadline, traceparent };
  }

  async function answerOther(call: JudgedCall, peer: Peer): Promise<Reply> {
    const { method, params } = call.message;
    if (method === 'initialize') return initialize(call, peer, sessionsFor(call));
    if (method === 'server/discover') return discover(call, peer);
    if (method === 'tools/list') return ownReply(call, await watch.agreeing(call, peer));
    if (method === 'notifications/initialized') await notify(peer, method);
    // Outside a session, the id could be that of another caller's request.
    if (method === 'notifications/cancelled' && peer.upstreamId)
      await notify(peer, method, { requestId: params?.requestId });
    if (method === 'ping' && !speaksModern(peer)) await ping(peer);
    return ownReply(call);
  }

  async function answerCall(call: JudgedCall, peer: Peer, pin: Pin): Promise<Reply> {
    try {
      const args = checkedArguments(call, pin);
      await watch.confirm(call, peer, pin).catch(beforeSending);
      return await callTool(call, peer, pin, args, redact);
    } catch (error) {
      const failure = Failure.from(error);
      // These are for the client to act on. The rest is for the model to read, as with the tools that we run.
      if (failure.code === 'unknown_tool' || sessionFault(peer, failure)) throw failure;
      return failedCall(call, failure, telemetry);
    }
  }

  return {
    async answer(call) {
      const { service, caller, message, pin } = call;
      const mismatch = headerMismatch(call);
      if (mismatch) return mismatch;
      const session = await sessionFor(call, message, sessionsFor(call));
      // Someone who may call no tool must not open sessions, or spend the gateway's credential, at the server.
      if (!service.tools.some((tool) => mayCall(caller.principal, service, tool))) return ownReply(call);
      const peer = await peerFor(call, session);
      return (pin ? answerCall(call, peer, pin) : answerOther(call, peer)).catch((error: unknown) => {
        throw sessionFault(peer, error) ?? error;
      });
    },
    async endSession(call, id) {
      const session = await findSession(sessionsFor(call), id);
      await sessionsFor(call).end(id).catch(storeFault);
      await disconnect(await peerFor(call, session));
    },
  };
}
