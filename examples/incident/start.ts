// Starts the incident's servers, and then this project's stack. Its flags go to `notes-mcp start`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { origin, type Server, type Servers, startServers } from './servers/servers.ts';
import { GITEA_PASSWORD } from './servers/tickets.ts';

const WITHOUT: Partial<Record<Server, string>> = {
  kubernetes: 'Kubernetes. There is no bad deploy, and the cluster_ tools fail.',
  opensearch: 'OpenSearch. logs_search fails.',
  gitea: 'Gitea. The tickets_ tools fail.',
};

const PROJECT = fileURLToPath(new URL('.', import.meta.url));
const NOTES_MCP = fileURLToPath(new URL('../../bin/notes-mcp.js', import.meta.url));

function advice(url: string, { kubeconfig, leftOut }: Servers): string {
  const has = (server: Server): boolean => !leftOut.includes(server);
  const lines = [
    '\nThe incident is ready, and alerts are firing.',
    `  Prometheus    ${origin('prometheus')}/alerts`,
    `  Alertmanager  ${origin('alertmanager')}`,
    kubeconfig && `  Kubernetes    kubectl --kubeconfig ${kubeconfig} -n shop get pods`,
    has('gitea') && `  Gitea         ${origin('gitea')}/acme/ops/issues (oncall-dev, password ${GITEA_PASSWORD})`,
    ...leftOut.map((server) => `  Left out, since it is not on the PATH: ${WITHOUT[server]}`),
    leftOut.length > 0 && '  examples/incident/README.md says how to install the rest.',
    '\nGive your assistant the one URL, and sign in as oncall-dev:',
    `  claude mcp add --transport http incident ${url}`,
    'For cursor, vscode, codex or gemini, run "npx notes-mcp connect NAME --all" in examples/incident.\n',
    `Then say: "I was paged about ${has('kubernetes') ? 'the checkout' : 'db-1'}. Find the runbook, and follow it."`,
    'Ctrl-C stops it.',
  ];
  return lines.filter(Boolean).join('\n');
}

async function run(): Promise<void> {
  const interrupted = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => interrupted.abort());
  // npm runs this through a shell, which does not pass a SIGTERM on.
  const parent = process.ppid;
  setInterval(() => process.ppid === parent || interrupted.abort(), 200).unref();

  console.log("Starting the incident's servers on 127.0.0.1.");
  const { port } = parseArgs({ strict: false, options: { port: { type: 'string', default: '8090' } } }).values;
  const servers = await startServers(`http://127.0.0.1:${port}`);
  try {
    if (interrupted.signal.aborted) return;
    const stack = spawn(process.execPath, [NOTES_MCP, 'start', '--json', ...process.argv.slice(2)], {
      cwd: PROJECT,
      env: { ...process.env, ...servers.env },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    interrupted.signal.onabort = () => stack.kill();
    createInterface(stack.stdout).on('line', (line) => {
      const url = line.startsWith('{"ready":') && new URL('/mcp', JSON.parse(line).url).href;
      console.log(url ? advice(url, servers) : line);
    });
    process.exitCode = (await once(stack, 'close'))[0] ?? 0;
  } finally {
    await servers.stop();
  }
}

await run().catch((error: Error) => {
  console.error(`incident: ${error.message}`);
  process.exitCode = 1;
});
