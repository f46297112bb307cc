import { delimiter } from 'node:path';
import { ensureBuilt } from '../../bin/build.js';
import { packagePath } from '../../cli/project/package-root.ts';
import { startStack } from '../support/processes.ts';

/** Where .ci/run puts the servers. Those on the PATH do as well. */
const INSTALLED = ['prometheus/usr', 'gitea', 'kubernetes', 'opensearch'].map((name) =>
  packagePath(`.ci/tools/${name}/bin`),
);

/** The other tests search with a stand-in for the model. */
const REAL_MODEL = { XDG_CACHE_HOME: '', HF_HUB_OFFLINE: '' };

/** Starts the example by its one command, and takes the URL from what that prints. */
export default async function setup({ provide }) {
  await ensureBuilt();
  const { output, data, stop } = await startStack({
    command: ['npm', 'run', 'incident', '--'],
    env: { PATH: [process.env.PATH, ...INSTALLED].join(delimiter), NOTES_RATE_LIMIT: '1000', ...REAL_MODEL },
  });
  const printed = (pattern) => pattern.exec(output.stdout)?.[1];
  provide('incident', { url: printed(/claude mcp add .* (\S+)/), kubeconfig: printed(/--kubeconfig (\S+)/), data });
  return stop;
}
