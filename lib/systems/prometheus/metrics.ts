import { type Api, Refusal } from '../../services/hosted/toolkit.ts';
import { fitting, howMany, isoTime, listed, nearestNames, type Redact, ROOM } from '../answer.ts';
import { type MetricReading, selector, storedName } from './promql.ts';
import { askPrometheus, type Grid } from './series.ts';

// What metrics there are: to find one, and to say why a reading is empty.

const MAX_FOUND = 15;
const DAY = 86_400;

type Metadata = Record<string, { type: string; help: string }[]>;

interface Within {
  start: number;
  end: number;
  'match[]'?: string;
}

const labelNames = async (api: Api, within: Within): Promise<string[]> =>
  ((await askPrometheus<string[] | null>(api, ['labels'], { ...within })).data ?? []).filter(
    (name) => name !== '__name__',
  );

const labelValues = async (api: Api, name: string, within: Within): Promise<string[]> =>
  (await askPrometheus<string[] | null>(api, ['label', name, 'values'], { ...within })).data ?? [];

export async function findMetrics(api: Api, text: string, redact: Redact): Promise<object> {
  const end = Math.floor(Date.now() / 1000);
  const within = { start: end - DAY, end };
  const [names, { data: metadata }] = await Promise.all([
    labelValues(api, '__name__', within),
    askPrometheus<Metadata>(api, ['metadata'], { limit_per_metric: 1 }),
  ]);
  // "errors" should find error_ratio.
  const words = (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => word.replace(/(?<=...)s$/, ''));
  const scored = names.map((name) => {
    const [about] = [name, name.replace(/_(?:bucket|count|sum|total)$/, '')].flatMap((key) =>
      Object.hasOwn(metadata, key) ? (metadata[key] ?? []) : [],
    );
    const [inName, inHelp] = [name.toLowerCase(), about?.help.toLowerCase() ?? ''];
    const score = words.reduce((sum, word) => sum + (inName.includes(word) ? 3 : inHelp.includes(word) ? 2 : 0), 0);
    return { name, about, score };
  });
  const matching = scored
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score || a.name.length - b.name.length);
  const described = matching.slice(0, MAX_FOUND).map(async ({ name, about }) => ({
    metric: name,
    type: about?.type,
    help: about && redact(about.help, 160),
    labels: listed(await labelNames(api, { ...within, 'match[]': selector(name) }), 20),
  }));
  const metrics = fitting(await Promise.all(described), ROOM);
  return {
    now: isoTime(),
    checked: `the names and help of ${howMany(names.length, 'metric')} with data in the last day`,
    metrics,
    leftOut: matching.length > metrics.length ? `${matching.length - metrics.length} that match less well` : undefined,
    hint: matching.length === 0 ? `None holds any of those words. ${nearestNames(text, names)}`.trim() : undefined,
  };
}

/** Why a reading gave no series. It throws if the metric is unknown. */
export async function whyEmpty(api: Api, reading: MetricReading, { start, end }: Grid): Promise<string> {
  const metric = storedName(reading);
  const days = Math.ceil((end - start) / DAY) + 7;
  const wider = { start: end - days * DAY, end };
  const within = { ...wider, 'match[]': selector(metric) };
  if ((await labelValues(api, '__name__', within)).length === 0) {
    const near = nearestNames(reading.metric, await labelValues(api, '__name__', wider));
    const what = metric === reading.metric ? `metric ${metric}` : `histogram ${reading.metric}`;
    throw new Refusal(`Prometheus has had no ${what} in the last ${days} days`, near || 'Use find to look for it.');
  }
  const names = await labelNames(api, within);
  for (const [name, value] of Object.entries(reading.labels ?? {})) {
    if (!names.includes(name))
      return `The metric exists, but has no label ${name}. It has: ${listed(names) || 'none'}.`;
    const values = await labelValues(api, name, within);
    if (!values.includes(value))
      return `The metric exists, but no ${name} has that value. ${(values.length > 15 && nearestNames(value, values)) || `It has: ${listed(values)}.`}`;
  }
  const needs = reading.as && reading.as !== 'value' ? ', or too little for a rate' : '';
  return `The metric exists, but has no data for these labels in this period${needs}.`;
}
