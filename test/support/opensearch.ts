import { packagePath } from '../../cli/project/package-root.ts';
import { startOpenSearch as startEmpty } from '../../examples/incident/servers/opensearch.ts';
import { freePort } from '../../examples/incident/servers/program.ts';
import { tempFolder } from './processes.ts';

/** Where .ci/run installs conda-forge's build. */
const INSTALLED = packagePath('.ci/tools/opensearch/bin/opensearch');

/** A real, empty OpenSearch at `url`, which asks for no credential. `api(path, body, method)` calls it directly. */
export async function startOpenSearch() {
  const folder = tempFolder();
  const server = await startEmpty(INSTALLED, folder.path, await freePort());
  return { ...server, stop: () => server.stop().finally(folder.stop) };
}
