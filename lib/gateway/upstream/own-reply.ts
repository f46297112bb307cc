import { FIRST_MODERN, isModern, isRevision, LAST_OLD, type Message, OLD_REVISIONS } from '../../core/rpc/message.ts';
import { ALL_SERVICES } from '../../core/service.ts';
import { SHARED_SERVER_NAME } from '../../core/shared-names.ts';
import type { Call, RemoteServers, Routed, SignedIn, Understood } from '../request/call.ts';
import type { Step } from '../request/steps.ts';
import { ACKNOWLEDGED, methodNotFound, NO_CACHING, type Reply, resultReply } from '../results/reply.ts';

// What the gateway answers with no upstream. The scrubber then fills in the tools and instructions from the lock.

type Asked = Routed & Understood;

const CAPABILITIES = { tools: { listChanged: false } };

function serverInfo({ endpoint: { name } }: Asked): object {
  return { name: name === ALL_SERVICES ? SHARED_SERVER_NAME : name, version: '1.0.0' };
}

/** The revision that `initialize` asks for, or else the latest that has that method. */
export function wantedRevision({ params }: Message): string {
  const asked = params?.protocolVersion;
  return isRevision(asked) && OLD_REVISIONS.includes(asked) ? asked : LAST_OLD;
}

export function initialized(call: Asked, protocolVersion = wantedRevision(call.message)): Reply {
  return resultReply(call.message, { protocolVersion, capabilities: CAPABILITIES, serverInfo: serverInfo(call) });
}

export function discovered(call: Asked, supportedVersions = [FIRST_MODERN]): Reply {
  return resultReply(call.message, {
    supportedVersions,
    capabilities: CAPABILITIES,
    ...NO_CACHING,
    _meta: { 'io.modelcontextprotocol/serverInfo': serverInfo(call) },
  });
}

/** Nothing changes while a Lambda runs, so a subscription is to nothing, and ends at once. */
function listened(message: Message): Reply {
  const _meta = { 'io.modelcontextprotocol/subscriptionId': message.id };
  const acknowledgement = { jsonrpc: '2.0', method: ACKNOWLEDGED, params: { notifications: {}, _meta } };
  return { ...resultReply(message, { _meta }), acknowledgement };
}

/** `tools` are those that a remote server has listed, if one was asked. */
export function ownReply(call: Asked, tools: unknown[] = []): Reply {
  const { message } = call;
  const { id, method } = message;
  if (id === undefined) return { status: 202 };
  if (method === 'tools/list') return resultReply(message, { tools, ...(isModern(message) && NO_CACHING) });
  if (method === 'server/discover') return discovered(call);
  if (isModern(message)) return method === 'subscriptions/listen' ? listened(message) : methodNotFound(message);
  if (method === 'initialize') return initialized(call);
  return method === 'subscriptions/listen' ? methodNotFound(message) : resultReply(message, {});
}

/** Answers a client's DELETE of its session with a remote server. */
export function endSession(remote: RemoteServers | undefined): Step<Call & Routed & SignedIn> {
  return {
    async answer(call) {
      const { upstream } = call.endpoint;
      const id = call.headers['mcp-session-id'];
      if (!remote || !id || call.method !== 'DELETE' || upstream?.kind !== 'remote') return undefined;
      await remote.endSession(call, upstream, id);
      return { status: 204 };
    },
  };
}
