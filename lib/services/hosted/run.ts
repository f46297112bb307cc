import * as z from 'zod';
import type { MadePreview } from '../../core/approval.ts';
import { Failure, failureOfWrite } from '../../core/failure.ts';
import { type JsonObject, parseJsonExactly, stringifyJson } from '../../core/json.ts';
import type { PrepareCall, Service, ToolCall, ToolResult } from '../../core/service.ts';
import { groupsAsNamed } from '../../identity/policy.ts';
import { cutText } from '../../safety/cut.ts';
import type { Redactor } from '../../safety/redact/redactor.ts';
import { type ApiTarget, apiClient, type Reach } from '../api-client.ts';
import { isJudged } from '../declaration.ts';
import { jsonResult } from '../json-result.ts';
import type { HostedTool, ToolContext } from './declaration.ts';
import { parseInput, refuseAltered } from './input.ts';
import { showPreview } from './preview.ts';

interface Options {
  target: ApiTarget | undefined;
  redact: Redactor;
  /** All of the config's. */
  services: readonly Service[];
}

const NO_INPUT = z.object({});

/** For the audit: what the tool's schema made of the arguments, if that is other JSON than they were. */
function ifChanged(input: unknown, args: JsonObject): unknown {
  try {
    const text = stringifyJson(input);
    return text === stringifyJson(args) ? undefined : parseJsonExactly(text);
  } catch {
    return undefined;
  }
}

function contextOf(call: ToolCall, { target, redact, services }: Options, reach: Reach): ToolContext {
  return {
    principal: call.caller.principal,
    groups: groupsAsNamed(call.caller.principal, services),
    redact: (text, length = Number.POSITIVE_INFINITY) => cutText(redact(text), length),
    signal: call.signal,
    deadline: call.deadline,
    get api() {
      if (target) return apiClient(target, call, reach);
      throw new Error(`${call.tool} uses "api", and its service has none in the config`);
    },
  };
}

async function preview(tool: HostedTool, input: unknown, call: ToolCall, options: Options): Promise<MadePreview> {
  const context = contextOf(call, options, { isPreview: true, changes: 0 });
  return showPreview(await tool.preview?.(input, context), options.redact);
}

async function run(tool: HostedTool, input: unknown, call: ToolCall, options: Options): Promise<ToolResult> {
  const reach = { writes: tool.writes, changes: 0 };
  const context = contextOf(call, options, reach);
  try {
    return jsonResult(await tool.run(input, context), options.redact);
  } catch (error) {
    // That one request was refused says nothing of those before it.
    if (!(tool.writes && reach.changes > 0 && error instanceof Failure)) throw error;
    throw failureOfWrite(new Failure('bad_upstream', error.message, { cause: error.cause }));
  }
}

/** A tool that a team wrote in its config. */
export function hostedTool(tool: HostedTool, options: Options): PrepareCall {
  return async (call) => {
    const schema = tool.input ?? NO_INPUT;
    const input = await parseInput(schema, call.arguments);
    if (isJudged(tool)) refuseAltered(call.arguments, input);
    return {
      input: ifChanged(input, call.arguments),
      run: () => run(tool, input, call, options),
      preview: tool.preview && (() => preview(tool, input, call, options)),
    };
  };
}
