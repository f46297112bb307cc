import { createInterface } from 'node:readline';
import { Failure } from '../../../lib/core/failure.ts';
import type { Differences } from '../../../lib/stores/notes/entries.ts';
import { count } from '../../terminal/output.ts';

export interface RemovalOptions {
  maxRemoved?: number | undefined;
  dryRun?: boolean | undefined;
}

/** Ctrl-C and Ctrl-D mean no. */
async function agrees(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, prompt: `${question} [y/N] ` });
  terminal.prompt();
  const { value: answer = '' } = await terminal[Symbol.asyncIterator]().next();
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

/** Holds an import to `--max-removed`. Without that, asks a person at a terminal before most of a source goes. */
export async function approveRemovals(source: string, found: Differences, options: RemovalOptions): Promise<void> {
  const { maxRemoved, dryRun } = options;
  const removed = found.removed.length;
  const kept = found.changed.length + found.unchanged;
  const removal = `would remove ${removed} of the ${count(removed + kept, 'note')} in the source ${source}`;
  const hint = `To keep them and add these, choose another --source. To remove them, pass --max-removed ${removed}.`;
  const refusal = new Failure('invalid_input', `this import ${removal}, so nothing was published`, { hint });

  if (maxRemoved !== undefined) {
    if (removed > maxRemoved) throw refusal;
  } else if (removed > kept && !dryRun && process.stdin.isTTY && process.stderr.isTTY) {
    if (!(await agrees(`This import ${removal}. Go on?`))) throw refusal;
  }
}
