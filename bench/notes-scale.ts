// npm run bench:notes [-- --words --opensearch KIND…]: what importing and searching cost, by kind of text. Exits 1 if
// a target is missed. With --words there is no model, and with --opensearch a real cluster holds the notes.
import { execFile } from 'node:child_process';
import { appendFileSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs, promisify } from 'node:util';
import { build } from 'esbuild';
import { projectModel } from '../cli/import/model/project-model.ts';
import { LOCAL_AWS } from '../cli/local/credentials.ts';
import { startDynamoDb } from '../cli/local/dynamodb.ts';
import { BUNDLING, buildBundles } from '../cli/project/bundles.ts';
import { readLock } from '../cli/project/lock-file.ts';
import { packagePath } from '../cli/project/package-root.ts';
import { loadProject } from '../cli/project/project.ts';
import { print, printTable, warn } from '../cli/terminal/output.ts';
import { CONFIG_FILE } from '../lib/config/config.ts';
import { buildPlan } from '../lib/config/plan.ts';
import { importHistory } from '../lib/stores/notes/history.ts';
import { MAX_NOTES } from '../lib/stores/notes/limits.ts';
import { startOpenSearch } from '../test/support/opensearch.ts';
import type { Imported, VectorKind } from './notes-scale/import.ts';
import type { Measured } from './notes-scale/instance.ts';
import { type Runbooks, writeRunbooks } from './notes-scale/runbooks.ts';

type Figures = Record<string, number>;

const { values: flags, positionals: kinds } = parseArgs({
  options: { words: { type: 'boolean' }, opensearch: { type: 'boolean' } },
  allowPositionals: true,
});

// Both limits at once: as many notes, and nearly as much text, as an import accepts.
const AT_THE_LIMIT = {
  notes: MAX_NOTES,
  meanBytes: 4000,
  targets: { 'import MB': 1500, 'peak MB': flags.words ? 700 : 1024 },
};
const SETS: (Runbooks & { targets: Figures })[] = [
  { kind: 'english', notes: 200, meanBytes: 2800, targets: {} },
  {
    kind: 'english',
    notes: 2000,
    meanBytes: 2800,
    targets: flags.words
      ? { 'import s': 30, 'cold ms': 1000, 'cold MB': 300, 'warm ms': 15 }
      : { 'import clock s': 180, 'again s': 10, 'cold ms': 1500, 'peak MB': 450, 'warm ms': 50 },
  },
  { kind: 'english', ...AT_THE_LIMIT },
  { kind: 'chinese', ...AT_THE_LIMIT },
  { kind: 'logs', ...AT_THE_LIMIT },
  { kind: 'images', ...AT_THE_LIMIT },
];
const CLUSTER_SETS: typeof SETS = [5000, 50_000].map((notes) => ({
  kind: 'english',
  notes,
  meanBytes: 2800,
  targets: { 'import MB': 1500, 'peak MB': 400, 'clock p95 ms': 500 },
}));
const COLD_STARTS = 3;

const server = flags.opensearch ? await startOpenSearch() : undefined;
const scratch = mkdtempSync(join(tmpdir(), 'notes-scale-'));
const instance = join(scratch, 'instance.mjs');

function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length * share)] ?? Number.NaN;
}

function filesIn(dir: string): string[] {
  const paths = readdirSync(dir, { recursive: true, encoding: 'utf8' });
  return paths.filter((path) => path.endsWith('.md')).map((path) => join(dir, path));
}

/** Embedding a set at the limit would take a quarter of an hour or more. */
function vectorsFor({ notes }: Runbooks): VectorKind {
  if (flags.words) return 'none';
  return notes < MAX_NOTES ? 'real' : 'random';
}

async function runNode<Result>(dynamodbUrl: string, args: string[]): Promise<Result> {
  const env = {
    XDG_CACHE_HOME: process.env.XDG_CACHE_HOME,
    AWS_REGION: LOCAL_AWS.region,
    AWS_ACCESS_KEY_ID: LOCAL_AWS.credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: LOCAL_AWS.credentials.secretAccessKey,
    AWS_ENDPOINT_URL: dynamodbUrl,
    AWS_EC2_METADATA_DISABLED: 'true',
    NOTES_TABLE: 'notes',
    NOTES_OPEN: 'true',
    // An open instance calls neither.
    NOTES_PUBLIC_URL: 'http://127.0.0.1:9/notes/mcp',
    NOTES_ISSUER: 'http://127.0.0.1:9',
  };
  const { stdout } = await promisify(execFile)(process.execPath, args, { env, maxBuffer: 2 ** 26 });
  if (stdout.includes('by words alone')) throw new Error(`the model was not used: ${stdout.slice(0, 500)}`);
  return JSON.parse(stdout.trim().split('\n').at(-1) ?? '');
}

function projectOn(url: string): string {
  const engine = `opensearch(${JSON.stringify({ url, credential: 'none', index: 'notes' })})`;
  const config = `import { defineConfig, notes, opensearch } from 'notes-mcp';
    export default defineConfig({ services: { notes: notes({ meaning: true, engine: ${engine} }) } });`;
  writeFileSync(join(scratch, CONFIG_FILE), config);
  return scratch;
}

/** The CPU time that the cluster has used, if there is one. */
async function clusterMs(): Promise<number> {
  type Stats = { nodes: Record<string, { process: { cpu: { total_in_millis: number } } }> };
  const stats = await server?.api<Stats>('/_nodes/stats/process');
  return Object.values(stats?.nodes ?? {})[0]?.process.cpu.total_in_millis ?? 0;
}

async function measure(set: Runbooks): Promise<Figures> {
  const dir = join(scratch, `${set.kind}-${set.notes}`);
  const queries = writeRunbooks(dir, set);
  const dynamodb = await startDynamoDb(0);
  try {
    const importer = ['--import', import.meta.resolve('tsx'), packagePath('bench/notes-scale/import.ts')];
    const importAll = () => runNode<Imported>(dynamodb.url, [...importer, dir, vectorsFor(set), server?.url ?? '']);
    const beforeImport = await clusterMs();
    const imported = await importAll();
    const clusterImportMs = (await clusterMs()) - beforeImport;
    appendFileSync(filesIn(dir)[0] ?? '', '\nThen tell the owner.\n');
    const again = await importAll();
    const [stored] = await importHistory(dynamodb.tables.notes);

    const runs: Measured[] = [];
    const beforeSearches = await clusterMs();
    while (runs.length < COLD_STARTS) runs.push(await runNode(dynamodb.url, [instance, ...queries]));
    const [cold, warm] = [runs.map(({ coldMs }) => coldMs), runs.flatMap(({ warmMs }) => warmMs)];
    const clock = runs.flatMap(({ clockMs }) => clockMs);
    return {
      notes: Number(stored?.notes),
      'files MB': filesIn(dir).reduce((sum, path) => sum + statSync(path).size, 0) / 2 ** 20,
      'text MB': Number(stored?.bytes) / 2 ** 20,
      'import clock s': imported.seconds,
      'import s': imported.cpuSeconds,
      'again s': again.cpuSeconds,
      'import MB': Math.max(imported.peakMb, again.peakMb),
      'cold ms': percentile(cold, 0.5),
      'cold MB': Math.max(...runs.map(({ coldMb }) => coldMb)),
      'peak MB': Math.max(...runs.map(({ peakMb }) => peakMb)),
      'warm ms': percentile(warm, 0.5),
      'warm p95 ms': percentile(warm, 0.95),
      ...(server && {
        'clock ms': percentile(clock, 0.5),
        'clock p95 ms': percentile(clock, 0.95),
        'cluster import s': clusterImportMs / 1000,
        'cluster search ms': ((await clusterMs()) - beforeSearches) / clock.length,
      }),
    };
  } finally {
    await dynamodb.stop();
  }
}

try {
  const chosen = (server ? CLUSTER_SETS : SETS).filter(({ kind }) => kinds.length === 0 || kinds.includes(kind));
  if (chosen.length === 0) throw new Error('the kinds are english, chinese, logs and images');
  await build({ ...BUNDLING, entryPoints: [packagePath('bench/notes-scale/instance.ts')], outfile: instance });
  const project = await loadProject(server ? projectOn(server.url) : packagePath());
  const plan = buildPlan(project.config, { name: 'sandbox', isLocal: true });
  const model = flags.words ? undefined : await projectModel(project);
  await buildBundles(project, plan, readLock(packagePath()), scratch, model);

  const rows: string[][] = [];
  let heading: string[] = [];
  for (const { targets, ...set } of chosen) {
    warn(`Measuring ${set.notes} notes of ${set.kind}`);
    const figures = await measure(set);
    heading = ['kind', 'vectors', ...Object.keys(figures)];
    rows.push([
      set.kind,
      vectorsFor(set),
      ...Object.values(figures).map((value) => value.toFixed(value < 100 ? 1 : 0)),
    ]);
    for (const [figure, target] of Object.entries(targets)) {
      if (Number(figures[figure]) < target) continue;
      warn(`  missed the target: ${figure} under ${target}`);
      process.exitCode = 1;
    }
  }
  print(
    `Node ${process.versions.node}; times are CPU time, unless by the clock; cold is the median of ${COLD_STARTS} processes`,
  );
  printTable(heading, rows);
} finally {
  await server?.stop();
  rmSync(scratch, { recursive: true });
}
