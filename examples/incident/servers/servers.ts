import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startGitea } from './gitea.ts';
import { findProgram, type Running, requireFreePort, startServer } from './program.ts';
import { fillGitea, registerGateway } from './tickets.ts';

/** Not their usual ports, where a Prometheus of your own may be running. */
const PORTS = { prometheus: 8190, alertmanager: 8191, gitea: 8192 };
export const origin = (server: keyof typeof PORTS): string => `http://127.0.0.1:${PORTS[server]}`;

const beside = (file: string): string => fileURLToPath(new URL(file, import.meta.url));

function startAlertmanager(program: string, folder: string): Promise<Running> {
  const flags = [
    `--config.file=${beside('alertmanager.yml')}`,
    `--storage.path=${folder}`,
    `--web.listen-address=127.0.0.1:${PORTS.alertmanager}`,
    // Its cluster would listen on every interface.
    '--cluster.listen-address=',
  ];
  return startServer([program, ...flags], async () => (await fetch(`${origin('alertmanager')}/-/ready`)).ok);
}

/** It is ready when both of its alerts have reached Alertmanager. */
function startPrometheus(program: string, folder: string): Promise<Running> {
  const flags = [
    `--config.file=${beside('prometheus.yml')}`,
    `--storage.tsdb.path=${folder}`,
    `--web.listen-address=127.0.0.1:${PORTS.prometheus}`,
    // It may find Alertmanager only after its first try, and would then wait a minute.
    '--rules.alert.resend-delay=1s',
  ];
  return startServer([program, ...flags], async () => {
    const alerts = await (await fetch(`${origin('alertmanager')}/api/v2/alerts`)).json();
    return Array.isArray(alerts) && alerts.length === 2;
  });
}

/** Starts the three servers afresh. Stopping them deletes all that they stored. `env` is for the stack at `gateway`. */
export async function startServers(gateway: string): Promise<Running & { env: Record<string, string> }> {
  const prometheus = findProgram('prometheus');
  const alertmanager = findProgram('alertmanager', 'prometheus-alertmanager');
  const giteaProgram = findProgram('gitea');
  for (const port of Object.values(PORTS)) await requireFreePort(port);

  const running: Running[] = [];
  const folders: string[] = [];
  function newFolder(): string {
    const folder = mkdtempSync(join(tmpdir(), 'incident-'));
    folders.push(folder);
    return folder;
  }
  async function stop(): Promise<void> {
    await Promise.all(running.map((server) => server.stop()));
    for (const folder of folders) rmSync(folder, { recursive: true, force: true });
  }

  try {
    running.push(await startAlertmanager(alertmanager, newFolder()));
    running.push(await startPrometheus(prometheus, newFolder()));
    const gitea = await startGitea(giteaProgram, newFolder(), PORTS.gitea);
    running.push(gitea);
    await fillGitea(gitea);
    return { env: await registerGateway(gitea, gateway), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
