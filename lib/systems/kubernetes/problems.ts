import * as z from 'zod';
import { type HostedTool, tool } from '../../services/hosted/toolkit.ts';
import { fitting, groupedBy, howMany, isoTime, listed, type Redact, ROOM } from '../answer.ts';
import { Cluster, type ClusterScope, namespaceArgument } from './cluster.ts';
import { eventLine } from './describe.ts';
import {
  claimTrouble,
  conditionOf,
  jobTrouble,
  nodeTrouble,
  podTrouble,
  readiness,
  type Trouble,
  workloadTrouble,
} from './health.ts';
import {
  type ApiResource,
  CLAIMS,
  controllerOf,
  DAEMON_SETS,
  DEPLOYMENTS,
  EVENTS,
  JOBS,
  type KubeEvent,
  lastSeen,
  NODES,
  PODS,
  type Pod,
  STATEFUL_SETS,
  spelt,
  type Workload,
} from './objects.ts';

const REASONS_SHOWN = 3;

/** What one object says of the workload, claim or node that it is or belongs to. */
interface Finding {
  namespace: string | undefined;
  name: string;
  why?: string | undefined;
  ready?: [number, number] | undefined;
  /** A job that has succeeded, whose failed pods are history. */
  isDone?: boolean;
  pod?: (Trouble & { name: string; node: string | undefined }) | undefined;
}

/** The most urgent kinds come first. */
const JUDGES = new Map<ApiResource, (object: Workload) => string | undefined>([
  [NODES, nodeTrouble],
  [DEPLOYMENTS, workloadTrouble],
  [STATEFUL_SETS, workloadTrouble],
  [DAEMON_SETS, workloadTrouble],
  [CLAIMS, claimTrouble],
  [JOBS, jobTrouble],
]);

function ofPod(pod: Pod): Finding {
  const { name, namespace, labels } = pod.metadata;
  const owner = controllerOf(pod.metadata);
  const hash = `-${labels?.['pod-template-hash']}`;
  const isDeployed = owner?.kind === 'ReplicaSet' && owner.name.endsWith(hash);
  // A static pod belongs to its node.
  const workload = owner && owner.kind !== 'Node' ? owner : { kind: 'Pod', name };
  const trouble = podTrouble(pod);
  return {
    namespace,
    name: spelt(isDeployed ? { kind: 'Deployment', name: owner.name.slice(0, -hash.length) } : workload),
    pod: trouble && { ...trouble, name, node: pod.spec.nodeName },
  };
}

function ofObject(resource: ApiResource, object: Workload): Finding {
  return {
    namespace: object.metadata.namespace,
    name: spelt({ kind: resource.kind, name: object.metadata.name }),
    why: JUDGES.get(resource)?.(object),
    ready: resource.group === 'apps' ? readiness(object) : undefined,
    isDone: resource === JOBS && conditionOf(object, 'Complete', 'True') !== undefined,
  };
}

/** The object's own finding comes before those of its pods. */
type Group = [Finding, ...Finding[]];

function urgency(group: Group): number {
  const [{ name, why, ready: [ready = 0, wanted = 0] = [] }] = group;
  if (name.startsWith('node/')) return why === 'cordoned' ? 0 : 4;
  if (ready < wanted) return 3 - ready / wanted;
  const isOver = !why && group.every(({ pod }) => !pod || /^(?:Evicted|Restarted)$/.test(pod.reason));
  return isOver || name.startsWith('job/') ? 1 : 2;
}

function shownGroup(group: Group, warnings: KubeEvent[], redact: Redact): object {
  const [{ namespace, name, why, ready }] = group;
  const brief = (text: string | undefined) => text && redact(text, 300);
  const pods = group.flatMap(({ pod }) => pod ?? []);
  const reasons = [...groupedBy(pods, ({ reason, container }) => `${reason} ${container}`).values()];
  const concerned = new Set([name, ...pods.map((pod) => `pod/${pod.name}`)]);
  const warning = warnings.find(({ involvedObject: it }) => it.namespace === namespace && concerned.has(spelt(it)));
  const shown = reasons.sort((a, b) => b.length - a.length).slice(0, REASONS_SHOWN);
  return {
    namespace,
    name,
    ready: ready?.join('/'),
    why: brief(why),
    pods:
      pods.length === 0
        ? undefined
        : shown.map(([{ name, detail, ...first }, ...alike]) => ({
            count: alike.length + 1,
            ...first,
            detail: brief(detail),
            example: name,
          })),
    otherReasons: listed(reasons.slice(REASONS_SHOWN).map(([{ reason }]) => reason)) || undefined,
    warning: warning && eventLine(warning, redact),
  };
}

export function problemsTool(scope: ClusterScope): HostedTool {
  return tool({
    name: 'problems',
    description:
      'What is unhealthy in Kubernetes and why: pods by workload, jobs, volume claims and nodes. Start here.',
    input: z.object({ namespace: namespaceArgument().describe('By default, all.').optional() }),
    async run({ namespace }, context) {
      const cluster = new Cluster(context, scope);
      const resources = [...JUDGES.keys()];
      const findingsOf = (resource: ApiResource) =>
        cluster
          .list(resource, namespace, {}, (one: Workload) => ofObject(resource, one))
          .catch(cluster.orGap(resource));
      const [pods, warnings, ...others] = await Promise.all([
        cluster.list(PODS, namespace, {}, ofPod),
        cluster.list<KubeEvent>(EVENTS, namespace, { fieldSelector: 'type=Warning' }).catch(cluster.orGap(EVENTS)),
        ...resources.map(findingsOf),
      ]);
      if (pods.length === 0) await cluster.requireNamespace(namespace);
      warnings.sort((a, b) => Date.parse(lastSeen(b)) - Date.parse(lastSeen(a)));

      const groups = [...groupedBy([...others.flat(), ...pods], (one) => `${one.namespace} ${one.name}`).values()]
        .filter((group) => !group[0].isDone && group.some(({ why, pod }) => why ?? pod))
        .sort((a, b) => urgency(b) - urgency(a));
      const problems = fitting(groups, ROOM - 500, (group) => shownGroup(group, warnings, context.redact));
      const rest = groups.slice(problems.length).map(([one]) => [one.namespace, one.name].filter(Boolean).join(' '));
      const counts = resources.flatMap(({ kind }, at) =>
        others[at]?.length ? howMany(others[at].length, kind.toLowerCase()) : [],
      );
      return {
        now: isoTime(),
        checked: `${[howMany(pods.length, 'pod'), ...counts].join(', ')}, ${cluster.where(namespace)}`,
        problems,
        leftOut: rest.length > 0 ? `${howMany(rest.length, 'more problem')}: ${listed(rest, 10)}` : undefined,
        notChecked: cluster.notChecked,
      };
    },
  });
}
