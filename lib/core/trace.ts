import { randomUUID } from 'node:crypto';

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
