import type { ApiAccess } from '../../../core/api.ts';
import { beforeSending, Failure, RETRY, tellModel } from '../../../core/failure.ts';
import { differsFromPin } from '../../../core/lock.ts';
import { remembered } from '../../../core/remember.ts';
import type { Service } from '../../../core/service.ts';
import { TIMEOUTS } from '../../../core/timeouts.ts';
import type { OpenChannel } from '../../../identity/credentials/channel.ts';
import { mayCall } from '../../../identity/policy.ts';
import type { Table } from '../../../platform/aws/table.ts';
import type { Redactor } from '../../../safety/redact/redactor.ts';
import { principalSessions, type Session, type Sessions } from '../../../stores/sessions.ts';
import {
  type Call,
  type JudgedCall,
  type RemoteServers,
  type Routed,
  type SignedIn,
  timeLeft,
} from '../../request/call.ts';
import type { Reply } from '../../results/reply.ts';
import type { Drift } from '../../tool/drift.ts';
import type { Pin } from '../../tool/pins.ts';
import { ownReply } from '../own-reply.ts';
import { callTool } from './call-tool.ts';
import { disconnect, listTools, notify, ping, speaksModern } from './client.ts';
import { discover, initialize } from './handshake.ts';
import type { Peer } from './peer.ts';
import { findSession, keptSessions, sessionFault, sessionFor, storeFault } from './session.ts';

type Asking = Call & Routed & SignedIn;

export interface RemoteParts {
  channelFor(service: string, api: ApiAccess): OpenChannel;
  /** It holds the sessions. */
  callers: Table;
  redact: Redactor;
  drift: Drift;
}

/** Other people's MCP servers. Each message to one, and each answer to a client, is written anew from known parts. */
export function remoteServers({ channelFor, callers, redact, drift }: RemoteParts): RemoteServers {
  const keptSession = keptSessions();
  const opener = remembered(({ name, api }: Service) => {
    if (!api) throw new Error(`${name} has no api`);
    return { url: api.url, open: channelFor(name, api) };
  });
  const sessionsFor = ({ caller, startedAt }: Asking, { name }: Service): Sessions =>
    principalSessions(callers, name, caller.principal.id, startedAt);

  async function peerFor(call: Asking, service: Service, session?: Partial<Session>): Promise<Peer> {
    const { url, open } = opener(service);
    const channel = await open(call.caller);
    const deadline = performance.now() + timeLeft(call, TIMEOUTS.remoteServer);
    return { ...session, who: `the ${service.name} server`, url, channel, deadline, traceparent: call.traceparent };
  }

  async function answerOther(call: JudgedCall, service: Service, peer: Peer): Promise<Reply> {
    const { method, params } = call.message;
    if (method === 'initialize') return initialize(call, peer, sessionsFor(call, service));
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
  async function confirm(call: JudgedCall, peer: Peer, pin: Pin, mustAsk = false): Promise<void> {
    if (!mustAsk && drift.lastSeen(call, pin) === 'agrees') return;
    const pins = call.endpoint.pinsFor(pin.service);
    const listed = await listTools(peer, (name) => pins.tools.has(name)).catch(beforeSending);
    if (drift.compare(call, pins, listed).includes(pin)) return;
    const hint = `Retrying will not help: ${peer.who} does not list it to you. Ask its owners for access or, if it is gone for everyone, an operator to run "notes-mcp lock".`;
    throw differsFromPin(pin.name, listed.some(({ name }) => name === pin.name) ? undefined : hint);
  }

  /** In the client's own session, which it opens again by itself when it is told that it has ended. */
  async function callInClientsSession(call: JudgedCall, peer: Peer, pin: Pin): Promise<Reply> {
    try {
      await confirm(call, peer, pin);
      return await callTool(call, peer, pin, redact);
    } catch (error) {
      const failure = Failure.from(error);
      // These are for the client to act on. The rest is for the model to read, as with the tools that we run.
      if (failure.code === 'unknown_tool' || sessionFault(peer, failure)) throw failure;
      return tellModel(failure);
    }
  }

  /** A write is sent once at most, so the list is asked first: that is what finds out if the session is forgotten. */
  async function callInKeptSession(call: JudgedCall, pin: Pin, forgotten?: Session): Promise<Reply> {
    const { service, policy } = pin;
    const bare = await peerFor(call, service);
    const key = JSON.stringify([service.name, call.caller.principal.id, bare.channel.account]);
    const holder = { key, sessions: sessionsFor(call, service), peer: bare };
    const session = await keptSession(holder, forgotten).catch(beforeSending);
    const peer = { ...bare, ...session };
    let wasSent = false;
    try {
      await confirm(call, peer, pin, policy.writes && session.upstreamId !== undefined);
      wasSent = true;
      return await callTool(call, peer, pin, redact);
    } catch (error) {
      if (!sessionFault(peer, error)) throw error;
      if (!forgotten && !(policy.writes && wasSent)) return callInKeptSession(call, pin, session);
      throw new Failure('unavailable', `${peer.who} ended the session, and did not take the call`, {
        hint: RETRY,
        notDone: true,
      });
    }
  }

  return {
    async answer(call, service) {
      const { endpoint, caller, message, pin } = call;
      if (pin && !endpoint.upstream) return callInKeptSession(call, pin).catch(tellModel);
      const session = await sessionFor(call, message, sessionsFor(call, service));
      // Someone who may call no tool must not open sessions, or spend the gateway's credential, at the server.
      if (!service.tools.some((tool) => mayCall(caller.principal, service, tool))) return ownReply(call);
      const peer = await peerFor(call, service, session);
      return (pin ? callInClientsSession(call, peer, pin) : answerOther(call, service, peer)).catch(
        (error: unknown) => {
          throw sessionFault(peer, error) ?? error;
        },
      );
    },
    async endSession(call, service, id) {
      const sessions = sessionsFor(call, service);
      const session = await findSession(sessions, id);
      await sessions.end(id).catch(storeFault);
      await disconnect(await peerFor(call, service, session));
    },
  };
}
