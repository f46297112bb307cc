import { type ChildProcess, fork, type StdioOptions } from 'node:child_process';
import { CONFIG_FILE } from '../../../lib/config/config.ts';
import { Failure } from '../../../lib/core/failure.ts';
import { modulePath } from '../../project/package-root.ts';
import type { Version } from '../version.ts';

const TIMEOUT_MS = 60_000;

export type ConfigReading = { version: Version } | { fault: string };

/**
 * Reads a project, each time in a new process. Node never frees a module, so the stack's own would grow with each
 * reload, and a config that hangs or exits would take the stack with it.
 */
export class ConfigReader {
  readonly #start: () => ChildProcess;
  #spare: ChildProcess | undefined;
  #giveUp = (): void => undefined;

  constructor(folder: string, stage: string) {
    const env = { ...process.env };
    const stdio: StdioOptions = ['ignore', 'ignore', 'ignore', 'ipc'];
    // A process that cannot be started shows as one that has ended.
    this.#start = () =>
      fork(modulePath('cli/local/reload/reader-process'), [folder, stage], { env, stdio }).on('error', () => undefined);
    process.once('exit', () => this.giveUp());
  }

  /** Starts the next process ahead, since its start is a third of a reload. */
  prepare(): ChildProcess {
    if (!this.#spare?.connected) this.#spare = this.#start();
    return this.#spare;
  }

  /** Gives nothing if the reading was given up. */
  read(): Promise<Version | undefined> {
    const reading = this.prepare();
    this.#spare = undefined;
    let timer: NodeJS.Timeout;
    return new Promise<Version | undefined>((resolve, reject) => {
      const fail = (message: string): void => reject(new Failure('invalid_input', message));
      timer = setTimeout(fail, TIMEOUT_MS, `${CONFIG_FILE} did not load within a minute`);
      this.#giveUp = () => reading.kill('SIGKILL') && resolve(undefined);
      reading
        .on('message', (read: ConfigReading) => ('version' in read ? resolve(read.version) : fail(read.fault)))
        .on('disconnect', () => fail(`${CONFIG_FILE} ended its process as it loaded`))
        .send('read');
    }).finally(() => {
      clearTimeout(timer);
      reading.kill('SIGKILL');
    });
  }

  giveUp(): void {
    this.#giveUp();
  }
}
