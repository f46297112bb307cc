// npm run bench:reload [-- RELOADS]: how soon `start` serves a saved tool, and what it keeps. Exits 1 if memory grows.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { auth } from '@modelcontextprotocol/sdk/client/auth.js';
import { print, printTable } from '../cli/terminal/output.ts';
import { toolCall } from '../test/support/events.ts';
import { NOTES_MCP, post, run, startStack, tempFolder } from '../test/support/processes.ts';
import { chooseAccount, oauthProvider, signedInClient } from '../test/support/sign-in.ts';

const RELOADS = Number(process.argv[2] ?? 100);
/** As between two edits. */
const PAUSE_MS = 2000;
const BURST = 300;
const MAX_BURST_MB = 1000;
const MAX_GROWTH_MB = 50;

const project = tempFolder();
/** It changes a tool's code and the config's data, so every Lambda has a new bundle. */
const save = (version: number): void =>
  writeFileSync(
    join(project.path, 'notes-mcp.config.ts'),
    `import { hosted, notes, tool } from 'notes-mcp';
    const version = tool({ name: 'version', description: 'Says which it is.', run: () => ({ version: ${version} }) });
    export default { services: { notes: notes({ meaning: true, sources: { book: { path: 'book', owner: 'oncall' } } }), own: hosted({ allow: ['oncall', 'team${version}'], tools: [version] }) } };`,
  );
save(0);
mkdirSync(join(project.path, 'book'));
writeFileSync(join(project.path, 'book/clock.md'), '# Clock drift\n\nRestart the time service.\n');
await run([...NOTES_MCP, 'lock'], { cwd: project.path });
const stack = await startStack({ cwd: project.path, env: { NOTES_RATE_LIMIT: '100000' } });
// Signed in as an assistant is, so that a call needs the sign-in Lambda's keys too.
const own = stack.url.replace('/notes/', '/own/');
const assistant = oauthProvider();
await (await signedInClient(own, assistant, { browse: chooseAccount('oncall-dev') })).close();
const notesToken = await stack.token('oncall-dev');
const search = () => post(stack.url, toolCall('search_notes_tool', { query: 'wrong hour' }), notesToken);
const served = async (): Promise<number> =>
  (await post(own, toolCall('version', {}), assistant.kept.tokens.access_token)).value.version;

/** Of the stack's process, as Linux counts them. The CPU time includes that of the processes which it has waited for. */
function costs(): { mb: number; cpu: number } {
  const read = (file: string): string => readFileSync(`/proc/${stack.child.pid}/${file}`, 'utf8');
  const ticks = read('stat').split(') ')[1].split(' ').slice(11, 15).map(Number);
  return { mb: Number(/VmRSS:\s*(\d+)/.exec(read('status'))?.[1]) / 1024, cpu: ticks.reduce((a, b) => a + b) / 100 };
}

/** Makes many calls at once, and gives how many were answered and the stack's peak of memory. */
async function burst(): Promise<string> {
  writeFileSync(`/proc/${stack.child.pid}/clear_refs`, '5');
  const answers = await Promise.all(Array.from({ length: BURST }, search));
  const answered = answers.filter(({ value }) => value?.[0]?.id === 'book/clock').length;
  const peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${stack.child.pid}/status`, 'utf8'))?.[1]) / 1024;
  if (answered < BURST || peak > MAX_BURST_MB) process.exitCode = 1;
  return `${answered} of ${BURST} calls at once were answered, in at most ${peak.toFixed(0)} MB.`;
}

const samples: { seconds: number; cpu: number; mb: number }[] = [];
try {
  await served();
  for (let version = 1; version <= RELOADS; version++) {
    // An access token lasts ten minutes.
    if (version % 40 === 0) await auth(assistant, { serverUrl: own });
    const before = costs();
    await sleep(PAUSE_MS);
    const began = performance.now();
    save(version);
    do await sleep(50);
    while ((await served()) !== version && performance.now() - began < 120_000);
    if (performance.now() - began >= 120_000) throw new Error(`save ${version} was never served`);
    const spent = { seconds: (performance.now() - began) / 1000, cpu: costs().cpu - before.cpu };
    // Each new instance then reads the notes and uses the model.
    const { value } = await search();
    if (value[0]?.id !== 'book/clock')
      throw new Error(`a search gave ${JSON.stringify(value)}: ${stack.output.stderr}`);
    samples.push({ ...spent, mb: costs().mb });
  }
  print(await burst());
} finally {
  await stack.stop();
  project.stop();
}

const size = Math.ceil(RELOADS / 5);
const median = (part: number, of: 'seconds' | 'cpu' | 'mb'): number => {
  const values = samples.slice(part * size, (part + 1) * size).map((sample) => sample[of]);
  return values.sort((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
};
printTable(
  ['RELOADS', 'SAVE TO ANSWER (S)', 'CPU (S)', 'MEMORY (MB)'],
  [0, 1, 2, 3, 4].map((part) => [
    `${part * size + 1}-${(part + 1) * size}`,
    ...[median(part, 'seconds').toFixed(2), median(part, 'cpu').toFixed(2), median(part, 'mb').toFixed(0)],
  ]),
);
const times = samples.map(({ seconds }) => seconds);
print(
  `${times.filter((seconds) => seconds <= 2).length} of ${RELOADS} took two seconds or less, and the slowest ${Math.max(...times).toFixed(2)} s.`,
);
if (median(4, 'mb') - median(1, 'mb') > MAX_GROWTH_MB) process.exitCode = 1;
