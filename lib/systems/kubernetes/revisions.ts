import { isDeepStrictEqual } from 'node:util';
import type { Redact } from '../answer.ts';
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

/** A volume may be mounted twice under one name, and then only the whole list tells what changed. */
function isNamed(value: unknown): value is { name: string; value?: string; valueFrom?: object }[] {
  if (!Array.isArray(value) || !value.every((item) => typeof item?.name === 'string')) return false;
  return new Set(value.map(({ name }) => name)).size === value.length;
}

function leaves(value: unknown, path: string[]): [string, unknown][] {
  if (isNamed(value)) {
    return value.flatMap((item) => {
      const { name, ...rest } = item;
      const place = [...path, name];
      if (path.at(-1) === 'env') return [[place.join('.'), item.valueFrom ?? item.value ?? '']];
      const own = leaves(rest, place);
      // An image's pull secret is nothing but its name.
      return own.length > 0 ? own : [[place.join('.'), item]];
    });
  }
  if (value === null || value === undefined) return [];
  if (typeof value !== 'object' || Array.isArray(value)) return [[path.join('.'), value]];
  return Object.entries(value).flatMap(([key, child]) => leaves(child, [...path, key]));
}

const leavesOf = ({ metadata, spec }: Template) => new Map([...leaves(spec, []), ...leaves(metadata, [])]);

/** What differs between two pod templates, images first. Each is redacted whole, while its values still have their labels. */
export function differences(before: Template, after: Template, redact: Redact): Difference[] {
  const sideOf = (template: Template) => {
    const [real, clean] = [leavesOf(template), leavesOf(JSON.parse(redact(JSON.stringify(template))))];
    // A leaf is not among the clean ones if its very name was redacted.
    return { real, shown: (name: string) => (real.has(name) ? (clean.get(name) ?? 'not shown') : undefined) };
  };
  const [from, to] = [sideOf(before), sideOf(after)];
  return [...new Set([...to.real.keys(), ...from.real.keys()])]
    .filter((name) => !isDeepStrictEqual(from.real.get(name), to.real.get(name)))
    .sort((a, b) => Number(b.endsWith('.image')) - Number(a.endsWith('.image')))
    .map((name) => ({ name: name.replace(/^containers\./, ''), from: from.shown(name), to: to.shown(name) }));
}
