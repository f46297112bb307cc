import * as z from 'zod';
import { type HostedService, type HostedTool, Refusal, tool } from '../../services/hosted/toolkit.ts';
import { howMany, listed, nearestNames, ROOM } from '../answer.ts';
import { type Labels, labelsArgument, periodOf, timeArgument } from '../arguments.ts';
import { checkOptions, type SystemOptions, system } from '../system.ts';
import { findMetrics, whyEmpty } from './metrics.ts';
import { argumentsOf, filledQuery, LABEL_NAME, READINGS, readingQuery } from './promql.ts';
import { askPrometheus, frameOf, graph, gridOf } from './series.ts';

/** Two scrapes fit in it, at Prometheus' default of one a minute. */
const RATE_WINDOW = 150;
const MAX_RULES = 4;
const RESULT = 'For each series: first, last, min, max and 31 points that keep every spike. null is a gap.';

export interface PrometheusOptions extends SystemOptions {
  /** Your own PromQL, a tool for each. Each `$name` is an argument, which is filled in as a quoted string. */
  queries?: Record<string, { description: string; promql: string }>;
}

interface AlertingRule {
  name: string;
  query: string;
  state: string;
  duration: number;
  labels?: Labels;
}

const since = timeArgument('By default, 1h.');
const gridFor = (sent: string | undefined) => gridOf(periodOf({ since: sent }, '1h'));

const find = tool({
  name: 'find',
  description: 'Find Prometheus metrics by words in their names and help. Gives their types and labels.',
  input: z.object({ words: z.string().min(1).max(200).describe('Plain words, such as "disk free".') }),
  run: ({ words }, { api, redact }) => findMetrics(api, words, redact),
});

const read = tool({
  name: 'read',
  description: `Read a Prometheus metric over a period. ${RESULT}`,
  input: z.object({
    metric: z.string().regex(/^[a-zA-Z_:][\w:.-]{0,254}$/, "must be a metric's name alone. Send labels as labels"),
    labels: labelsArgument(LABEL_NAME, 'Only series whose labels have these exact values.').optional(),
    since,
    as: z.enum(READINGS).describe('rate is per second, for a counter. p50 to p99 are for a histogram.').optional(),
    by: z
      .array(
        z
          .string()
          .max(200)
          .refine((name) => LABEL_NAME.test(name), "must be a label's name"),
      )
      .max(10)
      .describe('Add up the series that share these labels.')
      .optional(),
  }),
  async run(reading, { api }) {
    const grid = gridFor(reading.since);
    const query = readingQuery(reading, Math.max(RATE_WINDOW, grid.resolution * 2));
    const shown = await graph(api, query, grid, ROOM - query.length);
    const hint = shown.series.length === 0 ? await whyEmpty(api, reading, grid) : undefined;
    return { ...frameOf(grid), query, ...shown, hint };
  },
});

const alert = tool({
  name: 'alert',
  description: `Read an alerting rule's own expression over a period. ${RESULT} A comparison has points only while it is true.`,
  input: z.object({ name: z.string().min(1).max(255).describe("The alert's name."), since }),
  async run({ name, since: sent }, { api, redact }) {
    const grid = gridFor(sent);
    const { data } = await askPrometheus<{ groups: { rules: AlertingRule[] }[] }>(api, ['rules'], {
      type: 'alert',
      exclude_alerts: true,
    });
    const all = data.groups.flatMap(({ rules }) => rules);
    const named = all
      .filter((rule) => rule.name === name)
      .sort((a, b) => Number(b.state === 'firing') - Number(a.state === 'firing'));
    if (named.length === 0) {
      const names = [...new Set(all.map((rule) => rule.name))];
      throw new Refusal(
        `Prometheus has no alerting rule ${name}`,
        nearestNames(name, names) || `It has: ${listed(names) || 'none'}.`,
      );
    }
    const chosen = named.slice(0, MAX_RULES);
    const rules = chosen.map(async ({ query, state, duration, labels }) => {
      const shown = await graph(api, query, grid, (ROOM - 300) / chosen.length - 350);
      const hint =
        shown.series.length === 0 ? 'The rule exists, but its expression gave nothing in this period.' : undefined;
      return { query: redact(query, 400), state, severity: labels?.severity, forSeconds: duration, ...shown, hint };
    });
    const leftOut =
      named.length > MAX_RULES ? `${howMany(named.length - MAX_RULES, 'more rule')} of that name` : undefined;
    return { ...frameOf(grid), rules: await Promise.all(rules), leftOut };
  },
});

function queryTool(name: string, description: string, promql: string): HostedTool {
  const values = argumentsOf(promql).map((one) => [one, z.string().min(1).max(1024).describe('An exact value.')]);
  return tool<Record<string, string | undefined>>({
    name,
    description,
    declaredAt: `queries.${name}`,
    input: z.object({ ...Object.fromEntries(values), since }) as z.ZodType<Record<string, string | undefined>>,
    async run(input, { api }) {
      const grid = gridFor(input.since);
      const query = filledQuery(promql, input);
      const shown = await graph(api, query, grid, ROOM - query.length);
      const hint = 'The query gave nothing in this period. To check a value, read one of its metrics with that label.';
      return { ...frameOf(grid), query, ...shown, hint: shown.series.length === 0 ? hint : undefined };
    },
  });
}

/**
 * Prometheus, or a server with its API. The model never writes PromQL.
 *
 * @example prometheus({ allow: ['oncall'], api: { url: 'https://prometheus.example.com', credential: 'none' } })
 */
export function prometheus(options: PrometheusOptions): HostedService {
  const text = z.string('is required').trim().min(1, 'cannot be empty');
  const promql = text.superRefine((value, context) => {
    try {
      argumentsOf(value);
    } catch (error) {
      context.addIssue((error as Error).message);
    }
  });
  checkOptions(prometheus, options, {
    queries: z.record(z.string(), z.strictObject({ description: text, promql })).optional(),
  });
  const own = Object.entries(options.queries ?? {}).map(([name, query]) =>
    queryTool(name, query.description, query.promql),
  );
  return system(options, [find, read, alert, ...own]);
}
