import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../lib/config/settings/values.ts';
import { type SendError, send } from '../../lib/platform/http/send.ts';
import { writeWhole } from '../project/files.ts';
import type { Inventory } from '../project/inventory.ts';
import { STACK_FORMAT } from '../project/target.ts';

/** How the other subcommands find a running stack. The file lasts only as long as the stack runs. */
export interface RunningStack {
  pid: number;
  environment: Environment;
  format: number;
  inventory: Inventory;
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export function announceStack(data: string, environment: Environment, inventory: Inventory): void {
  const stack: RunningStack = { pid: process.pid, environment, format: STACK_FORMAT, inventory };
  writeWhole(join(data, 'running.json'), JSON.stringify(stack));
}

export function withdrawStack(data: string): void {
  rmSync(join(data, 'running.json'), { force: true });
}

async function listens({ environment }: RunningStack): Promise<boolean> {
  return send(new URL(String(environment.AWS_ENDPOINT_URL_DYNAMODB)), { timeoutMs: 2000, maxBytes: 1024 }).then(
    () => true,
    (error: SendError) => error.reason !== 'unreachable',
  );
}

/** A killed stack leaves its file behind. By now its ports may be another stack's, or its id another process's. */
export async function runningStack(data: string): Promise<RunningStack | undefined> {
  const path = join(data, 'running.json');
  const stack: RunningStack | undefined = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
  return stack && isAlive(stack.pid) && (await listens(stack)) ? stack : undefined;
}
