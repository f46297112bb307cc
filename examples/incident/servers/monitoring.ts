import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { type Running, startServer } from './program.ts';

const beside = (file: string): string => fileURLToPath(new URL(file, import.meta.url));
const isReadyAt = (port: number) => async () => (await fetch(`http://127.0.0.1:${port}/-/ready`)).ok;

export function startAlertmanager(program: string, folder: string, port: number): Promise<Running> {
  const flags = [
    `--config.file=${beside('alertmanager.yml')}`,
    `--storage.path=${folder}`,
    `--web.listen-address=127.0.0.1:${port}`,
    // Its cluster would listen on every interface.
    '--cluster.listen-address=',
  ];
  return startServer([program, ...flags], isReadyAt(port));
}

export function startPrometheus(
  program: string,
  folder: string,
  port: number,
  config = beside('prometheus.yml'),
): Promise<Running> {
  const flags = [
    `--config.file=${config}`,
    `--storage.tsdb.path=${folder}`,
    `--web.listen-address=127.0.0.1:${port}`,
    // It may find Alertmanager only after its first try, and would then wait a minute.
    '--rules.alert.resend-delay=1s',
  ];
  return startServer([program, ...flags], isReadyAt(port));
}

/** Stands in for node_exporter, kube-state-metrics and the shop's own metrics. `crashing` gives the pods that crash now. */
export async function startExporter(port: number, crashing: () => Promise<string[]>): Promise<Running> {
  const server = createServer(async (_, response) => {
    const pods = await crashing().catch(() => []);
    const lines = [
      '# HELP node_timex_offset_seconds How far the clock is from its reference.',
      'node_timex_offset_seconds{instance="db-1"} 2.4',
      '# HELP checkout_error_ratio The share of payments that fail.',
      `checkout_error_ratio{instance="shop-1"} ${pods.length > 0 ? 0.08 : 0.001}`,
      ...pods.map(
        (pod) =>
          `kube_pod_container_status_waiting_reason{namespace="shop",pod="${pod}",container="checkout",reason="CrashLoopBackOff"} 1`,
      ),
    ];
    response.writeHead(200, { 'content-type': 'text/plain; version=0.0.4' }).end(`${lines.join('\n')}\n`);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return { stop: async () => server.close().closeAllConnections() };
}
