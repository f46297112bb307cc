import { Refusal } from '../../services/hosted/toolkit.ts';
import { nearestNames } from '../answer.ts';
import type { Cluster } from './cluster.ts';
import { type ApiResource, DAEMON_SETS, DEPLOYMENTS, JOBS, PODS, REPLICA_SETS, STATEFUL_SETS } from './objects.ts';

/** Aggregated discovery, which names every kind in two replies. Kubernetes 1.27 to 1.29 call it v2beta1. */
const DISCOVERY = ['v2', 'v2beta1']
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .join();

interface Discovered {
  resource: string;
  singularResource: string;
  responseKind?: { kind: string };
  scope: string;
  shortNames?: string[];
  categories?: string[];
}

/** Groups and their versions come in the order in which kubectl prefers them. */
interface Discovery {
  items: { metadata: { name?: string }; versions?: { version: string; resources?: Discovered[] }[] }[];
}

type Known = ApiResource & { names: string[]; categories: string[] };

async function discover(cluster: Cluster, root: string): Promise<Known[]> {
  const { items } = await cluster.json<Discovery>({ path: [root], headers: { accept: DISCOVERY } });
  return items.flatMap(({ metadata: { name: group = '' }, versions = [] }) =>
    versions.flatMap(({ version, resources = [] }) =>
      resources.map(({ resource: plural, singularResource, responseKind, scope, shortNames = [], categories = [] }) => {
        const kind = responseKind?.kind ?? plural;
        const endings = ['', `.${group}`, `.${version}.${group}`];
        const bare = [plural, singularResource, kind.toLowerCase(), ...shortNames];
        const names = bare.flatMap((name) => endings.map((ending) => name + ending));
        return { group, version, plural, kind, isNamespaced: scope === 'Namespaced', names, categories };
      }),
    ),
  );
}

/** What kubectl would read for `pods`, `Pod`, `po`, `certificates.cert-manager.io`, `pods,svc` or `all`. */
export async function resourcesNamed(cluster: Cluster, text: string): Promise<ApiResource[]> {
  const known = (await Promise.all(['api', 'apis'].map((root) => discover(cluster, root)))).flat();
  const found = text.split(',').flatMap((part) => {
    const name = part.trim().toLowerCase();
    const named = known.find(({ names }) => names.includes(name));
    const fitting = named ? [named] : known.filter(({ categories }) => categories.includes(name));
    if (fitting.length > 0) return fitting;
    const plurals = known.map(({ plural }) => plural);
    throw new Refusal(`the cluster has no kind ${name}`, nearestNames(name, plurals) || 'Send a kind such as pods.');
  });
  return found.filter((one, at) => at === found.findIndex((it) => it.group === one.group && it.plural === one.plural));
}

const SHORT_NAMES = new Map([
  [PODS, 'po'],
  [DEPLOYMENTS, 'deploy'],
  [STATEFUL_SETS, 'sts'],
  [DAEMON_SETS, 'ds'],
  [REPLICA_SETS, 'rs'],
  [JOBS, 'job'],
]);

/** Takes apart `statefulset/db`, `sts/db` or `db`. A name with no kind is of the first of `kinds`. */
export function kindAndName(text: string, kinds: readonly [ApiResource, ...ApiResource[]]): [ApiResource, string] {
  const slash = text.indexOf('/');
  if (slash < 0) return [kinds[0], text];
  const word = text
    .slice(0, slash)
    .toLowerCase()
    .replace(/(?:\.v1)?\.(?:apps|batch)$/, '');
  const resource = kinds.find((one) => [one.plural, one.kind.toLowerCase(), SHORT_NAMES.get(one)].includes(word));
  if (resource) return [resource, text.slice(slash + 1)];
  const spellings = kinds.map(({ kind }) => `${kind.toLowerCase()}/NAME`);
  throw new Refusal(`this tool takes no ${word}`, `Send one of: ${spellings.join(', ')}.`);
}
