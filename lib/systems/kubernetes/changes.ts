import * as z from 'zod';
import { type HostedTool, tool } from '../../services/hosted/toolkit.ts';
import { fitting, groupedBy, howMany, isoTime, listed, type Redact, ROOM } from '../answer.ts';
import { periodOf, timeArgument } from '../arguments.ts';
import { Cluster, type ClusterScope, namespaceArgument } from './cluster.ts';
import { CONTROLLER_REVISIONS, REPLICA_SETS, spelt } from './objects.ts';
import { differences, listRevisions, type Revision } from './revisions.ts';

const DIFFERENCES_ROOM = 900;

interface Rollout {
  at: string;
  number: number;
  revision: Revision;
  before: Rollout | undefined;
  /** It brought an earlier template back. Kubernetes keeps no time for that, so `at` is that of a write which it caused. */
  isReturn: boolean;
}

/** One workload's rollouts, the oldest first. */
function rolloutsOf(revisions: Revision[]): Rollout[] {
  const numbered = revisions.flatMap((revision) => revision.numbers.map((number) => ({ number, revision })));
  const rollouts: Rollout[] = [];
  for (const { number, revision } of numbered.sort((a, b) => a.number - b.number)) {
    const before = rollouts.at(-1);
    const isReturn = number !== revision.numbers[0] || revision.created < (before?.revision.created ?? '');
    // An autoscaler writes to the ReplicaSet in use. The one that it replaced is left alone once it is empty.
    const isLeftAlone = before?.revision.isEmpty && before.revision.numbers.at(-1) === before.number;
    const returnedAt = isLeftAlone ? before.revision.written : revision.written;
    rollouts.push({ at: isReturn ? returnedAt : revision.created, number, revision, before, isReturn });
  }
  // None came after its successor.
  for (const { at, before } of rollouts.toReversed()) if (before && before.at > at) before.at = at;
  return rollouts;
}

function shownRollout({ at, number, revision, before, isReturn }: Rollout, redact: Redact): object {
  const { namespace, owner, cause, template, numbers } = revision;
  const all = differences(before?.revision.template ?? {}, template, redact);
  const changed = before ? fitting(all, DIFFERENCES_ROOM) : all.filter(({ name }) => name.endsWith('.image'));
  const first = number === 1 ? 'created' : 'the oldest revision that is kept';
  const gap = before && before.number < number - 1 && `compared with revision ${before.number}`;
  const returned = number === numbers[0] ? 'an earlier revision' : `revision ${numbers[0]}`;
  return {
    at,
    namespace,
    name: spelt(owner),
    revision: number,
    note: before ? (isReturn && `back to ${returned}, at about this time`) || gap || undefined : first,
    // A cause is copied to every later revision until someone sets another.
    cause: isReturn || cause === before?.revision.cause ? undefined : cause,
    changed,
    alsoChanged:
      (before &&
        listed(
          all.slice(changed.length).map(({ name }) => name),
          8,
        )) ||
      undefined,
  };
}

export function changesTool(scope: ClusterScope): HostedTool {
  return tool({
    name: 'changes',
    description: 'What was deployed: rollouts in time order, with what each changed in its pods.',
    input: z.object({
      namespace: namespaceArgument().describe('By default, all.').optional(),
      since: timeArgument('By default, 24h.'),
    }),
    async run({ namespace, since }, context) {
      const cluster = new Cluster(context, scope);
      const from = isoTime(periodOf({ since }, '24h').from);
      const revisions = await Promise.all([
        listRevisions(cluster, REPLICA_SETS, namespace),
        listRevisions(cluster, CONTROLLER_REVISIONS, namespace).catch(cluster.orGap(CONTROLLER_REVISIONS)),
      ]);
      const workloads = [...groupedBy(revisions.flat(), ({ owner }) => owner.uid).values()];
      if (workloads.length === 0) await cluster.requireNamespace(namespace);
      const all = workloads.flatMap(rolloutsOf).sort((a, b) => b.at.localeCompare(a.at) || b.number - a.number);
      const recent = all.filter(({ at }) => at >= from);
      const newest = fitting(recent, ROOM - 300, (rollout) => shownRollout(rollout, context.redact));
      const rest = [...new Set(recent.slice(newest.length).map(({ revision }) => spelt(revision.owner)))];
      const [last] = recent.length === 0 ? all : [];
      return {
        now: isoTime(),
        checked: `the pod templates of ${howMany(workloads.length, 'workload')} ${cluster.where(namespace)}, since ${from}. Edits of ConfigMaps and Secrets, and scaling, leave no revision`,
        rollouts: newest.reverse(),
        lastBefore: last && `${spelt(last.revision.owner)} at ${last.at}`,
        leftOut:
          rest.length > 0
            ? `${howMany(recent.length - newest.length, 'older rollout')}, of ${listed(rest, 8)}`
            : undefined,
        notChecked: cluster.notChecked,
      };
    },
  });
}
