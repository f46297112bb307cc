import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { command } from './command.ts';
import { startInProcess } from './in-process.ts';

/** An in-process stack that the real `notes-mcp` command can find. */
export async function startWithCommand(options) {
  const stack = await startInProcess(options);
  writeFileSync(
    join(stack.data, 'running.json'),
    JSON.stringify({ pid: process.pid, environment: stack.environment, services: stack.services }),
  );
  return { ...stack, cli: (...args) => command(...args, '--data', stack.data) };
}
