import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import type { Cluster } from './cluster.ts';
import type { Running } from './program.ts';

const NODE = 'node-1';

export interface Container {
  name: string;
  image: string;
  env?: { name: string; value?: string }[];
}

interface Pod {
  metadata: { name: string; namespace: string; deletionTimestamp?: string };
  spec: { nodeName?: string; nodeSelector?: object; containers: Container[] };
  status: { startTime?: string };
}

/** What a container would do if it ran. */
export interface Conduct {
  /** With one, it crash-loops. */
  exitCode?: number;
  /** Its log, a line each second up to now. */
  lines?: string[];
}

const inSeconds = (seconds: number): string => new Date(Date.now() + seconds * 1000).toISOString();

function containerStatus({ name, image }: Container, { exitCode }: Conduct): object {
  const common = { name, image, imageID: image, ready: !exitCode, restartCount: exitCode ? 5 : 0 };
  if (!exitCode) return { ...common, state: { running: { startedAt: inSeconds(0) } } };
  const reason = exitCode === 137 ? 'OOMKilled' : 'Error';
  return {
    ...common,
    state: { waiting: { reason: 'CrashLoopBackOff', message: `back-off 2m40s restarting failed container=${name}` } },
    lastState: { terminated: { exitCode, reason, startedAt: inSeconds(-2), finishedAt: inSeconds(0) } },
  };
}

/** The part of a log that the API server's query asks for, as a kubelet gives it. */
function logText(lines: string[], query: URLSearchParams): string {
  const newest = Math.min(Number(query.get('tailLines') ?? Infinity), Number(query.get('sinceSeconds') ?? Infinity));
  const stamp = (at: number) => (query.get('timestamps') ? `${inSeconds(at + 1 - lines.length)} ` : '');
  const stamped = lines.map((line, at) => `${stamp(at)}${line}\n`);
  return stamped
    .slice(Math.max(0, lines.length - newest))
    .join('')
    .slice(0, Number(query.get('limitBytes') ?? Infinity));
}

/**
 * Stands in for a scheduler and one node's kubelet. No container runs: each pod gets the status and the log that
 * `conduct` gives its containers. A pod with a `nodeSelector` is left pending.
 */
export async function startKubelet(cluster: Cluster, conduct: (container: Container) => Conduct): Promise<Running> {
  const { api } = cluster;
  const started = new Map<string, Pod>();
  const server = createServer({ cert: cluster.ca, key: cluster.key }, (request, response) => {
    const { pathname, searchParams } = new URL(String(request.url), cluster.url);
    const [, , namespace, pod, name] = pathname.split('/');
    const container = started.get(`${namespace}/${pod}`)?.spec.containers.find((one) => one.name === name);
    const { exitCode, lines = [] } = container ? conduct(container) : {};
    if (container && (exitCode || !searchParams.get('previous'))) return response.end(logText(lines, searchParams));
    return response.writeHead(400).end(`previous terminated container "${name}" in pod "${pod}" not found`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  await api('/api/v1/nodes', {
    metadata: { name: NODE },
    status: {
      addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
      daemonEndpoints: { kubeletEndpoint: { Port: (server.address() as AddressInfo).port } },
      conditions: [{ type: 'Ready', status: 'True', reason: 'KubeletReady' }],
    },
  });
  // No node controller runs, which would take this mark off a node that is ready.
  await api(`/api/v1/nodes/${NODE}`, { spec: { taints: null } }, 'PATCH');

  async function tend(pod: Pod): Promise<unknown> {
    const { name, namespace, deletionTimestamp } = pod.metadata;
    const path = `/api/v1/namespaces/${namespace}/pods/${name}`;
    if (deletionTimestamp) return api(`${path}?gracePeriodSeconds=0`, undefined, 'DELETE');
    if (pod.status.startTime || pod.spec.nodeSelector) return undefined;
    if (!pod.spec.nodeName) return api(`${path}/binding`, { metadata: { name }, target: { name: NODE } });
    started.set(`${namespace}/${name}`, pod);
    const isReady = pod.spec.containers.every((container) => !conduct(container).exitCode);
    const status = {
      phase: 'Running',
      startTime: inSeconds(0),
      conditions: [{ type: 'Ready', status: isReady ? 'True' : 'False', lastTransitionTime: inSeconds(0) }],
      containerStatuses: pod.spec.containers.map((container) => containerStatus(container, conduct(container))),
    };
    return api(`${path}/status`, { status }, 'PATCH');
  }

  let tending: Promise<unknown> = Promise.resolve();
  const changes = await cluster.open('/api/v1/pods?watch=true&resourceVersion=0&timeoutSeconds=604800');
  createInterface(changes)
    .on('error', () => undefined)
    .on('line', (line) => {
      const { type, object } = JSON.parse(line);
      // A pod may be gone by the time that it is tended.
      if (type !== 'DELETED') tending = tending.then(() => tend(object)).catch(() => undefined);
    });
  return {
    async stop() {
      changes.destroy();
      server.close().closeAllConnections();
    },
  };
}
