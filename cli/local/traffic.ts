import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Serverless } from '../project/framework.ts';

/** Well within an assistant's patience. After that, the version that is running answers. */
const MAX_HOLD_MS = 10_000;
/** No Lambda may run longer. */
const MAX_DRAIN_MS = 30_000;

/**
 * How many requests of each kind run at once. serverless-offline would start an instance for every one that waits. Each
 * kind has a queue of its own, because a call may need the sign-in Lambda, and either may need the published keys.
 */
export const AT_ONCE = { call: 6, signIn: 3, document: 2 };

/** What is used of serverless-offline, and of its hapi server. */
interface Offline {
  internals?(): { getApiGatewayServer(): { table(): { settings: { handler: RouteHandler } }[] } };
}
type RouteHandler = (request: { path: string; active(): boolean }, h: { close: symbol }) => unknown;

export interface Traffic {
  /** Keeps new MCP requests waiting during `work`, so that a call which follows a save gets what was saved. */
  holding(work: () => Promise<void>): Promise<void>;
  /** Ends every instance of the Lambdas, once the requests that they have begun are answered. */
  replaceLambdas(): Promise<void>;
}

function kindOf(path: string): keyof typeof AT_ONCE {
  if (path.startsWith('/oauth/')) return 'signIn';
  return path.endsWith('/mcp') && !path.startsWith('/.well-known/') ? 'call' : 'document';
}

function within(ms: number, work: Promise<unknown>): Promise<unknown> {
  return Promise.race([work, sleep(ms, undefined, { ref: false })]);
}

/** Puts queues in front of the routes of serverless-offline, which must have started. */
export function steerTraffic({ pluginManager }: Serverless): Traffic {
  const queues = { call: pLimit(AT_ONCE.call), signIn: pLimit(AT_ONCE.signIn), document: pLimit(AT_ONCE.document) };
  const begun = new Set<Promise<unknown>>();
  let held: Promise<unknown> | undefined;

  function queued(handler: RouteHandler): RouteHandler {
    return (request, h) => {
      const kind = kindOf(request.path);
      return queues[kind](async () => {
        if (held && kind === 'call') await within(MAX_HOLD_MS, held);
        // A caller who has gone takes the call for failed, and may send it again.
        if (!request.active()) return h.close;
        const answering = Promise.resolve(handler(request, h));
        begun.add(answering);
        return answering.finally(() => begun.delete(answering));
      });
    };
  }

  const offline = (pluginManager.plugins as Offline[]).find((plugin) => plugin.internals);
  for (const { settings } of offline?.internals?.().getApiGatewayServer().table() ?? [])
    settings.handler = queued(settings.handler);

  async function drained(): Promise<void> {
    while (begun.size > 0) await Promise.allSettled(begun);
  }

  return {
    async holding(work) {
      const working = work();
      held = working.catch(() => undefined);
      await working.finally(() => {
        held = undefined;
      });
    },
    async replaceLambdas() {
      await within(MAX_DRAIN_MS, drained());
      await pluginManager.spawn('offline:functionsUpdated');
    },
  };
}
