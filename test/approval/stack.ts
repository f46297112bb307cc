import { beforeEach } from 'vitest';
import * as z from 'zod';
import { caller, hosted, remote, tool } from '../../lib/index.ts';
import { allItems } from '../../lib/platform/aws/table.ts';
import { startInProcess } from '../support/in-process.ts';
import { startRemoteServer } from '../support/remote-server.ts';
import { shared } from '../support/use.ts';

const beforeDeadline = { require: 'now < timestamp(args.matchers)', message: 'It is too late.' };

/** A stack with tools that need approval. `ran` has the arguments of each call that was carried out. */
export function approvalStack() {
  const stack = shared(async () => {
    const ran = [];
    const server = await startRemoteServer();
    const input = z.object({
      comment: z.string(),
      matchers: z.unknown().optional(),
      hours: z
        .number()
        .refine((hours) => hours !== 13, 'is unlucky')
        .default(1),
    });
    const write = { description: 'Changes an alert.', writes: true, input, run: (args) => ({ id: ran.push(args) }) };
    const tools = [
      tool({ ...write, name: 'silence', approval: 'caller' }),
      tool({ ...write, name: 'expire', approval: 'caller', rate: 1 }),
      tool({ ...write, name: 'page', approval: { by: ['platform'] } }),
      tool({ ...write, name: 'sign', approval: 'caller', fixed: { comment: caller('name') }, rules: [beforeDeadline] }),
      tool({ ...write, name: 'note', approval: 'none' }),
    ];
    const api = { url: server.url, credential: 'none' };
    const services = {
      alerts: hosted({ allow: ['oncall'], tools }),
      db: remote({ allow: ['oncall'], api, tools: { echo: { writes: true, approval: 'caller' } } }),
    };
    const settings = { NOTES_RATE_LIMIT: '10000' };
    const started = await startInProcess({ config: { services }, settings, now: () => Date.now() });
    const ask = (name, args, more) => started.call(name, args, { as: 'oncall-dev', service: 'alerts', ...more });
    return { ...started, ran, server, ask, stop: () => Promise.all([started.stop(), server.stop()]) };
  });
  beforeEach(async () => {
    stack.ran.length = 0;
    const { callers } = stack.tables;
    for await (const { pk } of allItems(callers, 'Scan', {})) await callers('DeleteItem', { Key: { pk } });
  });
  return stack;
}
