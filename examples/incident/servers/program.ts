import { type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Running {
  stop(): Promise<void>;
}

/** The path of the first of a program's names that is on the PATH. */
export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}

/** Whatever already listens there is someone else's, and must not be sent our silences and tickets. */
export async function requireFreePort(port: number): Promise<void> {
  const probe = createServer().listen(port, '127.0.0.1');
  await once(probe, 'listening').catch(() => Promise.reject(new Error(`port ${port} is already in use`)));
  await once(probe.close(), 'close');
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** Starts a server, and resolves once `isReady` does with true. Its log is shown only if it fails to start. */
export async function startServer(
  [program, ...flags]: [string, ...string[]],
  isReady: () => Promise<boolean>,
  options: SpawnOptions = {},
): Promise<Running> {
  const child = spawn(program, flags, { ...options, stdio: 'pipe' });
  let log = '';
  for (const output of [child.stdout, child.stderr]) {
    output.on('data', (text) => {
      log = `${log}${text}`.slice(-2000);
    });
  }
  const ended = once(child, 'exit');
  async function stop(): Promise<void> {
    child.kill('SIGKILL');
    await ended;
  }

  await once(child, 'spawn');
  for (let attempt = 0; attempt < 2000 && child.exitCode === null && !child.signalCode; attempt++) {
    if (await isReady().catch(() => false)) return { stop };
    await sleep(100);
  }
  await stop();
  throw new Error(`${program} did not start:\n${log}`);
}

/** Asks until `isDone` answers true, for two minutes at most. */
export async function waitUntil(what: string, isDone: () => Promise<boolean>): Promise<void> {
  for (let attempt = 0; attempt < 600; attempt++) {
    if (await isDone().catch(() => false)) return;
    await sleep(200);
  }
  throw new Error(`${what} did not come up in two minutes`);
}
