import type { Config } from '../../lib/config/config.ts';
import { type Stage, urlOn } from '../../lib/config/plan.ts';
import { personalClient, requestSecrets } from '../../lib/core/api.ts';
import { clip } from '../../lib/core/clip.ts';
import { Failure } from '../../lib/core/failure.ts';
import type { Definition } from '../../lib/core/lock.ts';
import { LAST_OLD } from '../../lib/core/rpc/message.ts';
import { TIMEOUTS } from '../../lib/core/timeouts.ts';
import { connect, disconnect, listTools, notify } from '../../lib/gateway/upstream/remote/client.ts';
import { NoResult } from '../../lib/gateway/upstream/remote/exchange.ts';
import type { Peer } from '../../lib/gateway/upstream/remote/peer.ts';
import { Moved } from '../../lib/platform/http/faults.ts';
import { SendError } from '../../lib/platform/http/send.ts';
import type { RemoteService } from '../../lib/services/remote/declaration.ts';
import type { Given } from './lock-file.ts';
import { operatorChannel, tokenVariable } from './operator-channel.ts';
import type { Browse } from './operator-sign-in.ts';

async function fetchTools(name: string, { api }: RemoteService, stage: Stage, browse?: Browse): Promise<Definition[]> {
  const url = urlOn(stage, name, api);
  const peer: Peer = {
    who: `the ${name} server`,
    url,
    channel: await operatorChannel(name, { ...api, url }, browse),
    deadline: performance.now() + TIMEOUTS.remoteServer,
  };
  try {
    Object.assign(peer, await connect(peer, LAST_OLD));
    await notify(peer, 'notifications/initialized');
    return await listTools(peer, () => true);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const words = error instanceof NoResult && error.error ? `: ${clip(String(error.error.message), 200)}` : '';
    const variables = [
      ...requestSecrets(api),
      ...(api.credential === 'caller' || personalClient(api) ? [tokenVariable(name)] : []),
    ];
    const check =
      error.cause instanceof Moved
        ? `It leads to ${error.cause.message}: if that is the server, make it the "url".`
        : `Check ${url} and ${variables.join(', ') || 'its "credential"'}.`;
    const remedy = error.cause instanceof SendError ? error.cause.tls?.remedy : undefined;
    const hint = `${remedy ?? check} With --service NAME, "lock" asks no other server.`;
    throw new Failure(error.code, error.message + words, { hint });
  } finally {
    await disconnect(peer);
  }
}

/** What the remote servers list now: all of them, or the one named. */
export async function askServers({ services }: Config, stage: Stage, only?: string, browse?: Browse): Promise<Given> {
  const asked = Object.entries(services).flatMap(([name, options]) =>
    options.kind === 'remote' && (only ?? name) === name
      ? [fetchTools(name, options, stage, browse).then((tools) => [name, tools])]
      : [],
  );
  return Object.fromEntries(await Promise.all(asked));
}
