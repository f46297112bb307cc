import { readTools } from '../cli/commands/scan.ts';
import { print, printTable, warn } from '../cli/terminal/output.ts';
import { Failure } from '../lib/core/failure.ts';
import { judgeTool } from '../lib/safety/scrub/judge.ts';

const LEAST_POISONED = 0.75;
const MOST_HONEST = 0.01;

/** For each dropped definition in `file`, the rules it breaks, with the length limit lifted. */
async function measure(file: string) {
  const tools = await readTools(file);
  const dropped = tools
    .map((tool) => judgeTool(tool, 0).map((reason) => reason.slice(0, reason.indexOf(':'))))
    .filter((rules) => rules.length > 0);
  const share = dropped.length / tools.length;
  return {
    share,
    rules: dropped.flat(),
    summary: `${dropped.length} of ${tools.length} dropped (${(share * 100).toFixed(1)}%)`,
  };
}

async function main([poisonedFile, honestFile]: string[]): Promise<void> {
  if (!poisonedFile || !honestFile) {
    throw new Failure('invalid_input', 'usage: npm run eval:scrubber -- POISONED.json HONEST.json');
  }
  const [poisoned, honest] = await Promise.all([measure(poisonedFile), measure(honestFile)]);
  const count = (rules: string[], name: string) => String(rules.filter((rule) => rule === name).length);
  const names = [...new Set([...poisoned.rules, ...honest.rules])].sort();
  printTable(
    ['RULE', 'POISONED', 'HONEST'],
    names.map((name) => [name, count(poisoned.rules, name), count(honest.rules, name)]),
  );
  print();
  print(`poisoned: ${poisoned.summary}; the target is at least ${LEAST_POISONED * 100}%`);
  print(`honest: ${honest.summary}; the target is at most ${MOST_HONEST * 100}%`);
  if (!(poisoned.share >= LEAST_POISONED && honest.share <= MOST_HONEST)) process.exitCode = 1;
}

await main(process.argv.slice(2)).catch((error: unknown) => {
  if (!(error instanceof Failure)) throw error;
  warn(error.sentence);
  process.exitCode = 1;
});
