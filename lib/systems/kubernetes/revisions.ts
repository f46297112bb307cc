import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from './cluster.ts';
import {
  type ApiResource,
  CONTROLLER_REVISIONS,
  controllerOf,
  type KubeObject,
  REPLICA_SETS,
  type Template,
} from './objects.ts';

export const CAUSE = 'kubernetes.io/change-cause';

/** One pod template that a workload has had: a Deployment's ReplicaSet, or a ControllerRevision of another kind. */
export interface Revision {
  namespace: string | undefined;
  owner: { kind: string; name: string; uid: string };
  /** A rollback gives an old template a new number, so it has each number under which it was rolled out. */
  numbers: number[];
  created: string;
  /** When it was last renumbered or scaled. */
  written: string;
  isEmpty: boolean;
  cause: string | undefined;
  template: Template;
}

interface Stored extends KubeObject {
  spec?: { replicas?: number; template: Template };
  revision?: number;
  data?: { spec?: { template?: Template } };
}

function revisionIn({ metadata, spec, revision, data }: Stored): Revision | undefined {
  const { namespace, annotations = {}, creationTimestamp: created, managedFields = [] } = metadata;
  const owner = controllerOf(metadata);
  const stored = spec?.template ?? data?.spec?.template;
  const number = revision ?? Number(annotations['deployment.kubernetes.io/revision']);
  if (!owner || !stored || !number) return undefined;
  const earlier = annotations['deployment.kubernetes.io/revision-history']?.split(',').map(Number) ?? [];
  const { 'pod-template-hash': _, ...labels } = stored.metadata?.labels ?? {};
  const writes = managedFields.flatMap(({ time, subresource }) => (time && !subresource ? time : []));
  return {
    namespace,
    owner,
    numbers: [...earlier, number],
    created,
    written: writes.sort().at(-1) ?? created,
    isEmpty: spec?.replicas === 0,
    cause: annotations[CAUSE],
    template: { metadata: { ...stored.metadata, labels }, spec: stored.spec },
  };
}

export function holderOfRevisions({ kind }: ApiResource): ApiResource {
  return kind === 'Deployment' ? REPLICA_SETS : CONTROLLER_REVISIONS;
}

export async function listRevisions(
  cluster: Cluster,
  holder: ApiResource,
  namespace: string | undefined,
  labelSelector?: string,
): Promise<Revision[]> {
  return (await cluster.list(holder, namespace, { labelSelector }, revisionIn)).flatMap((one) => one ?? []);
}

export interface Difference {
  name: string;
  from?: unknown;
  to?: unknown;
}

/** A variable keeps its name beside its value, and a command stays a list: that is how a secret in either is known. */
function leaves(value: unknown, path: string[]): [string, unknown][] {
  const isNamed = Array.isArray(value) && value.length > 0 && value.every((item) => typeof item?.name === 'string');
  if (isNamed && path.at(-1) === 'env')
    return value.map(({ name, value = '', valueFrom }) => [[...path, name].join('.'), valueFrom ?? `${name}=${value}`]);
  if (isNamed) return value.flatMap(({ name, ...item }) => leaves(item, [...path, name]));
  if (value === null || value === undefined) return [];
  if (typeof value !== 'object' || Array.isArray(value)) return [[path.join('.'), value]];
  if (path.at(-1) === 'annotations')
    return Object.entries(value).map(([key, text]) => [[...path, key].join('.'), `${key}: ${text}`]);
  return Object.entries(value).flatMap(([key, child]) => leaves(child, [...path, key]));
}

/** What differs between two pod templates, images first. */
export function differences(before: Template, after: Template): Difference[] {
  const leavesOf = ({ metadata, spec }: Template) => new Map([...leaves(spec, []), ...leaves(metadata, [])]);
  const [from, to] = [leavesOf(before), leavesOf(after)];
  return [...new Set([...to.keys(), ...from.keys()])]
    .filter((name) => !isDeepStrictEqual(from.get(name), to.get(name)))
    .sort((a, b) => Number(b.endsWith('.image')) - Number(a.endsWith('.image')))
    .map((name) => ({ name: name.replace(/^containers\./, ''), from: from.get(name), to: to.get(name) }));
}
