import { type Api, type ApiRequest, Refusal } from '../../services/hosted/toolkit.ts';
import { fitting, isoTime, jsonLength, sharedLabels } from '../answer.ts';
import type { Labels, TimeSpan } from '../arguments.ts';
import { extremeQuery } from './promql.ts';

const STEPS = 30;
const MAX_SERIES = 1500;
/** How often, at most, an expression is worked out in one period. */
const MAX_LOOKS = 3000;
const MIN_RESOLUTION = 5;

interface Reply<Data> {
  data: Data;
  warnings?: string[];
}

interface Matrix {
  result: { metric: Labels; values?: [number, string][] }[];
}

/** A period in seconds, cut into steps that end when it does. */
export interface Grid {
  start: number;
  end: number;
  step: number;
  resolution: number;
}

/** For each step: the value at its end, and the lowest and highest within it. NaN is a gap. */
interface Steps {
  labels: Labels;
  ends: number[];
  lows: number[];
  highs: number[];
}

interface Series {
  labels: Labels;
  first: number;
  last: number;
  min: number;
  max: number;
  maxAt: string;
  points: number[];
}

export function gridOf({ from, to }: TimeSpan): Grid {
  const [end, step] = [Math.floor(to / 1000), Math.ceil((to - from) / 1000 / STEPS)];
  const resolution = Math.max(Math.min(step, MIN_RESOLUTION), Math.ceil((step * STEPS) / MAX_LOOKS));
  return { start: end - step * STEPS, end, step, resolution };
}

export function askPrometheus<Data>(api: Api, path: string[], query?: ApiRequest['query']): Promise<Reply<Data>> {
  return api.get({ path: ['api', 'v1', ...path], query });
}

async function refuseTooMany(api: Api, expression: string): Promise<void> {
  const { data } = await askPrometheus<{ result: { value: [number, string] }[] }>(api, ['query'], {
    query: `count(${expression}\n)`,
  });
  const count = Number(data.result[0]?.value[1]);
  if (count > MAX_SERIES)
    throw new Refusal(
      `that is ${count} series, and at most ${MAX_SERIES} are read`,
      'Narrow it with labels, or sum with by.',
    );
}

async function readSteps(api: Api, expression: string, grid: Grid): Promise<[Steps[], warnings: string[]]> {
  const { start, end, step, resolution } = grid;
  const range = (query: string, from: number) =>
    askPrometheus<Matrix>(api, ['query_range'], { query, start: from, end, step });
  const extreme = (which: 'min' | 'max') => range(extremeQuery(which, expression, step, resolution), start + step);
  const [ends, lows, highs] = await Promise.all([range(expression, start), extreme('min'), extreme('max')]);
  const all = new Map<string, Steps>();
  const gaps = () => Array<number>(STEPS + 1).fill(Number.NaN);
  for (const [part, { data }] of [
    ['ends', ends],
    ['lows', lows],
    ['highs', highs],
  ] as const) {
    for (const { metric, values } of data.result) {
      if (!values) throw new Refusal('that is a native histogram, which this tool cannot read');
      const { __name__: _, ...labels } = metric;
      const key = JSON.stringify(Object.entries(labels).sort());
      const steps = all.get(key) ?? { labels, ends: gaps(), lows: gaps(), highs: gaps() };
      all.set(key, steps);
      for (const [time, value] of values)
        steps[part][Math.round((time - start) / step)] = Number(value.replace('Inf', 'Infinity'));
    }
  }
  return [[...all.values()], [...new Set([ends, lows, highs].flatMap(({ warnings = [] }) => warnings))]];
}

const known = (values: (number | undefined)[]): number[] =>
  values.filter((value): value is number => value !== undefined && !Number.isNaN(value));

/** A step is drawn by its end, unless the series went beyond both of its ends within it: then by that spike or dip. */
function pointAt({ ends, lows, highs }: Steps, at: number): number {
  const [end = Number.NaN, low = Number.NaN, high = Number.NaN] = [ends[at], lows[at], highs[at]];
  const edges = known([ends[at - 1], end]);
  if (edges.length === 0) return high;
  const [above, below] = [high - Math.max(...edges), Math.min(...edges) - low];
  if (above > 0 || below > 0) return above >= below ? high : low;
  return end;
}

function summed(steps: Steps, { start, step }: Grid): Series[] {
  const { labels, ends, lows, highs } = steps;
  const points = ends.map((_, at) => pointAt(steps, at));
  const values = known([...ends, ...lows, ...highs]);
  if (values.length === 0) return [];
  const [min, max] = [Math.min(...values), Math.max(...values)];
  const inOrder = known(ends).length > 0 ? known(ends) : known(points);
  const maxAt = isoTime((start + step * ends.findIndex((end, at) => end === max || highs[at] === max)) * 1000);
  return [{ labels, first: inOrder[0] ?? min, last: inOrder.at(-1) ?? max, min, max, maxAt, points }];
}

/** In turn: the one that moved most, the highest and the lowest. Which of them is bad depends on the metric. */
function byInterest(all: Series[]): Series[] {
  const movement = ({ min, max }: Series) => (max - min) / Math.max(Math.abs(max), Math.abs(min)) || 0;
  const orders = [
    all.toSorted((a, b) => movement(b) - movement(a) || b.max - a.max),
    all.toSorted((a, b) => b.max - a.max),
    all.toSorted((a, b) => a.min - b.min),
  ];
  return [...new Set(all.flatMap((_, at) => orders.flatMap((order) => order[at] ?? [])))];
}

/** JSON has neither NaN nor infinity. A whole number keeps its digits, since it may be a time or a count. */
function shownNumber(value: number): number | string | null {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? null : String(value);
  return Math.abs(value) >= 10_000 ? Math.round(value) : Number(value.toPrecision(5));
}

export interface Graph {
  labels?: Labels | undefined;
  series: object[];
  leftOut?: string | undefined;
  warnings?: string[] | undefined;
}

/** An expression's series, as many as fit in `room`. */
export async function graph(api: Api, expression: string, grid: Grid, room: number): Promise<Graph> {
  await refuseTooMany(api, expression);
  const [steps, warnings] = await readSteps(api, expression, grid);
  const all = steps.flatMap((one) => summed(one, grid));
  const [shared, ownLabels] = sharedLabels(all.length > 1 ? all.map(({ labels }) => labels) : []);
  const ranked = byInterest(all);
  const series = fitting(ranked, room - jsonLength(shared), ({ labels, maxAt, points, ...figures }) => ({
    labels: ownLabels(labels),
    ...Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, shownNumber(value)])),
    maxAt: figures.min < figures.max ? maxAt : undefined,
    points: points.map(shownNumber),
  }));
  const rest = ranked.slice(series.length);
  const [low, high] = [Math.min(...rest.map(({ min }) => min)), Math.max(...rest.map(({ max }) => max))].map(
    shownNumber,
  );
  return {
    labels: Object.keys(shared).length > 0 ? shared : undefined,
    series,
    leftOut:
      rest.length > 0
        ? `${rest.length} of ${all.length} series, all between ${low} and ${high}. Those shown moved most, or are the highest or lowest.`
        : undefined,
    warnings: warnings.length > 0 ? warnings.slice(0, 3) : undefined,
  };
}

/** What places each series' points in time. */
export function frameOf({ start, end, step }: Grid): object {
  return { now: isoTime(end * 1000), from: isoTime(start * 1000), stepSeconds: step };
}
