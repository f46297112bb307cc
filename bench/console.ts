// npm run bench:console [-- RECORDS]: what the console costs on a long audit trail. Exits 1 if a target is missed.
import { readFileSync } from 'node:fs';
import { startDynamoDb } from '../cli/local/dynamodb.ts';
import { announceStack } from '../cli/local/state.ts';
import { print, printTable, warn } from '../cli/terminal/output.ts';
import { storeRecord } from '../lib/stores/audit.ts';
import { startConsoleCommand } from '../test/support/processes.ts';
import { startTableProxy } from '../test/support/table-proxy.ts';
import { startWithCommand } from '../test/support/with-command.ts';
import { recordAt } from './console/records.ts';

const RECORDS = Number(process.argv[2] ?? 100_000);
const WRITERS = 16;
const MAX_MB = 300;
/** A page shows 50 records, which are merged from 16 shards. */
const MAX_READ_FOR_A_PAGE = 200;

const stack = await startWithCommand();
const dynamodb = await startDynamoDb(0);
let written = 0;
async function write(): Promise<void> {
  while (written < RECORDS) await storeRecord(dynamodb.tables.audit, recordAt(written++, RECORDS), 90);
}
warn(`Storing ${RECORDS} records…`);
await Promise.all(Array.from({ length: WRITERS }, write));

const proxy = await startTableProxy(dynamodb.url);
const environment = { ...stack.environment, AWS_ENDPOINT_URL_DYNAMODB: proxy.url };
announceStack(stack.data, environment, stack.inventory);
const { link, pid, stop } = await startConsoleCommand(['--data', stack.data]);

/** Of the console's own process, as Linux counts them. */
function costs(): { peakMb: number; cpuSeconds: number } {
  const peakKb = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13).map(Number);
  return { peakMb: Number(peakKb) / 1024, cpuSeconds: (user + system) / 100 };
}

const rows: string[][] = [];
async function measure(name: string, path: string): Promise<{ lines: string[]; read: number }> {
  proxy.calls.length = 0;
  const [startedAt, before] = [performance.now(), costs()];
  const lines = (await (await fetch(`${link}api/${path}`)).text()).trim().split('\n');
  const seconds = (performance.now() - startedAt) / 1000;
  const read = proxy.calls.reduce((sum, { scanned = 0 }) => sum + scanned, 0);
  const { peakMb, cpuSeconds } = costs();
  const figures = [seconds.toFixed(2), (cpuSeconds - before.cpuSeconds).toFixed(2), peakMb.toFixed(0)];
  rows.push([name, String(read), ...figures]);
  return { lines, read };
}
const lastValue = ({ lines }: { lines: string[] }) => JSON.parse(lines.at(-1) ?? '').value;

try {
  const pages = [
    await measure('audit, first page', 'audit'),
    await measure('audit, a page in the middle', `audit?from=${recordAt(RECORDS / 2, RECORDS).time}`),
    await measure("audit, one principal's page", 'audit?principal=person:7'),
  ];
  await measure('audit, a filter that matches nothing', 'audit?note=none');
  const overview = await measure('overview', 'overview?since=90d');
  await measure('gaps', 'gaps?since=90d');
  const csv = await measure('CSV of everything', 'audit.csv');
  await measure('overview, once more', 'overview?since=90d');
  printTable(['REQUEST', 'RECORDS READ', 'SECONDS', 'CPU SECONDS', 'PEAK MB SO FAR'], rows);
  print(`The overview reported progress ${overview.lines.length - 1} times.`);

  const targets = {
    'a page reads little more than it shows': pages.every(
      (page) => lastValue(page).records.length === 50 && page.read <= MAX_READ_FOR_A_PAGE,
    ),
    'the overview reports progress': overview.lines.length > 2,
    'the overview and the CSV hold every record':
      lastValue(overview).calls === RECORDS && csv.lines.length === RECORDS + 1,
    [`memory stays under ${MAX_MB} MB`]: costs().peakMb < MAX_MB,
  };
  for (const [target, isMet] of Object.entries(targets)) print(`${isMet ? 'met' : 'MISSED'}: ${target}`);
  if (!Object.values(targets).every(Boolean)) process.exitCode = 1;
} finally {
  await Promise.all([stop(), proxy.stop(), dynamodb.stop(), stack.stop()]);
}
