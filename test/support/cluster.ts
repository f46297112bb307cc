import { packagePath } from '../../cli/project/package-root.ts';
import { startCluster as startControlPlane } from '../../examples/incident/servers/cluster.ts';
import { startKubelet } from '../../examples/incident/servers/kubelet.ts';
import { freePort } from '../../examples/incident/servers/program.ts';
import { tempFolder } from './processes.ts';

/** Where .ci/run installs conda-forge's builds. */
const PROGRAMS = Object.fromEntries(
  ['etcd', 'kube-apiserver', 'kube-controller-manager'].map((name) => [
    name,
    packagePath(`.ci/tools/kubernetes/bin/${name}`),
  ]),
);

/** A real Kubernetes with one node. `conduct` gives each container's `exitCode` and `lines` of log. */
export async function startCluster(conduct = () => ({})) {
  const folder = tempFolder();
  const cluster = await startControlPlane(PROGRAMS, folder.path, await freePort());
  const kubelet = await startKubelet(cluster, conduct);
  return { ...cluster, stop: () => kubelet.stop().then(cluster.stop).finally(folder.stop) };
}
