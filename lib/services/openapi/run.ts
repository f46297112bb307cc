import { fromJSONSchema } from 'zod';
import { Failure } from '../../core/failure.ts';
import { type JsonObject, nestsDeeperThan, parseJson } from '../../core/json.ts';
import type { RunTool } from '../../core/service.ts';
import { meantArguments } from '../../safety/arguments.ts';
import type { Redactor } from '../../safety/redact/redactor.ts';
import { type ApiTarget, apiSender } from '../api-client.ts';
import { readJson } from '../api-reply.ts';
import { jsonResult, MAX_DEPTH, tooLarge } from '../json-result.ts';
import { validated } from '../validate.ts';
import type { CompiledTool } from './compiled.ts';
import { keepFields } from './fields.ts';
import { guarded } from './guard.ts';
import { NO_WAY_ON, nextPage } from './next-page.ts';
import { pageSigns } from './page-signs.ts';
import { buildRequest } from './request.ts';

interface Options {
  tools: readonly CompiledTool[];
  target: ApiTarget;
  redact: Redactor;
}

async function checkedArguments(tool: CompiledTool, sent: JsonObject): Promise<JsonObject> {
  const { inputSchema } = tool.definition;
  const meant = meantArguments(sent, inputSchema);
  await validated(fromJSONSchema(inputSchema), meant);
  const schemas = inputSchema.properties as JsonObject;
  const given = tool.arguments.filter(({ name }) => Object.hasOwn(meant, name));
  return Object.fromEntries(given.map((one) => [one.name, guarded(one, meant[one.name], schemas[one.name])]));
}

/** Runs the operations that a team chose from an API's document. */
export function openApiTools({ tools, target, redact }: Options): RunTool {
  const who = `the ${target.name} API`;
  return async (call) => {
    const tool = tools.find(({ definition }) => definition.name === call.tool);
    if (!tool) throw new Error(`the config has no tool ${call.tool}`);
    const args = await checkedArguments(tool, call.arguments);
    const request = buildRequest(tool, args);
    const answer = await apiSender(target, call)(request);
    const { status, headers, text } = answer;
    if (status === 404 || status === 410) throw new Failure('not_found', `${who} found nothing there (HTTP ${status})`);

    const { readOnlyHint } = tool.definition.annotations as JsonObject;
    // A write that succeeded must not be reported as a failure for the sake of its reply.
    const hasNoJson = text === '' || (!readOnlyHint && parseJson(text) === undefined);
    if (status >= 200 && status < 300 && hasNoJson) return jsonResult({ status }, redact);
    const reply = readJson<unknown>(target, answer);
    if (nestsDeeperThan(reply, MAX_DEPTH)) throw tooLarge();
    const next = readOnlyHint ? nextPage(tool, args, request.target, pageSigns(headers, reply)) : undefined;
    // A token that looks like a secret would reach the model as a marker, which leads to no page.
    const told = next && redact(next) !== next ? NO_WAY_ON : next;
    return jsonResult(tool.fields ? keepFields(reply, tool.fields) : reply, redact, told);
  };
}
