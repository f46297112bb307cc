import type { ApiAccess } from '../../core/api.ts';
import { beforeSending, Failure, tellModel } from '../../core/failure.ts';
import { type Definition, differsFromPin } from '../../core/lock.ts';
import { remembered } from '../../core/remember.ts';
import { isModern } from '../../core/rpc/message.ts';
import type { Service } from '../../core/service.ts';
import type { OpenChannel } from '../../identity/credentials/channel.ts';
import { mayCall } from '../../identity/policy.ts';
import type { Table } from '../../platform/aws/table.ts';
import type { Redactor } from '../../safety/redact/redactor.ts';
import { type Session, type Sessions, sessionsOf } from '../../stores/sessions.ts';
import { type Call, type JudgedCall, type RemoteServers, type Routed, type SignedIn, timeLeft } from '../call.ts';
import type { Drift } from '../drift.ts';
import type { Pin } from '../pins.ts';
import { methodNotFound, NO_CACHING, type Reply, resultReply } from '../reply.ts';
import { callTool } from './call-tool.ts';
import { disconnect, listTools, notify, ping, speaksModern } from './client.ts';
import { discover, discovered, initialize, initialized } from './handshake.ts';
import type { Peer } from './peer.ts';
import { findSession, sessionFault, sessionFor, storeFault } from './session.ts';

const TIMEOUT_MS = 20_000;

type Admitted = Call & Routed & SignedIn;

export interface RemoteParts {
  channelFor(service: string, api: ApiAccess): OpenChannel;
  /** It holds the sessions. */
  callers: Table;
  redact: Redactor;
  drift: Drift;
}

/** What the gateway answers without the server, with `tools` as the list. */
function ownReply(call: JudgedCall, tools: Definition[] = []): Reply {
  const { message } = call;
  const { id, method } = message;
  if (id === undefined) return { status: 202 };
  if (method === 'initialize') return initialized(call);
  if (method === 'server/discover') return discovered(call);
  if (method === 'subscriptions/listen') return methodNotFound(message);
  if (method !== 'tools/list') return resultReply(message, {});
  return resultReply(message, {
    tools,
    ...(isModern(message) && NO_CACHING),
  });
}

/** Other people's MCP servers. Each message to one, and each answer to a client, is written anew from known parts. */
export function remoteServers({ channelFor, callers, redact, drift }: RemoteParts): RemoteServers {
  const opener = remembered(({ name, api }: Service) => {
    if (!api) throw new Error(`${name} has no api`);
    return { url: api.url, open: channelFor(name, api) };
  });
  const sessionsFor = ({ endpoint, caller, startedAt }: Admitted): Sessions =>
    sessionsOf(callers, endpoint.service.name, caller.principal.id, startedAt);

  async function peerFor(call: Admitted, session: Partial<Session>): Promise<Peer> {
    const {
      endpoint: { service },
      caller,
      traceparent,
    } = call;
    const { url, open } = opener(service);
    const channel = await open(caller);
    const deadline = performance.now() + timeLeft(call, TIMEOUT_MS);
    return { ...session, who: `the ${service.name} server`, url, channel, deadline, traceparent };
  }

  async function answerOther(call: JudgedCall, peer: Peer): Promise<Reply> {
    const { method, params } = call.message;
    if (method === 'initialize') return initialize(call, peer, sessionsFor(call));
    if (method === 'server/discover') return discover(call, peer);
    if (method === 'tools/list')
      return ownReply(call, await listTools(peer, (name) => call.endpoint.find(name) !== undefined));
    if (method === 'notifications/initialized') await notify(peer, method);
    // Outside a session, the id could be that of another caller's request.
    if (method === 'notifications/cancelled' && peer.upstreamId)
      await notify(peer, method, { requestId: params?.requestId });
    if (method === 'ping' && !speaksModern(peer)) await ping(peer);
    return ownReply(call);
  }

  /** Refuses a tool that has left its pin, asking the server unless it has lately answered. */
  async function confirm(call: JudgedCall, peer: Peer, pin: Pin): Promise<void> {
    if (drift.lastSeen(call, pin) === 'agrees') return;
    const pins = call.endpoint.pinsFor(pin.service);
    const listed = await listTools(peer, (name) => pins.tools.has(name));
    if (!drift.compare(call, pins, listed).includes(pin)) throw differsFromPin(pin.name);
  }

  async function answerCall(call: JudgedCall, peer: Peer, pin: Pin): Promise<Reply> {
    try {
      await confirm(call, peer, pin).catch(beforeSending);
      return await callTool(call, peer, pin, redact);
    } catch (error) {
      const failure = Failure.from(error);
      // These are for the client to act on. The rest is for the model to read, as with the tools that we run.
      if (failure.code === 'unknown_tool' || sessionFault(peer, failure)) throw failure;
      return tellModel(failure);
    }
  }

  return {
    async answer(call) {
      const {
        endpoint: { service },
        caller,
        message,
        pin,
      } = call;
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
