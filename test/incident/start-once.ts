import { delimiter } from 'node:path';
import { ensureBuilt } from '../../bin/build.js';
import { packagePath } from '../../cli/project/package-root.ts';
import { startStack } from '../support/processes.ts';

/** Where .ci/run puts the three servers. Those on the PATH do as well. */
const INSTALLED = ['.ci/tools/prometheus/usr/bin', '.ci/tools/gitea/bin'].map((folder) => packagePath(folder));

/** The other tests search with a stand-in for the model. */
const REAL_MODEL = { XDG_CACHE_HOME: '', HF_HUB_OFFLINE: '' };

/** Starts the example by its one command, and takes the URL from what that prints. */
export default async function setup({ provide }) {
  await ensureBuilt();
  const { output, data, stop } = await startStack({
    command: ['npm', 'run', 'incident', '--'],
    env: { PATH: [process.env.PATH, ...INSTALLED].join(delimiter), NOTES_RATE_LIMIT: '1000', ...REAL_MODEL },
  });
  provide('incident', { url: /claude mcp add .* (\S+)/.exec(output.stdout)[1], data });
  return stop;
}
