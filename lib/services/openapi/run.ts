import { Failure } from '../../core/failure.ts';
import { type JsonObject, nestsDeeperThan, parseJson } from '../../core/json.ts';
import type { PrepareCall, ToolCall, ToolResult } from '../../core/service.ts';
import { tooLarge } from '../../safety/cut.ts';
import { type ApiTarget, apiSender } from '../api-client.ts';
import { type ApiReply, changedNothing, readJson, readText } from '../api-reply.ts';
import type { EncodedRequest } from '../api-request.ts';
import { cutResult, jsonResult, MAX_RESULT_DEPTH, redacted, textResult } from '../json-result.ts';
import { objectIn } from '../portable/keywords.ts';
import type { CompiledTool } from './compiled.ts';
import { keepFields } from './fields.ts';
import { NO_WAY_ON, nextPage } from './next-page.ts';
import { pageSigns } from './page-signs.ts';
import { buildRequest } from './request.ts';
import { guarded } from './word-guard.ts';

/** Whether a reply is to be shown as text. Many documents promise JSON, or say nothing, where the API sends text. */
function isText({ returnsText, fields }: CompiledTool, { headers, text }: ApiReply): boolean {
  const type = headers['content-type'] ?? '';
  if (/[/+]json\s*(?:;|$)/i.test(type) && !(returnsText && parseJson(text) === undefined)) return false;
  // A web page in place of JSON is a proxy's. Nor may text get past `fields`.
  return returnsText || (!fields && type !== '' && !/html/i.test(type) && parseJson(text) === undefined);
}

/** The JSON of a write's reply. An error under 2xx is a refusal only if the reply shows that nothing was done. */
function readOutcome(target: ApiTarget, reply: ApiReply): unknown {
  try {
    return readJson(target, reply);
  } catch (error) {
    if (reply.status >= 300 || changedNothing(reply.status, reply.text)) throw error;
    throw new Failure('bad_upstream', Failure.from(error).message);
  }
}

async function run(
  tool: CompiledTool,
  target: Required<ApiTarget>,
  call: ToolCall,
  request: EncodedRequest,
): Promise<ToolResult> {
  const { redact } = target;
  const answer = await apiSender(target, call)(request);
  const { status, headers, text } = answer;
  const { readOnlyHint } = tool.definition.annotations as JsonObject;
  if (status < 300 && text === '') return jsonResult({ status }, redact);
  if (readOnlyHint && isText(tool, answer)) return textResult(readText(target, answer), redact);
  // A write that succeeded must not be reported as a failure for the sake of its reply.
  if (status < 300 && !readOnlyHint && parseJson(text) === undefined) {
    return tool.returnsText ? textResult(text, redact) : jsonResult({ status }, redact);
  }
  const reply = readOnlyHint ? readJson<unknown>(target, answer) : readOutcome(target, answer);
  if (nestsDeeperThan(reply, MAX_RESULT_DEPTH)) throw tooLarge();
  const clean = redacted(reply, redact);
  const next = readOnlyHint ? nextPage(tool, call.arguments, request.target, pageSigns(headers, reply)) : undefined;
  // A token that looks like a secret would reach the model as a marker, which leads to no page.
  const told = next && redact(next) !== next ? NO_WAY_ON : next;
  return cutResult(tool.fields ? keepFields(clean, tool.fields) : clean, told);
}

/** An operation that a team chose from an API's document. */
export function openApiTool(tool: CompiledTool, target: Required<ApiTarget>): PrepareCall {
  const schemas = { ...objectIn(tool.definition.inputSchema.properties), ...objectIn(tool.fullSchema?.properties) };
  return async (call) => {
    const given = tool.arguments.filter(({ name }) => Object.hasOwn(call.arguments, name));
    const args = given.map((one) => [one.name, guarded(one, call.arguments[one.name], schemas[one.name])]);
    const request = buildRequest(tool, { ...call.arguments, ...Object.fromEntries(args) });
    return { run: () => run(tool, target, call, request) };
  };
}
