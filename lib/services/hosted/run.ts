import * as z from 'zod';
import { Failure, failureOfWrite } from '../../core/failure.ts';
import { type JsonObject, parseJsonExactly, stringifyJson } from '../../core/json.ts';
import type { PrepareCall, ToolCall, ToolResult } from '../../core/service.ts';
import type { Redactor } from '../../safety/redact/redactor.ts';
import { type ApiTarget, apiClient } from '../api-client.ts';
import { jsonResult } from '../json-result.ts';
import type { HostedTool, ToolContext } from './declaration.ts';
import { parseInput, refuseRespelt } from './input.ts';

interface Options {
  target: ApiTarget | undefined;
  redact: Redactor;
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

async function run(tool: HostedTool, input: unknown, call: ToolCall, { target, redact }: Options): Promise<ToolResult> {
  let hasChanged = false;
  const context: ToolContext = {
    principal: call.caller.principal,
    signal: call.signal,
    get api() {
      if (target) return apiClient(target, call, () => (hasChanged = true));
      throw new Error(`${call.tool} uses "api", and its service has none in the config`);
    },
  };
  try {
    return jsonResult(await tool.run(input, context), redact);
  } catch (error) {
    // That one request was refused says nothing of those before it.
    if (!(tool.writes && hasChanged && error instanceof Failure)) throw error;
    throw failureOfWrite(new Failure('bad_upstream', error.message, { cause: error.cause }));
  }
}

/** A tool that a team wrote in its config. */
export function hostedTool(tool: HostedTool, options: Options): PrepareCall {
  return async (call) => {
    const schema = tool.input ?? NO_INPUT;
    const input = await parseInput(schema, call.arguments);
    if (tool.rules?.length) await refuseRespelt(schema, call.arguments, input, tool.fixed);
    return { input: ifChanged(input, call.arguments), run: () => run(tool, input, call, options) };
  };
}
