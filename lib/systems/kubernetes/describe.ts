import * as z from 'zod';
import { type HostedTool, Refusal, tool } from '../../services/hosted/toolkit.ts';
import { fitting, howMany, isoTime, type Redact } from '../answer.ts';
import type { Labels } from '../arguments.ts';
import { Cluster, type ClusterScope, namespaceArgument } from './cluster.ts';
import { resourcesNamed } from './kinds.ts';
import { type ApiResource, EVENTS, type KubeEvent, type KubeObject, lastSeen, spelt } from './objects.ts';

const EVENTS_ROOM = 1200;

/** A deploy tool's copy of the whole object, which holds its secrets too. */
const COPY = /last-applied|kapp\.k14s\.io\/original|objectset\.rio\.cattle\.io\/applied/;
/** In a status: what only a controller reads. */
const BOOKKEEPING =
  /^(?:lastProbeTime|lastHeartbeatTime|observedGeneration|imageID|containerID|(?:host|pod)IPs|images|volumeMounts)$/;
/** What the server fills in on every pod. */
const DEFAULTS: Record<string, unknown> = {
  terminationMessagePath: '/dev/termination-log',
  terminationMessagePolicy: 'File',
  dnsPolicy: 'ClusterFirst',
  schedulerName: 'default-scheduler',
  enableServiceLinks: true,
  preemptionPolicy: 'PreemptLowerPriority',
};

function inSpec(key: string, value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((one) => !String(one?.name).startsWith('kube-api-access-'));
  return value === null || value === DEFAULTS[key] ? undefined : value;
}

function inStatus(key: string, value: unknown): unknown {
  return value === null || BOOKKEEPING.test(key) ? undefined : value;
}

const tidied = (part: object | undefined, tidy: typeof inSpec): unknown =>
  part && JSON.parse(JSON.stringify(part, tidy));

interface Whole extends KubeObject {
  spec?: object;
  type?: string;
  data?: Labels;
}

function shownObject({ group, plural, kind }: ApiResource, { metadata, spec, status, ...rest }: Whole): object {
  const { name, namespace, labels, creationTimestamp: created, deletionTimestamp: deleted } = metadata;
  const head = { kind, name, namespace, created, deleted, labels };
  // Its annotations go too: several tools keep a copy of the values there.
  if (group === '' && plural === 'secrets') return { ...head, type: rest.type, holds: Object.keys(rest.data ?? {}) };
  const annotations = Object.entries(metadata.annotations ?? {}).filter(([key]) => !COPY.test(key));
  return {
    ...head,
    annotations: annotations.length > 0 ? Object.fromEntries(annotations) : undefined,
    owners: metadata.ownerReferences?.map(spelt),
    finalizers: metadata.finalizers,
    ...rest,
    spec: tidied(spec, inSpec),
    status: tidied(status, inStatus),
  };
}

export function eventLine(event: KubeEvent, redact: Redact): string {
  const count = event.series?.count ?? event.count ?? 1;
  const times = count > 1 ? ` (${count} times)` : '';
  const message = redact(event.message ?? '', 300);
  return `${isoTime(lastSeen(event))} ${event.type} ${event.reason}${times}: ${message}`;
}

async function eventsOf(cluster: Cluster, { kind }: ApiResource, { metadata }: KubeObject): Promise<KubeEvent[]> {
  const name = metadata.name.replace(/[\\,=]/g, '\\$&');
  const query = { fieldSelector: `involvedObject.kind=${kind},involvedObject.name=${name}` };
  // What has no namespace has its events in "default".
  const namespace = metadata.namespace ?? 'default';
  if (!cluster.reaches(namespace)) {
    cluster.gaps.push('events: they are in the namespace default');
    return [];
  }
  const events = await cluster.list<KubeEvent>(EVENTS, namespace, query).catch(cluster.orGap(EVENTS));
  return events.sort((a, b) => Date.parse(lastSeen(b)) - Date.parse(lastSeen(a)));
}

export function describeTool(scope: ClusterScope): HostedTool {
  return tool({
    name: 'describe',
    description: "One Kubernetes object's spec, status and newest events. Of a Secret, only the names of its keys.",
    input: z.object({
      kind: z.string().min(1).max(320).describe('As kubectl takes it: pod, deploy, node, or a custom resource.'),
      namespace: namespaceArgument().describe('Leave it out for a kind that has none.').optional(),
      name: z.string().min(1).max(320),
    }),
    async run({ kind, namespace, name: sent }, context) {
      const cluster = new Cluster(context, scope);
      const [, prefix, name = sent] = /^([^/]+)\/(.*)$/s.exec(sent) ?? [];
      const [resource, other] = await resourcesNamed(cluster, prefix ? `${kind},${prefix}` : kind);
      if (!resource || other) throw new Refusal('kind and name must name one kind', 'Send the name without a kind.');
      const [within, another] = cluster.namespacesFor(resource, namespace);
      if (resource.isNamespaced && (!within || another))
        throw new Refusal(`namespace is required for ${resource.plural}`, 'The tool list shows each namespace.');

      const object = await cluster.json<Whole>({ path: cluster.path(resource, within, name) });
      const events = await eventsOf(cluster, resource, object);
      const newest = fitting(events, EVENTS_ROOM, (event) => eventLine(event, context.redact));
      return {
        now: isoTime(),
        ...shownObject(resource, object),
        events: newest.reverse(),
        leftOut: events.length > newest.length ? howMany(events.length - newest.length, 'older event') : undefined,
        notChecked: cluster.notChecked,
      };
    },
  });
}
