import * as z from 'zod';
import {
  type Api,
  type HostedService,
  type HostedTool,
  type Preview,
  Refusal,
  tool,
} from '../../services/hosted/toolkit.ts';
import { howMany, isoTime } from '../answer.ts';
import { type Labels, labelsArgument } from '../arguments.ts';
import {
  type ActionOptions,
  actionSchema,
  actionsSchema,
  checkOptions,
  type SystemOptions,
  system,
} from '../system.ts';
import { ALERT_LABEL, alertsWith, findSilence, listAlerts, type Silence } from './alerts.ts';

const MAX_MINUTES = 240;

export interface AlertmanagerOptions extends SystemOptions {
  /** The writes that exist. A silence lasts at most `maxMinutes`, by default 240. */
  actions?: { silence?: ActionOptions & { maxMinutes?: number }; unsilence?: ActionOptions };
}

/** As in "DiskFull on db-1". */
function inWords(matchers: Silence['matchers']): string {
  const isPlain = ({ isRegex, isEqual = true }: Silence['matchers'][number]) => !isRegex && isEqual;
  const [alert, host] = ['alertname', 'instance'].map((name) =>
    matchers.find((one) => one.name === name && isPlain(one)),
  );
  const others = matchers
    .filter((one) => one !== alert && one !== host)
    .map(
      ({ name, value, isRegex, isEqual = true }) =>
        `${name}${isEqual ? '=' : '!'}${isRegex ? '~' : isEqual ? '' : '='}${value}`,
    );
  const where = [host && `on ${host.value}`, others.length > 0 && `with ${others.join(', ')}`].filter(Boolean);
  return `${alert?.value ?? 'every alert'} ${where.join(' ') || 'everywhere'}`;
}

/** In order, so that an approved call has the same preview however its labels are ordered the second time. */
function matchersFor(labels: Labels): Silence['matchers'] {
  return Object.entries(labels)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, value]) => ({ name, value, isRegex: false, isEqual: true }));
}

async function previewSilence(api: Api, labels: Labels, minutes: number): Promise<Preview> {
  const { length } = await alertsWith(api, labels);
  return {
    summary: `Silence ${inWords(matchersFor(labels))} for ${howMany(minutes, 'minute')}: ${howMany(length, 'alert')}`,
  };
}

function silenceTool(maxMinutes: number): HostedTool {
  return tool({
    name: 'silence',
    description: "Silence alerts from now on, in the caller's name.",
    input: z.object({
      labels: labelsArgument(ALERT_LABEL, 'Exact values: the alertname, and others such as instance to narrow it.')
        .refine((labels) => Boolean(labels.alertname), 'must hold the alertname')
        // To Alertmanager, that would be every alert without the label.
        .refine((labels) => !Object.values(labels).includes(''), 'cannot hold an empty value'),
      minutes: z.int().min(1).max(maxMinutes),
      comment: z.string().min(1).max(1000).describe('Why.'),
    }),
    preview: ({ labels, minutes }, { api }) => previewSilence(api, labels, minutes),
    async run({ labels, minutes, comment }, { api, principal }) {
      const { summary } = await previewSilence(api, labels, minutes);
      const [startsAt, endsAt] = [isoTime(), isoTime(Date.now() + minutes * 60_000)];
      const body = { matchers: matchersFor(labels), startsAt, endsAt, createdBy: principal.name, comment };
      const { silenceID } = await api.post<{ silenceID: string }>({ path: ['api', 'v2', 'silences'], body });
      return { now: startsAt, done: summary, id: silenceID, until: endsAt };
    },
  });
}

async function previewEnd(api: Api, id: string): Promise<Preview> {
  const silence = await findSilence(api, id);
  if (!silence) throw new Refusal('there is no such silence', "The tool list gives each silenced alert's silences.");
  if (silence.status.state === 'expired')
    throw new Refusal(`that silence ended at ${isoTime(silence.endsAt)}`, 'Nothing was changed.');
  return { summary: `End the silence of ${inWords(silence.matchers)}, which ${silence.createdBy} made` };
}

const unsilence = tool({
  name: 'unsilence',
  description: 'End a silence now.',
  input: z.object({ id: z.string().regex(/^[\da-f-]{36}$/, "must be a silence's id, as list gives it") }),
  preview: ({ id }, { api }) => previewEnd(api, id),
  async run({ id }, { api }) {
    const { summary } = await previewEnd(api, id);
    await api.delete({ path: ['api', 'v2', 'silence', id] });
    return { now: isoTime(), done: summary };
  },
});

/**
 * Alertmanager: what fires, and silences in the caller's name.
 *
 * @example alertmanager({ allow: ['oncall'], api: { url, credential: 'none' }, actions: { silence: {} } })
 */
export function alertmanager(options: AlertmanagerOptions): HostedService {
  const maxMinutes = z.int('must be a whole number').min(1, 'must be at least 1').optional();
  checkOptions(alertmanager, options, {
    actions: actionsSchema({ silence: actionSchema({ maxMinutes }), unsilence: actionSchema() }),
  });
  const silence = silenceTool(options.actions?.silence?.maxMinutes ?? MAX_MINUTES);
  return system(options, [listAlerts], [silence, unsilence], options.actions);
}
