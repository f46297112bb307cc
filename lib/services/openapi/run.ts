import { Failure } from '../../core/failure.ts';
import { type JsonObject, nestsDeeperThan, parseJson } from '../../core/json.ts';
import type { PrepareCall, ToolCall, ToolResult } from '../../core/service.ts';
import { tooLarge } from '../../safety/cut.ts';
import { type ApiTarget, apiSender } from '../api-client.ts';
import { readJson } from '../api-reply.ts';
import type { EncodedRequest } from '../api-request.ts';
import { jsonResult, MAX_DEPTH } from '../json-result.ts';
import type { CompiledTool } from './compiled.ts';
import { keepFields } from './fields.ts';
import { guarded } from './guard.ts';
import { NO_WAY_ON, nextPage } from './next-page.ts';
import { pageSigns } from './page-signs.ts';
import { buildRequest } from './request.ts';

async function run(
  tool: CompiledTool,
  target: Required<ApiTarget>,
  call: ToolCall,
  request: EncodedRequest,
): Promise<ToolResult> {
  const { name, redact } = target;
  const answer = await apiSender(target, call)(request);
  const { status, headers, text } = answer;
  if (status === 404 || status === 410)
    throw new Failure('not_found', `the ${name} API found nothing there (HTTP ${status})`);

  const { readOnlyHint } = tool.definition.annotations as JsonObject;
  // A write that succeeded must not be reported as a failure for the sake of its reply.
  const hasNoJson = text === '' || (!readOnlyHint && parseJson(text) === undefined);
  if (status >= 200 && status < 300 && hasNoJson) return jsonResult({ status }, redact);
  const reply = readJson<unknown>(target, answer);
  if (nestsDeeperThan(reply, MAX_DEPTH)) throw tooLarge();
  const next = readOnlyHint ? nextPage(tool, call.arguments, request.target, pageSigns(headers, reply)) : undefined;
  // A token that looks like a secret would reach the model as a marker, which leads to no page.
  const told = next && redact(next) !== next ? NO_WAY_ON : next;
  return jsonResult(tool.fields ? keepFields(reply, tool.fields) : reply, redact, told);
}

/** An operation that a team chose from an API's document. */
export function openApiTool(tool: CompiledTool, target: Required<ApiTarget>): PrepareCall {
  const schemas = tool.definition.inputSchema.properties as JsonObject;
  return async (call) => {
    const given = tool.arguments.filter(({ name }) => Object.hasOwn(call.arguments, name));
    const args = given.map((one) => [one.name, guarded(one, call.arguments[one.name], schemas[one.name])]);
    const request = buildRequest(tool, { ...call.arguments, ...Object.fromEntries(args) });
    return { run: () => run(tool, target, call, request) };
  };
}
