import { Failure } from '../../core/failure.ts';
import type { Answer } from '../../core/http.ts';
import { errorAnswer } from '../../core/rpc/message.ts';
import { ALL_SERVICES } from '../../core/service.ts';
import type { Telemetry } from '../../core/telemetry.ts';
import { failedTool } from '../../safety/failed-tool.ts';
import type { Redactor } from '../../safety/redact/redactor.ts';
import { askToOpen } from '../approval/ask-to-open.ts';
import { resultReply } from '../results/reply.ts';
import type { Call, JudgedCall, Parsed } from './call.ts';

/** A refused call got only part of the way. */
export type Unfinished = Call & Partial<JudgedCall & Parsed>;

/** A failure as a tool's result if it is for the model, and else as a JSON-RPC error under its HTTP status. */
export function answerFailure(
  { endpoint, parsed, message, pin, requestId, traceId }: Unfinished,
  failure: Failure,
  { redact, telemetry }: { redact: Redactor; telemetry: Telemetry },
): Answer {
  // Assistants take any other status for a broken connection, which on `/mcp` would cost them every tool.
  const isResult = failure.forModel || (endpoint?.name === ALL_SERVICES && failure.code !== 'unauthenticated');
  if (message?.method !== 'tools/call' || !isResult) {
    return errorAnswer(failure, parsed instanceof Failure ? undefined : parsed?.id);
  }
  const logFields = { requestId, traceId, mcpService: pin?.service.name, tool: pin?.name };
  return (
    askToOpen(message, failure.message, failure.fields?.url) ??
    resultReply(message, failedTool(failure, { redact, telemetry, logFields }))
  );
}
