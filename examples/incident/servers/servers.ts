import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Cluster, type ClusterPrograms, startCluster } from './cluster.ts';
import { startGitea } from './gitea.ts';
import { startKubelet } from './kubelet.ts';
import { startAlertmanager, startExporter, startPrometheus } from './monitoring.ts';
import { startOpenSearch } from './opensearch.ts';
import { findProgram, type Running, requireFreePort, waitUntil } from './program.ts';
import { conduct, crashingPods, deployShop, fillLogs } from './shop.ts';
import { fillGitea, registerGateway } from './tickets.ts';

/** Not their usual ports, where a Prometheus of your own may be running. */
const PORTS = { prometheus: 8190, alertmanager: 8191, gitea: 8192, kubernetes: 8193, opensearch: 8194, exporter: 8195 };
export type Server = keyof typeof PORTS;
export const origin = (server: Server): string => `http://127.0.0.1:${PORTS[server]}`;

export interface Servers extends Running {
  /** For the stack. */
  env: Record<string, string>;
  kubeconfig: string | undefined;
  /** Those that are not installed. */
  leftOut: Server[];
}

function required(...names: string[]): string {
  const found = findProgram(...names);
  if (found) return found;
  throw new Error(`${names[0]} is not on the PATH. examples/incident/README.md says how to install it.`);
}

function findCluster(): ClusterPrograms | undefined {
  const found = ['etcd', 'kube-apiserver', 'kube-controller-manager'].map((name) => [name, findProgram(name)]);
  return found.every(([, path]) => path) ? Object.fromEntries(found) : undefined;
}

async function alertsFiring(): Promise<number> {
  return ((await (await fetch(`${origin('alertmanager')}/api/v2/alerts`)).json()) as unknown[]).length;
}

/** Starts afresh the servers that are installed, for the stack at `gateway`. Stopping them deletes all that they stored. */
export async function startServers(gateway: string): Promise<Servers> {
  const [prometheus, alertmanager] = [required('prometheus'), required('alertmanager', 'prometheus-alertmanager')];
  const optional = { kubernetes: findCluster(), opensearch: findProgram('opensearch'), gitea: findProgram('gitea') };
  for (const port of Object.values(PORTS)) await requireFreePort(port);

  const running: Running[] = [];
  const folders: string[] = [];
  async function started<Own extends Running>(start: (folder: string) => Promise<Own>): Promise<Own> {
    const folder = mkdtempSync(join(tmpdir(), 'incident-'));
    folders.push(folder);
    const server = await start(folder);
    running.push(server);
    return server;
  }
  async function stop(): Promise<void> {
    await Promise.all(running.map((server) => server.stop()));
    for (const folder of folders) rmSync(folder, { recursive: true, force: true });
  }

  let cluster: Cluster | undefined;
  async function startAll(): Promise<Servers['env']> {
    const { kubernetes: programs, opensearch: searchProgram, gitea: giteaProgram } = optional;
    const env: Servers['env'] = {};
    await started((folder) => startAlertmanager(alertmanager, folder, PORTS.alertmanager));
    await started(() => startExporter(PORTS.exporter, async () => (cluster ? crashingPods(cluster) : [])));
    await started((folder) => startPrometheus(prometheus, folder, PORTS.prometheus));
    const logs = searchProgram && (await started((folder) => startOpenSearch(searchProgram, folder, PORTS.opensearch)));
    if (programs) {
      const own = await started((folder) => startCluster(programs, folder, PORTS.kubernetes));
      await started(() => startKubelet(own, conduct));
      await deployShop(own);
      cluster = own;
      Object.assign(env, { CLUSTER_TOKEN: `Bearer ${own.tokens['notes-mcp']}`, CLUSTER_CA: own.ca });
    }
    const deployedAt = cluster && Date.now();
    if (giteaProgram) {
      const gitea = await started((folder) => startGitea(giteaProgram, folder, PORTS.gitea));
      await fillGitea(gitea);
      Object.assign(env, await registerGateway(gitea, gateway));
    }
    // The clock's, and with a cluster the checkout's and those of its two pods.
    await waitUntil('the alerts', async () => (await alertsFiring()) === (cluster ? 4 : 1));
    if (logs) await fillLogs(logs, deployedAt);
    return env;
  }

  const env = await startAll().catch((error: unknown) => stop().then(() => Promise.reject(error)));
  const leftOut = (['kubernetes', 'opensearch', 'gitea'] as const).filter((server) => !optional[server]);
  return { env, kubeconfig: cluster?.kubeconfig, leftOut, stop };
}
