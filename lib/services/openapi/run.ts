import { isNested, isObject, type JsonObject, nestsDeeperThan, parseJson } from '../../core/json.ts';
import type { PrepareCall, ToolCall, ToolResult } from '../../core/service.ts';
import { tooLarge } from '../../safety/cut.ts';
import { MAX_QUERY_LENGTH, notPlainWords, OPERATOR, searchTerms } from '../../safety/query-guard.ts';
import { type ApiTarget, apiSender } from '../api-client.ts';
import { readJson } from '../api-reply.ts';
import type { EncodedRequest } from '../api-request.ts';
import { cutResult, jsonResult, MAX_RESULT_DEPTH, redacted } from '../json-result.ts';
import { objectIn } from '../portable/keywords.ts';
import type { Argument, CompiledTool } from './compiled.ts';
import { keepFields } from './fields.ts';
import { NO_WAY_ON, nextPage } from './next-page.ts';
import { pageSigns } from './page-signs.ts';
import { buildRequest } from './request.ts';

const NAME = /^[\p{L}\p{M}\p{N}_]+(?:[-+./@,'][\p{L}\p{M}\p{N}_]+)*$/u;
const TIME = /^(?:\d{4}-\d\d-\d\dT)?\d\d(?::[\d:.]+|[\d.]*)(?:Z|[+-]\d\d:\d\d)?$/;
const OFFSET_SIGN = /^[-+](?=\d)/;
/** As in `-created,+name` or `name:desc`. In any other argument, a sign before a word would be a search's operator. */
const DIRECTION = /(?<=^|,)[-+]|:(?:asc|desc)(?=,|$)/gi;
const ORDERING = /sort|order(?:ing|_?by)?$/i;

const QUERY_FIELD =
  /^(?:q|filter|where|(?:[a-z]|prom|log|trace|graph|so|nr)ql)$|(?:query|search)_?(?:terms?|text|string)?$/i;

/** Such as `oncall-dev`, `kind/bug`, `v1.2` or `good first issue`. Reduced to terms, each would name another thing. */
function areNames(text: string): boolean {
  if (text.length > MAX_QUERY_LENGTH) return false;
  const words = text.normalize('NFKC').split(' ');
  return words.every((word) => (NAME.test(word) || TIME.test(word)) && (words.length === 1 || !OPERATOR.test(word)));
}

/** Whether an `enum` or a `default` anywhere in a schema offers `text`. Those are the document's words, not the model's. */
function offers(schema: unknown, text: string): boolean {
  if (typeof schema !== 'object' || schema === null) return false;
  if (isObject(schema) && [schema.default].flat().includes(text)) return true;
  if (isObject(schema) && Array.isArray(schema.enum)) return schema.enum.includes(text);
  return Object.values(schema).some((child) => offers(child, text));
}

function holdsOnlyNames(value: unknown, schema: unknown, signs: RegExp): boolean {
  if (typeof value === 'string') return areNames(value.replace(signs, '')) || offers(schema, value);
  if (!isNested(value)) return true;
  return Object.entries(value).every(([key, child]) => areNames(key) && holdsOnlyNames(child, schema, signs));
}

/** The values at or below the field `key` of a body that an API may read as a query. */
function queriesIn(key: string, value: unknown): unknown[] {
  if (QUERY_FIELD.test(key)) return value === '' ? [] : [value];
  return isNested(value) ? Object.entries(value).flatMap(([field, child]) => queriesIn(field, child)) : [];
}

/** As the gateway leaves a search. To reduce it again would drop the `C` that is left of `C++`. */
function areTerms(value: unknown): boolean {
  const isTerm = (word: string): boolean => /^[\p{L}\p{M}\p{N}]+$/u.test(word) && !OPERATOR.test(word);
  return typeof value === 'string' && value.split(' ').every(isTerm);
}

/** An argument's value as the word guard leaves it. */
export function guarded({ name, keys, guard }: Argument, value: unknown, schema: unknown): unknown {
  const checked = guard === 'queries' ? queriesIn(keys.at(-1) ?? '', value) : guard === 'names' ? [value] : [];
  if (!checked.every((one) => holdsOnlyNames(one, schema, ORDERING.test(name) ? DIRECTION : OFFSET_SIGN))) {
    const rule = `Send at most ${MAX_QUERY_LENGTH} characters: letters and digits, joined by a space or one of - _ + . / @ , and with no AND, OR or NOT.`;
    throw notPlainWords(name, rule);
  }
  return guard === 'terms' && !areTerms(value) && !offers(schema, String(value)) ? searchTerms(name, value) : value;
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
  // A write that succeeded must not be reported as a failure for the sake of its reply.
  if (status < 300 && !readOnlyHint && parseJson(text) === undefined) return jsonResult({ status }, redact);
  const reply = readJson<unknown>(target, answer);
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
