// Deploys to ministack, an AWS emulator that is not ours. Its arguments are a Python that has ministack and
// cryptography, and an installed checkout of the last release. It runs only inside test/scripts/isolated.sh.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { tempFolder } from '../support/processes.ts';
import { setup as useTinyModel } from '../support/tiny-model.ts';
import { startEmulator } from './emulator/aws.ts';

const [python, lastRelease = ''] = process.argv.slice(2).map((path) => resolve(path));
useTinyModel();
const folder = tempFolder();
const emulator = await startEmulator(python, folder.path);
// A process of its own, because Node reads NODE_EXTRA_CA_CERTS only as it starts.
const deploys = spawn(
  process.execPath,
  ['--import', 'tsx', join(import.meta.dirname, 'emulator/deploys.ts'), lastRelease],
  {
    stdio: 'inherit',
    env: { ...process.env, ...emulator.env },
  },
);
const [code] = await once(deploys, 'exit');
if (code !== 0) console.error(emulator.log().split('\n').slice(-15).join('\n'));
await emulator.stop();
folder.stop();
process.exitCode = code ?? 1;
