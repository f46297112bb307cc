// One fresh instance of the MCP Lambda, run as a bundle in a process of its own. Its last line is what it measured.
import type { LambdaHandler } from '../../lib/platform/lambda.ts';
import { httpEvent, lambdaContext, toolCall } from '../../test/support/events.ts';
import { cpuMs, peakMegabytes } from './usage.ts';

export interface Measured {
  /** From the start of the process to the first answer. */
  coldMs: number;
  /** The most resident memory by the first answer, and by the last. */
  coldMb: number;
  peakMb: number;
  warmMs: number[];
  /** The same searches by the clock, which takes in a cluster's work. */
  clockMs: number[];
}

/** The real bundle, which is built into this one's folder. */
const { handler }: { handler: LambdaHandler } = await import(new URL('mcp.mjs', import.meta.url).href);

async function search(query: string): Promise<number> {
  const headers = { 'content-type': 'application/json' };
  const event = httpEvent({ path: '/mcp', headers, body: toolCall('search_notes_tool', { query }) });
  const { body } = await handler(event, lambdaContext());
  const total: number | undefined = JSON.parse(body).result?.structuredContent?.total;
  if (total === undefined) throw new Error(`the search failed: ${body}`);
  return total;
}

const [first = '', ...queries] = process.argv.slice(2);
if ((await search(first)) === 0) throw new Error('the first search found nothing');
const coldMs = cpuMs();
const coldMb = peakMegabytes();

const [warmMs, clockMs]: [number[], number[]] = [[], []];
for (const query of queries) {
  const [startedAt, clockAt] = [cpuMs(), performance.now()];
  await search(query);
  warmMs.push(cpuMs() - startedAt);
  clockMs.push(performance.now() - clockAt);
}
const measured: Measured = { coldMs, warmMs, clockMs, coldMb, peakMb: peakMegabytes() };
console.log(JSON.stringify(measured));
