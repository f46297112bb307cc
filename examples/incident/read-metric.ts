import { tool } from 'notes-mcp';
import * as z from 'zod';

const instantVector = z.object({
  data: z.object({
    result: z.array(z.object({ metric: z.record(z.string(), z.string()), value: z.tuple([z.number(), z.string()]) })),
  }),
});

/** The model names a metric and a host, and never writes PromQL. */
export const readMetric = tool({
  name: 'read',
  description: 'The current value of a Prometheus metric on one host.',
  input: z.object({
    metric: z.string().regex(/^[a-zA-Z_:][\w:]{0,199}$/),
    instance: z.string().regex(/^[\w.:-]{1,253}$/),
  }),
  async run({ metric, instance }, { api }) {
    const query = `{__name__="${metric}",instance="${instance}"}`;
    const { data } = await api.get({ path: ['query'], query: { query } }, instantVector);
    return data.result.map(({ metric: labels, value: [, value] }) => ({ labels, value }));
  },
});
