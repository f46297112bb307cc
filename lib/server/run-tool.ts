import { setMaxListeners } from 'node:events';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { Failure, failureOfWrite, RETRY } from '../core/failure.ts';
import { withFixed, withoutFixed } from '../core/fixed.ts';
import type { JsonObject } from '../core/json.ts';
import type { Listing } from '../core/lock.ts';
import type { Caller } from '../core/principal.ts';
import { REPORT_KEY, type Report } from '../core/rpc/private-hop.ts';
import type { PrepareCall, Service, ToolCall, ToolResult } from '../core/service.ts';
import type { Telemetry } from '../core/telemetry.ts';
import { mayCall, notAllowed } from '../identity/policy.ts';
import { settleArguments } from '../safety/arguments.ts';
import { failedTool } from '../safety/failed-tool.ts';
import type { Redactor } from '../safety/redact/redactor.ts';
import { schemaFaults } from '../safety/schema-faults.ts';
import { withDefaults } from '../safety/stated-defaults.ts';

/** One service of the MCP Lambda. */
export interface Served {
  service: Service;
  listing: Listing;
  /** The code of each tool, by its name. */
  code: ReadonlyMap<string, PrepareCall>;
  /** For a service that acts with the caller's own account. It fails if they have none, before any tool's code runs. */
  requireAccount?: ((caller: Caller) => Promise<unknown>) | undefined;
  /** The error of a call that passes its deadline, if the service has its own words for that. */
  tooSlow?: string;
}

export interface Attempt extends Omit<ToolCall, 'signal' | 'deadline'> {
  timeoutMs: number;
  /** The tool is only to say what it would do. */
  isPreview?: boolean;
  /** What ties a log line to its request. */
  logFields: JsonObject;
}

interface Options {
  contact: string;
  redact: Redactor;
  telemetry: Telemetry;
}

/** At the deadline the signal aborts, and the call fails whether or not the tool listens. */
function within<Value>(timeoutMs: number, late: string, work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
  const controller = new AbortController();
  // A tool may have many requests under way, and each listens.
  setMaxListeners(0, controller.signal);
  return new Promise((resolve, reject) => {
    function giveUp(): void {
      const failure = new Failure('timed_out', late, { hint: RETRY });
      reject(failure);
      controller.abort(failure);
    }
    const timer = setTimeout(giveUp, Math.max(timeoutMs, 0));
    work(controller.signal)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

function succeeded({ texts, structured }: ToolResult): CallToolResult {
  return {
    content: texts.map((text) => ({ type: 'text', text })),
    ...(structured && { structuredContent: structured }),
  };
}

/** What the tools of every service get without asking: `allow`, a check of the arguments, a deadline, safe errors and a report. */
export function toolRunner({
  contact,
  redact,
  telemetry,
}: Options): (served: Served, attempt: Attempt) => Promise<CallToolResult> {
  return async ({ service, listing, code, requireAccount, tooSlow }, { timeoutMs, logFields, isPreview, ...call }) => {
    const isCalled = ({ name }: { name: string }): boolean => name === call.tool;
    const [tool, definition, prepare] = [
      service.tools.find(isCalled),
      listing.tools.find(isCalled),
      code.get(call.tool),
    ];
    const report: Report = { outcome: 'ok', reason: null, notBegun: true };
    const _meta = { [REPORT_KEY]: report };
    try {
      const { principal } = call.caller;
      if (!tool || !definition || !prepare || !mayCall(principal, service, tool)) {
        throw notAllowed(principal, call.tool, contact);
      }
      // The fixed arguments are filled in again, from this Lambda's own reading of the token.
      const chosen = settleArguments(
        withoutFixed(call.arguments, tool.fixed),
        definition.inputSchema,
        // What is left of the search "not null" is a word.
        { ...tool, literal: tool.literal ?? tool.searches },
        schemaFaults,
      );
      const given = withFixed(chosen, tool.fixed, principal);
      const args =
        tool.fullSchema && service.kind === 'hosted' ? withDefaults(given, tool.fullSchema, schemaFaults, true) : given;
      const deadline = Date.now() + timeoutMs;
      const result = await within(timeoutMs, tooSlow ?? `${call.tool} did not finish in time`, async (signal) => {
        const { input, run, preview } = await prepare({ ...call, arguments: args, signal, deadline });
        await requireAccount?.(call.caller);
        if (isPreview) {
          report.preview = await preview?.();
          return { texts: [] };
        }
        // The caller has been told by now that the tool never began.
        signal.throwIfAborted();
        Object.assign(report, { notBegun: false, input });
        return run();
      });
      report.details = result.details;
      return { ...succeeded(result), _meta };
    } catch (error) {
      const failure =
        tool?.policy.writes && !report.notBegun ? failureOfWrite(Failure.from(error)) : Failure.from(error);
      Object.assign(report, {
        outcome: failure.kind.outcome,
        reason: redact(failure.message),
        url: failure.fields?.url,
        // A hosted tool's own code may have acted before it refused.
        notDone: failure.notDone || (failure.kind.outcome === 'refused' && service.kind !== 'hosted'),
      });
      return { ...failedTool(failure, { redact, telemetry, logFields: { ...logFields, tool: call.tool } }), _meta };
    }
  };
}
