import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { type ApiRequest, type HostedTool, Refusal, tool } from '../../services/hosted/toolkit.ts';
import { fitting, groupedBy, howMany, isoTime, jsonLength, listed, type Redact, ROOM } from '../answer.ts';
import { periodOf, timeArgument } from '../arguments.ts';
import { patternOf, SOUNDS_BAD } from '../logs/patterns.ts';
import { Cluster, type ClusterScope, namespaceArgument } from './cluster.ts';
import { podTrouble } from './health.ts';
import { kindAndName } from './kinds.ts';
import {
  DAEMON_SETS,
  DEPLOYMENTS,
  JOBS,
  PODS,
  type Pod,
  REPLICA_SETS,
  STATEFUL_SETS,
  type Workload,
} from './objects.ts';

const FEW_LINES = 200;
const LINES_READ = 5000;
const LINES_SEARCHED = 20_000;
const MAX_BYTES = 3_000_000;
const LINE_LENGTH = 500;
/** For the errors that come before the newest lines, such as a panic above its stack. */
const EARLIER_ROOM = 900;
const STAMP = /^\d{4}-\d\d-\d\dT\S+ /gm;

interface Tail {
  text: string;
  count: number;
  bytes: number;
  isWhole: boolean;
}

/** The pods of a workload, for a list. Its selector comes from the cluster. */
export function selectorOf({ spec: { selector } }: Workload): string {
  const equal = Object.entries(selector.matchLabels ?? {}).map(([key, value]) => `${key}=${value}`);
  const others = (selector.matchExpressions ?? []).map(({ key, operator, values }) =>
    values ? `${key} ${operator.toLowerCase()} (${values})` : `${operator === 'Exists' ? '' : '!'}${key}`,
  );
  return [...equal, ...others].join();
}

/** Of a workload's pods, one that has run and is in trouble, if there is one, and then the others. */
async function podsNamed(cluster: Cluster, namespace: string, text: string): Promise<[Pod, ...Pod[]]> {
  const [resource, name] = kindAndName(text, [PODS, DEPLOYMENTS, STATEFUL_SETS, DAEMON_SETS, REPLICA_SETS, JOBS]);
  const path = cluster.path(resource, namespace, name);
  if (resource === PODS) return [await cluster.json({ path })];
  const pods = await cluster.list<Pod>(PODS, namespace, { labelSelector: selectorOf(await cluster.json({ path })) });
  const hasRun = (pod: Pod) => pod.status.phase !== 'Pending' || podTrouble(pod)?.reason === 'CrashLoopBackOff';
  const chosen = pods.find((pod) => hasRun(pod) && podTrouble(pod)) ?? pods.find(hasRun) ?? pods[0];
  if (chosen) return [chosen, ...pods.filter((pod) => pod !== chosen)];
  throw new Refusal(`${text} has no pods`, 'Use describe to see why.');
}

/** Up to `most` of the newest lines: a few first, whose length tells how many fit in a reply. */
async function readTail(cluster: Cluster, request: ApiRequest, most: number): Promise<Tail> {
  async function tail(tailLines: number): Promise<Tail> {
    const query = { ...request.query, timestamps: true, tailLines, limitBytes: MAX_BYTES };
    const { text } = await cluster.send('GET', { ...request, query, headers: { accept: '*/*' } });
    const [count, bytes] = [text.split('\n').length - 1, Buffer.byteLength(text)];
    // What `limitBytes` drops is the newest lines.
    if (bytes < MAX_BYTES * 0.9 || tailLines === 1) return { text, count, bytes, isWhole: count < tailLines };
    return { ...(await tail(Math.ceil(Math.min(count, tailLines) / 2) || 1)), isWhole: false };
  }
  const few = await tail(FEW_LINES);
  const fit = Math.min(most, Math.floor((MAX_BYTES * 0.7 * few.count) / few.bytes));
  return few.isWhole || fit <= few.count ? few : tail(fit);
}

/** Lines that are alike stand once, where the last of them stood. */
function folded(lines: string[], redact: Redact): string[] {
  // The frames of a stack differ by their numbers alone.
  const groups = groupedBy(lines.toReversed(), (line) => (/^\s/.test(line) ? line : patternOf(line)));
  const shown = [...groups.values()].map(([last, ...alike]) => {
    const line = redact(last, LINE_LENGTH);
    return alike.length > 0 ? `(${alike.length + 1} like this) ${line}` : line;
  });
  if (jsonLength(shown) <= ROOM) return shown.reverse();
  const newest = fitting(shown, ROOM - EARLIER_ROOM);
  const rest = shown.slice(newest.length);
  const errors = fitting(
    rest.filter((line) => /^\S/.test(line) && SOUNDS_BAD.test(line)),
    EARLIER_ROOM,
  );
  const mark = `[cut: ${howMany(rest.length - errors.length, 'earlier line')}, but for errors. Use contains to find one]`;
  return [...errors.reverse(), mark, ...newest.reverse()];
}

export function logsTool(scope: ClusterScope): HostedTool {
  return tool({
    name: 'logs',
    description: "The newest lines of a pod's log, with repeats folded.",
    input: z.object({
      namespace: namespaceArgument(),
      pod: z.string().min(1).max(320).describe('A pod, or a workload such as deployment/cart for one of its pods.'),
      container: z.string().max(63).describe('By default, the one in trouble, or else the main one.').optional(),
      previous: z.boolean().describe('The log of the run before the last restart.').optional(),
      since: timeArgument('By default, the whole log.'),
      contains: z.string().max(200).describe('Only lines that hold this text, in any case.').optional(),
    }),
    async run({ namespace, pod: named, container: wanted, previous, since, contains }, context) {
      const cluster = new Cluster(context, scope);
      const period = since ? periodOf({ since }, since) : undefined;
      const [pod, ...others] = await podsNamed(cluster, namespace, named);
      const unread = listed(
        others.map(({ metadata }) => metadata.name),
        5,
      );
      const { name, annotations } = pod.metadata;
      const all = [...pod.spec.containers, ...(pod.spec.initContainers ?? [])].map((one) => one.name);
      const main = all.find((one) => one === annotations?.['kubectl.kubernetes.io/default-container']) ?? all[0];
      const container = wanted || (podTrouble(pod)?.container ?? main);
      if (!all.includes(String(container)))
        throw new Refusal(`${name} has no container ${container}`, `It has: ${all.join(', ')}.`);

      const sinceSeconds = period && Math.ceil((period.to - period.from) / 1000);
      const path = cluster.path(PODS, namespace, name, 'log');
      const query = { container, previous: previous || undefined, sinceSeconds };
      const { text, isWhole } = await readTail(cluster, { path, query }, contains ? LINES_SEARCHED : LINES_READ);
      const stamps = text.match(STAMP) ?? [];
      const [from, to] = [stamps[0], stamps.at(-1)].map((stamp) => stamp?.replace(/\.\d+|\s/g, ''));
      // As one text, since a secret may span lines, and before `contains`, which could otherwise guess at one.
      const clean = context.redact(stripVTControlCharacters(text.replace(STAMP, '')));
      const lines = clean.split(/\r?\n/).filter((line) => line.trim());
      const matching = contains ? lines.filter((line) => line.toLowerCase().includes(contains.toLowerCase())) : lines;

      const extent = `${isWhole ? 'all' : 'the newest'} ${howMany(lines.length, 'line')}${from ? `, from ${from} to ${to}` : ''}`;
      const read = lines.length > 0 ? extent : `the container logged nothing${since ? ' in that period' : ''}`;
      return {
        now: isoTime(),
        pod: name,
        container,
        otherContainers: all.filter((one) => one !== container).join(', ') || undefined,
        restarts: pod.status.containerStatuses?.find((one) => one.name === container)?.restartCount,
        checked: contains && lines.length > 0 ? `${read}, of which ${matching.length} hold that text` : read,
        lines: folded(matching, context.redact),
        notChecked: unread ? `the other pods of ${named}: ${unread}` : undefined,
      };
    },
  });
}
