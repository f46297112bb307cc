import { isObject, nestsDeeperThan } from '../core/json.ts';
import type { ToolResult } from '../core/service.ts';
import { CUT_NOTICE, cutText, cutToFit, MAX_RESULT_LENGTH, tooLarge } from '../safety/cut.ts';
import { redactJson } from '../safety/redact/json.ts';
import { forResults, type Redactor } from '../safety/redact/redactor.ts';

/** A longer result is refused before it is redacted. */
const MAX_UNCUT_LENGTH = 8_000_000;
export const MAX_RESULT_DEPTH = 50;

/** Notices go in both copies, because some assistants show a model only one. */
function withNotices(value: unknown, notices: Record<string, string>): ToolResult {
  const structured = isObject(value) ? { ...value, ...notices } : undefined;
  return { texts: [JSON.stringify(structured ?? value), ...Object.values(notices)], structured };
}

/** Any JSON, redacted. That comes before anything is left out of it, since a value is judged by what stands around it. */
export function redacted(output: unknown, redact: Redactor): unknown {
  const text = JSON.stringify(output, (_key, value) => (typeof value === 'bigint' ? String(value) : value)) ?? 'null';
  if (text.length > MAX_UNCUT_LENGTH) throw tooLarge();
  const plain: unknown = JSON.parse(text);
  if (nestsDeeperThan(plain, MAX_RESULT_DEPTH)) throw tooLarge();
  return redactJson(plain, forResults(redact));
}

/** Redacted JSON as a tool's result, with a sentence on how to get the `next` page. */
export function cutResult(clean: unknown, next?: string): ToolResult {
  const paging: Record<string, string> = next ? { _next: next } : {};
  const shown = cutToFit(clean, MAX_RESULT_LENGTH - (next ? JSON.stringify(paging).length : 0));
  if (shown === undefined) throw tooLarge();
  return withNotices(shown, { ...(shown !== clean && { _truncated: CUT_NOTICE }), ...paging });
}

/** Any JSON as a tool's result. It is redacted first and cut second, so that no cut can leave part of a secret. */
export function jsonResult(output: unknown, redact: Redactor): ToolResult {
  return cutResult(redacted(output, redact));
}

/** The same for a text, such as a log or a diff. */
export function textResult(text: string, redact: Redactor): ToolResult {
  const clean = forResults(redact)(text);
  const shown = cutText(clean, MAX_RESULT_LENGTH);
  return { texts: shown === clean ? [shown] : [shown, CUT_NOTICE] };
}
