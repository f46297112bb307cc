import * as z from 'zod';
import { type HostedTool, type Preview, Refusal, type ToolContext, tool } from '../../services/hosted/toolkit.ts';
import { fitting, howMany, isoTime, type Redact } from '../answer.ts';
import type { ActionOptions } from '../system.ts';
import { Cluster, type ClusterScope, namespaceArgument, Refused } from './cluster.ts';
import { kindAndName } from './kinds.ts';
import { selectorOf } from './logs.ts';
import { type ApiResource, DAEMON_SETS, DEPLOYMENTS, STATEFUL_SETS, spelt, type Workload } from './objects.ts';
import { CAUSE, differences, holderOfRevisions, listRevisions } from './revisions.ts';

const MAX_REPLICAS = 1000;
/** Well within what a preview may hold. */
const MAX_CHANGES = 40;
const CHANGES_ROOM = 8000;

export type Actions = Partial<Record<'restart' | 'scale' | 'rollback', ActionOptions>>;

/** The workload that an action names, as it is now. */
interface Subject {
  cluster: Cluster;
  resource: ApiResource;
  workload: Workload;
  /** As in `shop/cart` and `shop/statefulset/db`. */
  title: string;
}

/** The same plan is shown to the approver and carried out. */
interface Plan extends Preview {
  /** A list is a JSON Patch, and an object a merge patch. */
  patch: object;
  subresource?: string;
}

async function subjectOf(cluster: Cluster, namespace: string, sent: string, terms?: ActionOptions): Promise<Subject> {
  const [resource, name] = kindAndName(sent, [DEPLOYMENTS, STATEFUL_SETS, DAEMON_SETS]);
  const plain = resource === DEPLOYMENTS ? name : spelt({ kind: resource.kind, name });
  // Otherwise "deploy/cart" would pass a rule against "cart".
  if (sent !== plain && terms?.rules?.some((rule) => /\bname\b/.test(rule.require)))
    throw new Refusal('this action has a rule on name, which takes one spelling', `Send it as "${plain}".`);
  const workload = await cluster.json<Workload>({ path: cluster.path(resource, namespace, name) }).catch((error) => {
    if (!(error instanceof Refused && error.status === 404) || sent.includes('/')) throw error;
    throw new Refusal(error.message, `For another kind, send statefulset/${name} or daemonset/${name}.`);
  });
  return { cluster, resource, workload, title: `${namespace}/${plain}` };
}

/** How a new pod template reaches the pods, as words to end a summary. */
function howReplaced({ workload: { spec }, title }: Subject): string {
  if (spec.paused) throw new Refusal(`${title} is paused, so no pod would change`, 'Its owners must resume it first.');
  const { type } = spec.strategy ?? spec.updateStrategy ?? {};
  if (type === 'OnDelete')
    throw new Refusal(`${title} has the strategy OnDelete, so no pod would change`, 'A person must delete its pods.');
  return type === 'Recreate' ? ': all its pods stop before new ones start' : '';
}

function planRestart(subject: Subject): Plan {
  const annotations = { 'kubectl.kubernetes.io/restartedAt': new Date().toISOString() };
  return {
    summary: `Restart ${subject.title}${howReplaced(subject) || ': its pods are replaced in turn'}`,
    patch: { spec: { template: { metadata: { annotations } } } },
  };
}

interface Autoscaler {
  metadata: { name: string };
  spec: { scaleTargetRef: { kind: string; name: string } };
}

async function planScale(
  { cluster, resource, workload, title }: Subject,
  { replicas }: { replicas: number },
): Promise<Plan> {
  const { metadata, spec } = workload;
  if (resource === DAEMON_SETS) throw new Refusal(`${title} has one pod on each node, and cannot be scaled`);
  if (spec.replicas === replicas)
    throw new Refusal(`${title} already has ${howMany(replicas, 'replica')}`, 'Nothing was changed.');
  const autoscalers = { ...DEPLOYMENTS, group: 'autoscaling', plural: 'horizontalpodautoscalers' };
  const all = await cluster.list<Autoscaler>(autoscalers, metadata.namespace).catch(cluster.orGap(autoscalers));
  const own = all.find(({ spec: { scaleTargetRef: it } }) => it.kind === resource.kind && it.name === metadata.name);
  return {
    summary: `Scale ${title} from ${spec.replicas} to ${replicas}${own ? `. The autoscaler ${own.metadata.name} may undo it` : ''}`,
    changes: [{ name: 'replicas', from: spec.replicas, to: replicas }],
    subresource: 'scale',
    patch: { spec: { replicas } },
  };
}

async function planRollback(
  subject: Subject,
  { revision: wanted }: { revision?: number },
  redact: Redact,
): Promise<Plan> {
  const { cluster, resource, workload, title } = subject;
  const { namespace, uid, generation = 0, annotations = {} } = workload.metadata;
  const ending = howReplaced(subject);
  // Until then its newest revision is not numbered, and "the one before" would be two back.
  if ((workload.status.observedGeneration ?? 0) < generation)
    throw new Refusal(`Kubernetes has not yet taken up the last change of ${title}`, 'Retry in a moment.');
  const revisions = (await listRevisions(cluster, holderOfRevisions(resource), namespace, selectorOf(workload)))
    .filter(({ owner }) => owner.uid === uid)
    .map((one) => ({ ...one, number: Math.max(...one.numbers) }))
    .sort((a, b) => b.number - a.number);
  if (cluster.notChecked)
    throw new Refusal(`not all revisions of ${title} could be read in time`, 'Retry in a moment.');
  const [current, previous] = revisions;
  const target = wanted ? revisions.find(({ numbers }) => numbers.includes(wanted)) : previous;
  if (!target || !current) {
    const kept = `It keeps the revisions: ${revisions.map(({ number }) => number).join(', ') || 'none'}.`;
    throw new Refusal(`${title} has no ${wanted ? `revision ${wanted}` : 'earlier revision'}`, kept);
  }
  if (target === current) throw new Refusal(`${title} already runs revision ${wanted}`, 'Nothing was changed.');

  const all = differences(workload.spec.template, target.template, redact);
  const changes = fitting(all.slice(0, MAX_CHANGES), CHANGES_ROOM);
  const more = all.length > changes.length ? `. ${all.length - changes.length} more changes are not shown` : '';
  return {
    summary: `Roll ${title} back from revision ${current.number} to ${wanted ?? target.number}${ending}${more}`,
    changes,
    patch: [
      { op: 'test', path: '/metadata/generation', value: generation },
      { op: 'replace', path: '/spec/template', value: target.template },
      // As kubectl does. The controller would otherwise give the old revision the cause of the bad one.
      { op: 'add', path: '/metadata/annotations', value: { ...annotations, [CAUSE]: target.cause } },
    ],
  };
}

export function actionTools(scope: ClusterScope, actions: Actions): HostedTool[] {
  function action<Shape extends z.ZodRawShape>(
    name: keyof Actions,
    description: string,
    more: Shape,
    plan: (subject: Subject, input: z.infer<z.ZodObject<Shape>>, redact: Redact) => Plan | Promise<Plan>,
  ): HostedTool {
    type Input = z.infer<z.ZodObject<Shape>> & { namespace: string; name: string };
    const workload = z.string().min(1).max(320).describe("A Deployment's name, or statefulset/NAME or daemonset/NAME.");
    async function planned(input: Input, context: ToolContext): Promise<Subject & Plan> {
      const subject = await subjectOf(new Cluster(context, scope), input.namespace, input.name, actions[name]);
      return { ...subject, ...(await plan(subject, input, context.redact)) };
    }
    return tool<Input>({
      name,
      description,
      input: z.object({ namespace: namespaceArgument(), name: workload, ...more }) as z.ZodType as z.ZodType<Input>,
      preview: (input, context) => planned(input, context).then(({ summary, changes }) => ({ summary, changes })),
      async run(input, context) {
        const { cluster, resource, workload, summary, changes, patch, subresource } = await planned(input, context);
        const path = cluster.path(
          resource,
          input.namespace,
          workload.metadata.name,
          ...(subresource ? [subresource] : []),
        );
        const headers = { 'content-type': `application/${Array.isArray(patch) ? 'json' : 'merge'}-patch+json` };
        await cluster.send('PATCH', { path, query: { fieldManager: 'notes-mcp' }, headers, body: patch });
        const next = 'The pods change over the next minutes. Call problems to see whether they become ready.';
        return { now: isoTime(), done: summary, changed: changes && fitting(changes, 2000), next };
      },
    });
  }
  const revision = z.int().min(1).describe('As changes numbers it. By default, the one before the current.').optional();
  return [
    action('restart', "Replace a workload's pods, as kubectl rollout restart does.", {}, planRestart),
    action('scale', "Set the number of a workload's pods.", { replicas: z.int().min(0).max(MAX_REPLICAS) }, planScale),
    action('rollback', "Bring back an earlier revision of a workload's pods.", { revision }, planRollback),
  ];
}
