import { accessSync, constants, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { causeChain, Failure } from '../../lib/core/failure.ts';
import { isAlive, runningStack } from './state.ts';

/** By what the system or esbuild says. */
const CAUSES: [RegExp, string][] = [
  [/ENOSPC|EDQUOT|no space left|quota exceeded/i, 'its disk is full'],
  [/EROFS|read-only file system/i, 'its disk is read-only'],
  [/EACCES|EPERM|permission denied/i, 'you may not write to it'],
  [/ENOTDIR/, 'a part of its path is a file'],
];

/** Turns a fault of the data folder into one line that names it and the cause. Any other fault passes. */
export function folderFault(data: string): (error: unknown) => never {
  return (error) => {
    const [, cause] = CAUSES.find(([said]) => said.test(causeChain(error) ?? '')) ?? [];
    if (!cause) throw error;
    throw new Failure('unavailable', `${data} cannot be used: ${cause}`, { hint: 'Name another folder with --data.' });
  };
}

function held(data: string, how: 'running' | 'starting'): Failure {
  return new Failure('unavailable', `another stack is ${how} on ${data}`, { hint: 'Give this one its own --data.' });
}

/** Of two stacks that start at once, one creates the file. A killed one leaves it behind, with a dead process's id. */
function markStarting(data: string, mark: string): void {
  const holder = existsSync(mark) ? Number(readFileSync(mark, 'utf8')) : undefined;
  if (holder !== undefined && (!holder || holder === process.pid || !isAlive(holder))) rmSync(mark, { force: true });
  try {
    writeFileSync(mark, String(process.pid), { flag: 'wx' });
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'EEXIST' ? held(data, 'starting') : error;
  }
}

/** Node's recursive `mkdir` reports a read-only disk as ENOENT, so the parent is asked first. */
function makeFolder(path: string): void {
  let existing = path;
  while (!existsSync(existing)) existing = dirname(existing);
  accessSync(existing, constants.W_OK);
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** Makes the folder, and keeps other stacks out of it. Call what it gives once this stack has announced itself. */
export async function claimDataFolder(data: string): Promise<() => void> {
  const mark = join(data, 'starting.pid');
  try {
    if (statSync(data, { throwIfNoEntry: false })?.isFile()) {
      throw new Failure('invalid_input', `${data} is a file`, { hint: '--data names a folder.' });
    }
    makeFolder(data);
    markStarting(data, mark);
  } catch (error) {
    folderFault(data)(error);
  }
  const release = (): void => rmSync(mark, { force: true });
  process.once('exit', release);
  if (await runningStack(data)) throw held(data, 'running');
  return () => {
    process.off('exit', release);
    release();
  };
}
