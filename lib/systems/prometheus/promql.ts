import type { Labels } from '../arguments.ts';

// All PromQL is written here. A value only ever stands in a quoted string.

/** Names that begin with two underscores are Prometheus' own: one could name a second metric. */
export const LABEL_NAME = /^(?!__)[a-zA-Z_]\w*$/;
export const READINGS = ['value', 'rate', 'p50', 'p90', 'p99'] as const;

/** A string, a comment, or a `$name` with the operator before it. */
const TOKEN =
  /(?<![=<>!])(=~|!~|!=|=|,)\s*(["']?)\$([a-zA-Z_]\w*)\2|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|#.*|\$/g;

/** JSON's escapes are among PromQL's. Its reader takes U+FFFD for a broken character, unless that is escaped too. */
export function stringLiteral(value: string): string {
  return JSON.stringify(value.toWellFormed()).replaceAll('\ufffd', '\\ufffd');
}

export function selector(metric: string, labels: Labels = {}): string {
  const matchers = Object.entries({ __name__: metric, ...labels }).map(
    ([name, value]) => `${name}=${stringLiteral(value)}`,
  );
  return `{${matchers}}`;
}

export interface MetricReading {
  metric: string;
  labels?: Labels | undefined;
  as?: (typeof READINGS)[number] | undefined;
  by?: string[] | undefined;
}

/** The metric that holds the samples: for a percentile, a histogram's buckets. */
export function storedName({ metric, as }: MetricReading): string {
  return as?.startsWith('p') ? `${metric.replace(/_bucket$/, '')}_bucket` : metric;
}

/** A rate is taken over `windowSeconds`. */
export function readingQuery(reading: MetricReading, windowSeconds: number): string {
  const { labels, as = 'value', by } = reading;
  const series = selector(storedName(reading), labels);
  const each = as === 'value' ? series : `rate(${series}[${windowSeconds}s])`;
  if (as.startsWith('p')) return `histogram_quantile(0.${as.slice(1)}, sum by (${['le', ...(by ?? [])]}) (${each}))`;
  return by ? `sum by (${by}) (${each})` : each;
}

/** The names of a team's query's arguments. It throws for a `$` that does not stand for a whole label value. */
export function argumentsOf(promql: string): string[] {
  const names = [...promql.matchAll(TOKEN)].flatMap(([token, , , name]) => {
    if (name === 'since') throw new Error('cannot use $since, which is the period of every query');
    if (name) return name;
    const isInside = !token.startsWith('#') && /^\$|\$\{?[a-zA-Z_]/.test(token);
    if (isInside) throw new Error(`can use $name only as a whole value, as in {job=$job}, and not in ${token}`);
    return [];
  });
  return [...new Set(names)];
}

/** After `=~` or `!~`, a value is escaped, so that it is still matched as it is written. */
export function filledQuery(promql: string, values: Record<string, string | undefined>): string {
  return promql.replace(TOKEN, (token, operator?: string, _quote?: string, name?: string) => {
    if (!operator || !name) return token;
    const value = String(values[name]);
    return (
      operator +
      stringLiteral(operator === ',' || operator.endsWith('~') ? value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&') : value)
    );
  });
}

/** The highest or lowest value of an expression in the last `seconds`. It is looked at every `resolution` seconds. */
export function extremeQuery(which: 'min' | 'max', expression: string, seconds: number, resolution: number): string {
  const isSelector = /^\{(?:\w+="(?:\\.|[^"\\])*",?)+\}$/.test(expression);
  // A selector's own samples are exact. The line break ends a comment.
  const range = isSelector ? `${expression}[${seconds}s]` : `(${expression}\n)[${seconds}s:${resolution}s]`;
  return `${which}_over_time(${range})`;
}
