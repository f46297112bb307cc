import type { Call, RemoteServers, Routed, SignedIn } from '../request/call.ts';
import type { Step } from '../request/steps.ts';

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
