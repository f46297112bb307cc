import type { Failure } from '../../core/failure.ts';
import type { Incoming } from '../../core/http.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Caller } from '../../core/principal.ts';
import type { Message } from '../../core/rpc/message.ts';
import type { Service } from '../../core/service.ts';
import type { ApprovalAudit } from '../../stores/audit.ts';
import type { Switch } from '../../stores/switches.ts';
import type { Reply } from '../results/reply.ts';
import type { Pin } from '../tool/pins.ts';
import type { Endpoint } from './endpoint.ts';

/** One request, as it arrives. Each step adds one of the parts below. */
export interface Call extends Incoming {
  requestId: string;
  traceparent: string;
  traceId: string;
  startedAt: number;
}

export interface Routed {
  endpoint: Endpoint;
}

export interface SignedIn {
  caller: Caller;
}

export interface Parsed {
  /** A bad body is refused only after it has been counted, so its fault waits here. */
  parsed: Message | Failure;
}

export interface Admitted {
  /** What operators have switched off, as read for this very request. */
  switches: readonly Switch[];
}

export interface Understood {
  message: Message;
}

export interface Pinned {
  /** The tool that is called, and with it the service, if the method is `tools/call`. */
  pin: Pin | undefined;
}

export interface Settled {
  /** What the rules judge, the person approves, the audit holds and the upstream gets. */
  args: JsonObject;
}

export interface Approved {
  /** Once it has met a request for approval. */
  approvalAudit?: ApprovalAudit | undefined;
}

/** A call that has passed every check on the way in. */
export type JudgedCall = Call & Routed & SignedIn & Understood & Pinned & Settled;

/** What answers such a call: the MCP Lambda, or a remote server. */
export type Upstream = (call: JudgedCall, service: Service) => Promise<Reply>;

export interface RemoteServers {
  answer: Upstream;
  endSession(call: Call & Routed & SignedIn, service: Service, id: string): Promise<void>;
}

/** Of the invocation's time, this much is kept for storing the audit record. */
const RESERVE_MS = 3500;

/** How long an upstream may take. */
export function timeLeft(call: Call, mostMs: number): number {
  return Math.max(1, Math.min(mostMs, call.remainingMs() - RESERVE_MS));
}
