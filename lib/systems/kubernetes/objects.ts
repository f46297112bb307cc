import type { Labels } from '../arguments.ts';

// The parts of Kubernetes' objects that the tools read.

/** Where a kind of object is served. The core group is ''. */
export interface ApiResource {
  group: string;
  version: string;
  plural: string;
  kind: string;
  isNamespaced: boolean;
}

function builtIn(group: string, kind: string, isNamespaced = true): ApiResource {
  return { group, version: 'v1', plural: `${kind.toLowerCase()}s`, kind, isNamespaced };
}

export const PODS = builtIn('', 'Pod');
export const EVENTS = builtIn('', 'Event');
export const CLAIMS = builtIn('', 'PersistentVolumeClaim');
export const NODES = builtIn('', 'Node', false);
export const NAMESPACES = builtIn('', 'Namespace', false);
export const JOBS = builtIn('batch', 'Job');
export const DEPLOYMENTS = builtIn('apps', 'Deployment');
export const STATEFUL_SETS = builtIn('apps', 'StatefulSet');
export const DAEMON_SETS = builtIn('apps', 'DaemonSet');
export const REPLICA_SETS = builtIn('apps', 'ReplicaSet');
export const CONTROLLER_REVISIONS = builtIn('apps', 'ControllerRevision');

export interface Metadata {
  name: string;
  namespace?: string;
  uid: string;
  generation?: number;
  creationTimestamp: string;
  deletionTimestamp?: string;
  finalizers?: string[];
  labels?: Labels;
  annotations?: Labels;
  ownerReferences?: { kind: string; name: string; uid: string; controller?: boolean }[];
  managedFields?: { time?: string; subresource?: string }[];
}

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  lastTransitionTime?: string;
}

export interface KubeObject {
  metadata: Metadata;
  status?: { phase?: string; conditions?: Condition[] };
}

interface ContainerState {
  waiting?: { reason?: string; message?: string };
  terminated?: { reason?: string; exitCode: number; finishedAt?: string };
}

export interface ContainerStatus {
  name: string;
  ready: boolean;
  restartCount: number;
  state?: ContainerState;
  lastState?: ContainerState;
}

export interface Pod extends KubeObject {
  spec: { nodeName?: string; containers: { name: string }[]; initContainers?: { name: string }[] };
  status: KubeObject['status'] & {
    reason?: string;
    message?: string;
    containerStatuses?: ContainerStatus[];
    initContainerStatuses?: ContainerStatus[];
  };
}

export interface Template {
  metadata?: { labels?: Labels; annotations?: Labels };
  spec?: object;
}

export interface Workload extends KubeObject {
  spec: {
    replicas?: number;
    paused?: boolean;
    selector: { matchLabels?: Labels; matchExpressions?: { key: string; operator: string; values?: string[] }[] };
    template: Template;
    strategy?: { type: string };
    updateStrategy?: { type: string };
  };
  status: KubeObject['status'] & {
    observedGeneration?: number;
    readyReplicas?: number;
    numberReady?: number;
    desiredNumberScheduled?: number;
  };
}

export interface KubeEvent extends KubeObject {
  type: string;
  reason: string;
  message?: string;
  count?: number;
  lastTimestamp?: string;
  series?: { count: number; lastObservedTime: string };
  involvedObject: { kind: string; name: string; namespace?: string };
}

export function lastSeen({ series, lastTimestamp, metadata }: KubeEvent): string {
  return series?.lastObservedTime ?? lastTimestamp ?? metadata.creationTimestamp;
}

/** As kubectl spells it, and as the tools take it: `statefulset/db`. */
export function spelt({ kind, name }: { kind: string; name: string }): string {
  return `${kind.toLowerCase()}/${name}`;
}

export function controllerOf({ ownerReferences }: Metadata): { kind: string; name: string; uid: string } | undefined {
  return ownerReferences?.find(({ controller }) => controller);
}
