import * as z from 'zod';
import { type Api, tool } from '../../services/hosted/toolkit.ts';
import {
  fitting,
  groupedBy,
  howMany,
  isoTime,
  listed,
  nearestNames,
  type Redact,
  ROOM,
  sharedLabels,
} from '../answer.ts';
import { type Labels, labelsArgument } from '../arguments.ts';

export const ALERT_LABEL = /^[a-zA-Z_]\w*$/;
/** From the least urgent. Any other severity counts as a warning. */
const SEVERITIES = [
  /^none$/i,
  /^(?:info|low|minor|ticket|(?:p|sev)[45])/i,
  /^warn/i,
  /^(?:error|high|major|(?:p|sev)2)/i,
  /^(?:page|crit|emerg|(?:p|sev)[01])/i,
];
const MAX_GROUPS = 20;
const EACH_ROOM = 500;

interface Alert {
  labels: Labels;
  annotations: Labels;
  startsAt: string;
  status: { silencedBy: string[]; inhibitedBy: string[] };
}

export interface Silence {
  id: string;
  matchers: { name: string; value: string; isRegex: boolean; isEqual?: boolean }[];
  endsAt: string;
  createdBy: string;
  comment: string;
  status: { state: string };
}

/** Every version reads a plain value in a filter alike. Other values are matched here alone, and never sent. */
export async function alertsWith(api: Api, labels: Labels): Promise<Alert[]> {
  const wanted = Object.entries(labels);
  const filter = wanted.filter(([, value]) => /^[\w.:/-]+$/.test(value)).map(([name, value]) => `${name}="${value}"`);
  const alerts = await api.get<Alert[]>({ path: ['api', 'v2', 'alerts'], query: { filter } });
  return alerts.filter((alert) => wanted.every(([name, value]) => (alert.labels[name] ?? '') === value));
}

export function findSilence(api: Api, id: string): Promise<Silence | undefined> {
  return api.find({ path: ['api', 'v2', 'silence', id] });
}

/** Alerts of one name, which are all silenced, or inhibited, in the same way. */
type Group = [Alert, ...Alert[]];

function urgency([{ labels, status }]: Group): number {
  const isHeard = status.silencedBy.length + status.inhibitedBy.length === 0;
  const rank = SEVERITIES.findIndex((severity) => severity.test(labels.severity ?? ''));
  return (isHeard ? 10 : 0) + (rank < 0 ? 2 : rank);
}

async function shownGroup(group: Group, api: Api, redact: Redact): Promise<object> {
  const [{ annotations, startsAt, status }] = group;
  const { summary, description, message, runbook_url, runbook } = annotations;
  const [{ alertname, ...labels }, ownLabels] = sharedLabels(group.map((alert) => alert.labels));
  const each = fitting(group, EACH_ROOM, (alert) => ({
    labels: ownLabels(alert.labels),
    since: isoTime(alert.startsAt),
  }));
  const brief = (text: string | undefined) => text && redact(text, 240);
  const silences = await Promise.all(status.silencedBy.slice(0, 3).map((id) => findSilence(api, id)));
  const silenced = silences.flatMap((one) =>
    one ? { id: one.id, by: one.createdBy, until: isoTime(one.endsAt), comment: brief(one.comment) } : [],
  );
  return {
    alertname,
    labels,
    since: isoTime(startsAt),
    summary: brief(summary),
    description: brief(description ?? message),
    runbook: runbook_url ?? runbook,
    ...(group.length > 1 && { count: group.length, [each.length < group.length ? 'oldest' : 'each']: each }),
    silenced: silenced.length > 0 ? silenced : undefined,
    inhibited: status.inhibitedBy.length > 0 || undefined,
  };
}

function whyNone(labels: Labels, all: Alert[]): string {
  if (all.length === 0) return 'No alert is firing.';
  const faults = Object.entries(labels).flatMap(([name, value]) => {
    const values = [...new Set(all.flatMap((alert) => alert.labels[name] ?? []))];
    if (values.length === 0) return `None has a label ${name}.`;
    if (values.includes(value)) return [];
    return `For ${name}: ${(values.length > 15 && nearestNames(value, values)) || `${listed(values)}.`}`;
  });
  return [`${howMany(all.length, 'alert')} firing, and none with all of those labels.`, ...faults].join(' ');
}

export const listAlerts = tool({
  name: 'list',
  description:
    "The alerts that are firing: since when, their runbook's link, and who silenced them. A runbook's link, or an alert's name, opens a note.",
  input: z.object({
    labels: labelsArgument(ALERT_LABEL, 'Only alerts whose labels have these exact values.').optional(),
  }),
  async run({ labels = {} }, { api, redact }) {
    const found = await alertsWith(api, labels);
    found.sort((a, b) => Date.parse(a.startsAt) - Date.parse(b.startsAt));
    const keyOf = ({ labels: { alertname, severity }, status }: Alert) =>
      JSON.stringify([alertname, severity, status.silencedBy, status.inhibitedBy.length > 0]);
    const groups = [...groupedBy(found, keyOf).values()].reverse().sort((a, b) => urgency(b) - urgency(a));
    const shown = await Promise.all(groups.slice(0, MAX_GROUPS).map((group) => shownGroup(group, api, redact)));
    const alerts = fitting(shown, ROOM - 400);
    const rest = groups.slice(alerts.length).map((group) => `${group[0].labels.alertname} (${group.length})`);
    const all = found.length === 0 && Object.keys(labels).length > 0 ? await alertsWith(api, {}) : found;
    return {
      now: isoTime(),
      firing: found.length,
      alerts,
      leftOut: rest.length > 0 ? `${listed(rest, 20)}. Send an alertname in labels to see one.` : undefined,
      hint: found.length === 0 ? whyNone(labels, all) : undefined,
    };
  },
});
