import { randomUUID } from 'node:crypto';
import { causeChain, Failure } from './failure.ts';
import type { Answer } from './http.ts';
import type { JsonObject } from './json.ts';
import { sourceStack } from './source-lines.ts';

export interface Telemetry {
  /** One JSON line. Fields go with each call, never onto the logger, so that no caller's outlive their request. */
  log(level: 'info' | 'warn' | 'error', message: string, fields?: JsonObject): void;
  count(metric: 'BrokenGlass' | 'DroppedTools' | 'ToolErrors', amount: number): void;
}

/** Metrics go under the function's name, which holds the stage: two stages in one account have their own alarms. */
export function lambdaTelemetry(serviceName: string, functionName = serviceName): Telemetry {
  return {
    // The line is in the shape of Powertools' logger, which costs more CPU than redacting a result does.
    log(level, message, fields) {
      const timestamp = new Date().toISOString();
      const xray_trace_id = /Root=([^;]+)/.exec(process.env._X_AMZN_TRACE_ID ?? '')?.[1];
      const line = { level: level.toUpperCase(), message, timestamp, service: serviceName, xray_trace_id, ...fields };
      (level === 'info' ? process.stdout : process.stderr).write(`${JSON.stringify(line)}\n`);
    },
    // CloudWatch's embedded metric format: a log line that it also counts.
    count(metric, amount) {
      const counted = { Namespace: 'notes-mcp', Dimensions: [['service']], Metrics: [{ Name: metric, Unit: 'Count' }] };
      const _aws = { Timestamp: Date.now(), CloudWatchMetrics: [counted] };
      process.stdout.write(`${JSON.stringify({ _aws, service: functionName, [metric]: amount })}\n`);
    },
  };
}

/** For the log: what lay behind a failure and, if it is a bug, where. */
export function origin({ code, cause }: Failure): JsonObject {
  const mayBeBug = code === 'internal' || code === 'outcome_unknown';
  return { cause: causeChain(cause), stack: mayBeBug && cause instanceof Error ? sourceStack(cause) : undefined };
}

/** The one line that every request leaves in its Lambda's log. */
export function logRequest(telemetry: Telemetry, outcome: Answer | Failure, fields: JsonObject): void {
  if (!(outcome instanceof Failure)) {
    telemetry.log('info', 'request', { ...fields, status: outcome.status });
    return;
  }
  const { status } = outcome.kind;
  const fault = { status, reason: outcome.message, ...origin(outcome) };
  telemetry.log(status < 500 ? 'warn' : 'error', 'request', { ...fields, ...fault });
}

// W3C Trace Context §3.2
const TRACEPARENT = /^00-(?!0{32})([\da-f]{32})-(?!0{16})[\da-f]{16}-[\da-f]{2}$/;

export function parseTraceId(traceparent: string | undefined): string | undefined {
  return TRACEPARENT.exec(traceparent ?? '')?.[1];
}

/** The trace that a client began, or else a new one. */
export function joinTrace(sent: string | undefined): { traceparent: string; traceId: string } {
  const known = parseTraceId(sent);
  if (sent && known) return { traceparent: sent, traceId: known };
  const random = (): string => randomUUID().replaceAll('-', '');
  const traceId = random();
  return { traceparent: `00-${traceId}-${random().slice(16)}-00`, traceId };
}
