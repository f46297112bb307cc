import type { Failure } from '../core/failure.ts';
import type { JsonObject } from '../core/json.ts';
import { origin, type Telemetry } from '../core/telemetry.ts';
import { redactJson } from './redact/json.ts';
import type { Redactor } from './redact/redactor.ts';

interface Options {
  redact: Redactor;
  telemetry: Telemetry;
  /** What ties a log line to its call. */
  logFields: JsonObject;
}

/** A failure as a tool's result, which a model gets to read, and which no client or proxy answers by sending again. */
export function failedTool(
  failure: Failure,
  { redact, telemetry, logFields }: Options,
): { isError: true; content: { type: 'text'; text: string }[] } {
  const { message, hint = 'Correct the call and retry.', fields, kind } = failure;
  const error = redact(message);
  if (kind.outcome !== 'refused') {
    telemetry.log('error', 'tool failed', { ...logFields, reason: error, ...redactJson(origin(failure), redact) });
  }
  return { isError: true, content: [{ type: 'text', text: JSON.stringify({ error, hint: redact(hint), ...fields }) }] };
}
