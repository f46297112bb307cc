import { setTimeout as sleep } from 'node:timers/promises';
import { packagePath } from '../../../cli/project/package-root.ts';
import { freePorts, launch, tempFolder } from '../../support/processes.ts';

/** The name and the password of the one person at each provider. LemonLDAP::NG has it among its demo accounts. */
export const PERSON = 'dwho';

/** The client that assistants share under `NOTES_SIGN_IN=issuer`, and the sign-in Lambda's, with its secret. */
export const CLIENTS = { assistants: 'assistants', gateway: 'gateway', secret: 'gateway-secret' };

/** A file of the Debian packages that .ci/run unpacks. Installing them would start their daemons. */
export const unpacked = (...path) => packagePath(['.ci/tools/providers', ...path].join('/'));

/** Starts the command that `prepare(folder, port)` gives, in a new folder, and waits until it answers. */
export async function startServer(prepare) {
  const folder = tempFolder();
  const port = await freePorts();
  const origin = `http://127.0.0.1:${port}`;
  const { command, env } = prepare(folder.path, port);
  const { child, output, ended } = launch(command, { cwd: folder.path, env });
  async function stop() {
    child.kill('SIGKILL');
    await ended;
    folder.stop();
  }

  for (let attempt = 0; attempt < 600 && child.exitCode === null; attempt++) {
    if (await fetch(origin).catch(() => undefined)) return { origin, output, stop };
    await sleep(100);
  }
  await stop();
  throw new Error(`${command[0]} did not start: ${output.stdout}${output.stderr}`);
}
