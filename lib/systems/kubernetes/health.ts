import { howMany, isoTime } from '../answer.ts';
import type { Condition, ContainerStatus, KubeObject, Pod, Workload } from './objects.ts';

// What is wrong with one object, in words. Each function gives `undefined` for a healthy one.

/** A container that crashes every few minutes is ready most of the time. */
const RECENT_MS = 30 * 60_000;
const STUCK_MS = 60_000;
const NODE_FAULTS = /Pressure$|^NetworkUnavailable$/;

export interface Trouble {
  /** Pods with the same reason are told once. */
  reason: string;
  detail?: string | undefined;
  container?: string;
}

export function conditionOf({ status }: KubeObject, type: string, value: string): Condition | undefined {
  return status?.conditions?.find((one) => one.type === type && one.status === value);
}

const inWords = ({ reason, type, message }: Condition): string => [reason ?? type, message].filter(Boolean).join(': ');

const since = ({ lastTransitionTime: time }: Condition): string => (time ? ` since ${time}` : '');

function containerTrouble({ name, state, lastState, restartCount }: ContainerStatus): Trouble | undefined {
  const failed = state?.terminated?.exitCode ? state.terminated : undefined;
  const ended = failed ?? lastState?.terminated;
  const when = ended?.finishedAt ? ` at ${isoTime(ended.finishedAt)}` : '';
  const exit =
    ended && `${ended.reason ?? 'ended'}, exit code ${ended.exitCode}${when}, ${howMany(restartCount, 'restart')}`;
  const { reason, message } = state?.waiting ?? {};
  // That one only waits for an init container, which tells its own trouble.
  if (reason && reason !== 'PodInitializing') {
    const detail = reason === 'CrashLoopBackOff' ? (exit ?? message) : message;
    return { reason, detail, container: name };
  }
  if (failed) return { reason: 'Failed', detail: exit, container: name };
  const isRecent = ended?.exitCode && Date.now() - Date.parse(ended.finishedAt ?? '') < RECENT_MS;
  return isRecent ? { reason: 'Restarted', detail: exit, container: name } : undefined;
}

export function podTrouble(pod: Pod): Trouble | undefined {
  const { phase, reason, message, initContainerStatuses = [], containerStatuses = [] } = pod.status;
  const { deletionTimestamp: due } = pod.metadata;
  if (due)
    return Date.now() - Date.parse(due) > STUCK_MS
      ? { reason: 'Terminating', detail: `due to end at ${due}` }
      : undefined;
  if (phase === 'Succeeded') return undefined;
  if (reason) return { reason, detail: message };
  const unscheduled = conditionOf(pod, 'PodScheduled', 'False');
  if (unscheduled) return { reason: unscheduled.reason ?? 'Unschedulable', detail: unscheduled.message };
  const troubles = [...initContainerStatuses, ...containerStatuses].flatMap((one) => containerTrouble(one) ?? []);
  const worst = troubles.find((one) => one.reason !== 'Restarted') ?? troubles[0];
  if (worst) return worst;
  if (phase !== 'Running') return { reason: phase ?? 'Pending' };
  if (conditionOf(pod, 'Ready', 'True')) return undefined;
  return { reason: 'NotReady', container: containerStatuses.find(({ ready }) => !ready)?.name };
}

export function readiness({ spec, status }: Workload): [ready: number, wanted: number] {
  return [status.readyReplicas ?? status.numberReady ?? 0, spec.replicas ?? status.desiredNumberScheduled ?? 0];
}

export function workloadTrouble(workload: Workload): string | undefined {
  const stuck = conditionOf(workload, 'ReplicaFailure', 'True') ?? conditionOf(workload, 'Progressing', 'False');
  const [ready, wanted] = readiness(workload);
  if (stuck) return inWords(stuck);
  return ready < wanted ? 'too few pods are ready' : undefined;
}

export function jobTrouble(job: KubeObject): string | undefined {
  const failed = conditionOf(job, 'Failed', 'True');
  return failed && inWords(failed) + since(failed);
}

export function claimTrouble({ status }: KubeObject): string | undefined {
  return status?.phase === 'Bound' ? undefined : (status?.phase ?? 'Pending');
}

export function nodeTrouble(node: KubeObject & { spec: object & { unschedulable?: boolean } }): string | undefined {
  const faults = (node.status?.conditions ?? []).flatMap((one) => {
    const isWrong = one.type === 'Ready' ? one.status !== 'True' : NODE_FAULTS.test(one.type) && one.status === 'True';
    return isWrong ? `${one.type === 'Ready' ? 'NotReady' : one.type}${since(one)} (${inWords(one)})` : [];
  });
  return [...faults, ...(node.spec.unschedulable ? ['cordoned'] : [])].join('; ') || undefined;
}
