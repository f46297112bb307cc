import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Serverless } from '../../project/framework.ts';

/** Well within an assistant's patience. After that, the version that is running answers. */
const MAX_HOLD_MS = 10_000;
/** No Lambda may run longer. */
const MAX_DRAIN_MS = 30_000;

/** What is used of serverless-offline, and of its hapi server. */
interface Offline {
  internals?(): { getApiGatewayServer(): { ext(point: 'onRequest', step: RequestStep): void } };
}
type RequestStep = (request: { path: string; raw: { res: ServerResponse } }, h: { continue: symbol }) => unknown;

export interface Traffic {
  /** Keeps new MCP requests waiting during `work`, so that a call which follows a save gets what was saved. */
  holding(work: () => Promise<void>): Promise<void>;
  /** Ends every instance of the Lambdas, once the requests that they have begun are answered. */
  replaceLambdas(): Promise<void>;
}

function within(ms: number, work: Promise<unknown>): Promise<unknown> {
  return Promise.race([work, sleep(ms, undefined, { ref: false })]);
}

export function steerTraffic({ pluginManager }: Serverless): Traffic {
  const begun = new Set<Promise<unknown>>();
  let held: Promise<unknown> | undefined;

  const offline = (pluginManager.plugins as Offline[]).find((plugin) => plugin.internals);
  offline
    ?.internals?.()
    .getApiGatewayServer()
    .ext('onRequest', async ({ path, raw }, h) => {
      const answered = new Promise((resolve) => raw.res.once('close', resolve));
      // Other paths are never held, since a call that has begun may need them: they serve the keys, for one.
      if (held && path.endsWith('/mcp')) await within(MAX_HOLD_MS, held);
      begun.add(answered);
      answered.then(() => begun.delete(answered));
      return h.continue;
    });

  async function drained(): Promise<void> {
    while (begun.size > 0) await Promise.all(begun);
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
