import { isObject, nestsDeeperThan } from '../core/json.ts';
import type { ToolResult } from '../core/service.ts';
import { cutToFit, MAX_RESULT_LENGTH, tooLarge } from '../safety/cut.ts';
import { redactJson } from '../safety/redact/json.ts';
import type { Redactor } from '../safety/redact/redactor.ts';

/** A longer result is refused before it is redacted. */
const MAX_UNCUT_LENGTH = 8_000_000;
export const MAX_RESULT_DEPTH = 50;

/** Notices go in both copies, because some assistants show a model only one. */
function withNotices(value: unknown, notices: Record<string, string>): ToolResult {
  const structured = isObject(value) ? { ...value, ...notices } : undefined;
  return { texts: [JSON.stringify(structured ?? value), ...Object.values(notices)], structured };
}

/**
 * Any JSON as a tool's result, with a sentence on how to get the `next` page. It is redacted first and cut second, so
 * that no cut can leave part of a secret.
 */
export function jsonResult(output: unknown, redact: Redactor, next?: string): ToolResult {
  const text = JSON.stringify(output, (_key, value) => (typeof value === 'bigint' ? String(value) : value)) ?? 'null';
  if (text.length > MAX_UNCUT_LENGTH) throw tooLarge();
  const plain: unknown = JSON.parse(text);
  if (nestsDeeperThan(plain, MAX_RESULT_DEPTH)) throw tooLarge();
  const clean = redactJson(plain, redact);
  const paging: Record<string, string> = next ? { _next: redact(next) } : {};
  const room = MAX_RESULT_LENGTH - (next ? JSON.stringify(paging).length : 0);
  const { shown, notice } = cutToFit(clean, room);
  if (shown === undefined) throw tooLarge();
  return withNotices(shown, { ...(notice && { _truncated: notice }), ...paging });
}
