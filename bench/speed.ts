// Measures the built bundles beside a baseline. docs/measurements.md has the method.
import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { BUNDLING, buildBundles } from '../cli/project/bundles.ts';
import { buildLock } from '../cli/project/lock-file.ts';
import { askServers } from '../cli/project/lock-remote.ts';
import { packagePath } from '../cli/project/package-root.ts';
import { loadProject } from '../cli/project/project.ts';
import { print, printJson, printTable, warn } from '../cli/terminal/output.ts';
import { buildPlan, LOCAL_STAGE } from '../lib/config/plan.ts';
import { httpEvent, toolCall } from '../test/support/events.ts';
import { startInProcess } from '../test/support/in-process.ts';
import { startRemoteServer } from '../test/support/remote-server.ts';
import { tenServices } from './speed/ten-services.ts';

const RUNS = { cold: 21, warm: 7 };
const { values } = parseArgs({
  options: {
    json: { type: 'boolean' },
    cold: { type: 'boolean' },
    quick: { type: 'boolean' },
    node: { type: 'string' },
  },
});

const fromCi = packagePath('.ci/tools/bin/node');
const execPath = values.node ?? (!process.version.startsWith('v24.') && existsSync(fromCi) ? fromCi : process.execPath);
const node = execFileSync(execPath, ['--version'], { encoding: 'utf8' }).trim();
if (!node.startsWith('v24.')) warn(`warning: this is Node ${node}, and Lambda runs 24. Name one with --node PATH.`);

// The table, the issuer, and the warm MCP Lambda that a measured gateway calls, are servers in this process.
const stack = await startInProcess({ settings: { NOTES_RATE_LIMIT: '1000000' } });
const theirs = await startRemoteServer();
const dist = (path) => join(stack.data, 'dist', path);

async function buildProject(folder, outdir) {
  const project = await loadProject(folder);
  const lock = buildLock(project.config, await askServers(project.config, LOCAL_STAGE));
  await buildBundles(project, buildPlan(project.config, LOCAL_STAGE), lock, outdir);
}

await build({ ...BUNDLING, entryPoints: [packagePath('bench/speed/baseline.ts')], outdir: dist('') });
await buildProject(packagePath(), dist('notes'));
writeFileSync(join(stack.data, 'notes-mcp.config.ts'), tenServices(theirs.url));
await buildProject(stack.data, dist('ten'));

const token = await stack.token('oncall-dev');
function event(path, headers, body = toolCall('search_notes_tool', { query: 'deploy' })) {
  const accept = 'application/json, text/event-stream';
  return httpEvent({ path, headers: { 'content-type': 'application/json', accept, ...headers }, body });
}
const signedIn = { host: new URL(stack.url).host, authorization: `Bearer ${token}` };
const [toGateway, toMcp] = [event('/notes/mcp', signedIn), event('/mcp', { 'x-notes-token': token })];

/** Each is a bundle, and the event that it is sent. */
const CASES = {
  baseline: ['baseline', event('/mcp')],
  gateway: ['notes/gateway', toGateway],
  mcp: ['notes/mcp', toMcp],
  gatewayOfTen: ['ten/gateway', toGateway],
  mcpOfTen: ['ten/mcp', toMcp],
  remote: ['ten/gateway', event('/theirs/mcp', signedIn, toolCall('echo', { text: 'Fridays are frozen' }))],
  shared: ['ten/gateway', event('/mcp', signedIn)],
  sharedRemote: ['ten/gateway', event('/mcp', signedIn, toolCall('theirs_echo', { text: 'Fridays are frozen' }))],
};
const NAMES = values.quick ? ['baseline', 'gateway', 'mcp'] : Object.keys(CASES);
const WARM_NAMES = NAMES.filter((name) => name !== 'mcpOfTen');

async function measure(name, calls) {
  const [bundle, sent] = CASES[name];
  const job = { bundle: pathToFileURL(dist(`${bundle}.mjs`)), event: sent, warmUp: 1000, calls };
  const options = {
    execPath,
    execArgv: ['--expose-gc'],
    env: stack.environment,
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  };
  const child = fork(packagePath('bench/speed/instance.mjs'), [JSON.stringify(job)], options);
  const [[figures]] = await Promise.all([
    once(child, 'message'),
    once(child, 'close').then(([code]) => code === 0 || Promise.reject(new Error(`${name} failed`))),
  ]);
  stack.logs.length = 0;
  stack.forwarded.length = 0;
  theirs.requests.length = 0;
  return figures;
}

/** The cases take turns, so that a busy spell slows each alike. */
async function medians(names, runs, calls) {
  const samples = Object.fromEntries(names.map((name) => [name, []]));
  for (let run = 0; run < runs; run++) {
    for (const name of Object.keys(samples)) samples[name].push(await measure(name, calls));
  }
  const median = (name, figure) => samples[name].map((sample) => sample[figure]).sort((a, b) => a - b)[runs >> 1];
  return (figure) => Object.fromEntries(Object.keys(samples).map((name) => [name, round(median(name, figure))]));
}

const round = (value) => Number(value.toPrecision(3));

// The servers stand for AWS's, which are not cold.
for (let call = 0; call < 300; call++) await stack.call('search_notes_tool', { query: 'deploy' });
warn(`Cold: ${RUNS.cold} fresh processes of each, on Node ${node}`);
const cold = await medians(NAMES, RUNS.cold, 0);
const figures = { importMs: cold('importMs'), coldMs: cold('coldMs') };
const { baseline, ...others } = figures.coldMs;
const ratios = {
  coldRatio: Object.fromEntries(Object.entries(others).map(([name, ms]) => [name, round(ms / baseline)])),
};

if (!values.cold) {
  warn(`Warm: ${RUNS.warm} fresh processes of each`);
  figures.warmCpuMs = (await medians(WARM_NAMES, RUNS.warm, 1000))('warmCpuMs');
  const warm = figures.warmCpuMs;
  ratios.warmCpuRatio = round((warm.gateway + warm.mcp) / warm.baseline);
  if (!values.quick) {
    const memory = await medians(['baseline', 'gateway', 'mcp', 'remote'], 1, 5000);
    Object.assign(figures, { heapGrowthMb: memory('heapGrowthMb'), peakMb: memory('peakMb') });
    ratios.sharedCpuRatio = {
      search: round(warm.shared / warm.gatewayOfTen),
      remote: round(warm.sharedRemote / warm.remote),
    };
  }
}
await Promise.all([stack.stop(), theirs.stop()]);

if (values.json) printJson({ node, runs: RUNS, ...ratios, ...figures });
else {
  const rows = Object.entries({ ...figures, coldRatio: ratios.coldRatio });
  printTable(
    ['', ...NAMES],
    rows.map(([figure, byName]) => [figure, ...NAMES.map((name) => String(byName[name] ?? '-'))]),
  );
  print('The targets for coldRatio are 1.3 for the gateway and 2.0 for the MCP Lambda.');
  if (!values.cold)
    print(`Warm CPU of a search in both Lambdas, times the baseline: ${ratios.warmCpuRatio} (target 8)`);
  if (ratios.sharedCpuRatio) {
    const { search, remote } = ratios.sharedCpuRatio;
    print(
      `The gateway's CPU at /mcp, times that at a service's own route: ${search} and, for a remote tool, ${remote} (target 1.1)`,
    );
  }
}
