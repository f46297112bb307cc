import { fork } from 'node:child_process';
import { CONFIG_FILE } from '../../../lib/config/config.ts';
import { Failure } from '../../../lib/core/failure.ts';
import { modulePath } from '../../package-root.ts';
import type { Version } from '../version.ts';

const TIMEOUT_MS = 60_000;

export type Reading = { version: Version } | { fault: string };

/**
 * Reads the project in a process of its own. Node never frees a module, so the stack's own would grow with each reload,
 * and a config that hangs or exits would take the stack with it.
 */
export function readApart(
  folder: string,
  stage: string,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<Version> {
  const reader = fork(modulePath('cli/local/reload/reader'), [folder, stage], {
    env,
    signal,
    timeout: TIMEOUT_MS,
    killSignal: 'SIGKILL',
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  const stop = (): boolean => reader.kill('SIGKILL');
  process.once('exit', stop);
  return new Promise<Version>((resolve, reject) => {
    const fail = (message: string): void => reject(new Failure('invalid_input', message));
    reader
      .on('message', (reading: Reading) => ('version' in reading ? resolve(reading.version) : fail(reading.fault)))
      .on('error', reject)
      .on('disconnect', () => fail(`${CONFIG_FILE} ended its process as it loaded, or did not load within a minute`));
  }).finally(() => process.off('exit', stop));
}
