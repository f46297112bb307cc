import { Readable } from 'node:stream';
import type { HttpBindings } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { stream } from 'hono/streaming';
import * as z from 'zod';
import { Failure } from '../../lib/core/failure.ts';
import { auditTrail } from '../../lib/stores/audit-trail.ts';
import { forget } from '../import/publishing/undo.ts';
import { filterWithActs, SEARCH_TOOL } from '../operate/audit/filter.ts';
import { type Period, parsePeriod } from '../operate/audit/period.ts';
import { buildTimeline } from '../operate/audit/timeline.ts';
import { countUsage, type Usage } from '../operate/audit/usage.ts';
import { restoreAccess, revokeAccess } from '../operate/callers.ts';
import { disableTools, enableTools } from '../operate/switches.ts';
import { importTarget, type Target } from '../project/target.ts';
import { warn } from '../terminal/output.ts';
import { explain } from './faults.ts';
import { type Line, withProgress } from './progress.ts';
import { type FindStack, forRequest } from './stack.ts';
import { approvalsView } from './views/approvals.ts';
import { auditView, writeCsv } from './views/audit.ts';
import { callersView } from './views/callers.ts';
import { differencesView } from './views/differences.ts';
import { gapsView } from './views/gaps.ts';
import { overview } from './views/overview.ts';
import { pinsView } from './views/pins.ts';
import { servicesView } from './views/services.ts';
import { rollBackAsShown, sourcesView } from './views/sources.ts';

const MAX_BODY_BYTES = 4096;

type Env = { Bindings: HttpBindings; Variables: { target: Target } };
type Route = (c: Context<Env>) => Response | Promise<Response>;

const caller = z.object({ id: z.string() });
const order = z.object({ name: z.string(), reason: z.string().optional() });
const importNumber = z.coerce.number().int();
const importPair = z.object({ source: z.string(), from: importNumber.optional(), to: importNumber });

function parsed<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const { data, error } = schema.safeParse(input);
  if (!error) return data;
  const faults = error.issues.map(({ path, message }) => `${path.join('.') || 'the body'}: ${message}`);
  throw new Failure('invalid_input', faults.join('; '));
}

function tooLarge(): never {
  throw new Failure('too_large', `the body is over ${MAX_BODY_BYTES} bytes`);
}

function view(read: (target: Target, query: Record<string, string>) => unknown): Route {
  return async (c) => c.json({ value: await read(c.var.target, c.req.query()) });
}

function change<Body>(schema: z.ZodType<Body>, make: (target: Target, body: Body) => Promise<unknown>): Route {
  return async (c) => {
    const body = parsed(schema, await c.req.json().catch(() => undefined));
    return c.json({ value: (await make(c.var.target, body)) ?? null });
  };
}

/** A view that reads a whole period of the audit trail, and reports its progress meanwhile. */
function usageView(read: (usage: Usage, target: Target, period: Period) => Promise<unknown>, tool?: string): Route {
  return (c) => {
    const { target } = c.var;
    const { until, since = until ? undefined : '7d' } = c.req.query();
    const period = parsePeriod({ since, until });
    c.header('content-type', 'application/x-ndjson');
    return stream(c, async (lines) => {
      const send = (line: Line<unknown>): Promise<unknown> => lines.writeln(JSON.stringify(line));
      const trail = auditTrail(target.tables.audit, { ...period, tool });
      try {
        const usage = await countUsage(withProgress(trail, period, (progress) => send({ progress })));
        await send({ value: await read(usage, target, period) });
      } catch (error) {
        await send({ error: explain(error) });
      }
    });
  };
}

async function exportCsv(c: Context<Env>): Promise<Response> {
  const { target } = c.var;
  const records = auditTrail(target.tables.audit, await filterWithActs(target, c.req.query()));
  async function* lines(): AsyncGenerator<string> {
    try {
      yield* writeCsv(records);
    } catch (error) {
      if (!c.req.raw.signal.aborted) warn(`notes-mcp: the CSV export failed: ${explain(error)}`);
      // A broken connection is what tells the browser that the file is not whole.
      c.env.outgoing.destroy();
    }
  }
  return c.body(Readable.toWeb(Readable.from(lines(), { objectMode: false })), 200, {
    'content-type': 'text/csv; charset=utf-8',
    'content-disposition': 'attachment; filename="audit.csv"',
  });
}

/** What the pages ask for. `folder` is the project's. */
export function consoleApi(findStack: FindStack, folder: string): Hono<Env> {
  const reads = {
    stack: view(({ url, services }) => ({ url, services })),
    overview: usageView(overview),
    gaps: usageView((usage, target) => gapsView(usage, target, folder), SEARCH_TOOL),
    audit: view(auditView),
    'audit.csv': exportCsv,
    timeline: view(async (target, query) => (await buildTimeline(target, query)).markdown.join('\n')),
    sources: view(sourcesView),
    callers: view(callersView),
    approvals: view(approvalsView),
    differences: view((target, query) => differencesView(target, parsed(importPair, query))),
    services: view(servicesView),
    pins: view((target) => pinsView(target, folder)),
  };
  const changes = {
    revoke: change(caller, (target, { id }) => revokeAccess(target, id)),
    restore: change(caller, (target, { id }) => restoreAccess(target, id)),
    disable: change(order, (target, { name, reason }) => disableTools(target, name, reason)),
    enable: change(order, (target, { name }) => enableTools(target, name)),
    rollback: change(importPair, rollBackAsShown),
    forget: change(z.object({ source: z.string() }), (target, { source }) =>
      forget(importTarget(target), source, 'all'),
    ),
  };
  const app = new Hono<Env>().use(bodyLimit({ maxSize: MAX_BODY_BYTES, onError: tooLarge })).use(async (c, next) => {
    c.set('target', forRequest(await findStack(), c.req.raw.signal));
    await next();
  });
  for (const [path, route] of Object.entries(reads)) app.get(`/${path}`, route);
  for (const [path, route] of Object.entries(changes)) app.post(`/${path}`, route);
  return app;
}
