import type { ShownPreview } from '../../core/approval.ts';
import type { Report } from '../../core/rpc/private-hop.ts';

// What is known of one request for approval, and the state that follows from it. Times are in milliseconds.

/** No call outlasts the gateway's own time-out. */
const MAX_RUN_MS = 30_000;

/** How long after its verdict could last have held a request's page still tells what became of it. */
const KEEP_MS = 24 * 60 * 60_000;

export interface ApprovalRequest {
  id: string;
  principal: string;
  name: string;
  client: string;
  service: string;
  tool: string;
  askedAt: number;
  /** How long it waits for a verdict, and then how long that holds. */
  minutes: number;
  /** Of the call that opened it, whose audit record has the redacted arguments. */
  requestId?: string;
  previewDigest?: string | undefined;
  /** The request for the very same call that this one follows, and how that stood. */
  earlier?: { id: string; state: ApprovalState } | undefined;
  /** The latest request under which the very same call was begun. */
  lastRunId?: string | undefined;
  /** What a request of an earlier release has in place of that. */
  isRepeat?: boolean;
}

/** What a person judges. It may hold secrets, so it is stored sealed, and only the sign-in Lambda can open it. */
export interface AskedCall {
  /** JSON, exactly as it will be sent. */
  arguments: string;
  preview?: ShownPreview | undefined;
  description?: string | undefined;
  /** The description of each argument, by its name. */
  about?: Record<string, string>;
}

export interface Verdict {
  decision: 'approved' | 'denied' | 'withdrawn';
  /** The principal's id, and their name. */
  by: string;
  name: string;
  at: string;
  /** The reason that the asker typed to approve their own call. */
  breakGlass?: string | undefined;
}

/** How the call ended, in the words of its audit record. */
export interface CallEnding extends Pick<Report, 'outcome' | 'reason'> {
  at: number;
}

/** The hook took the message, refused it or did not answer; or too many were unanswered for one more to be sent. */
export type Notified = 'sent' | 'failed' | 'unknown' | 'held';

/** The preview is no longer what was approved, or the approver has been revoked. */
export type Cancellation = 'outdated' | 'void';

export interface ApprovalFacts {
  request: ApprovalRequest;
  /** Sealed, unless an earlier release stored it. */
  call: string | AskedCall;
  notified?: Notified | undefined;
  verdict?: Verdict | undefined;
  withdrawal?: Verdict | undefined;
  cancelled?: Cancellation | undefined;
  usedAt?: number | undefined;
  /** Without `usedAt`, it is that of a try which changed nothing. */
  ending?: CallEnding | undefined;
}

const RUN_STATES = { ok: 'ran', refused: 'failed', error: 'failed', unknown: 'unknown' } as const;

export type ApprovalState =
  'waiting' | 'lapsed' | Verdict['decision'] | Cancellation | 'running' | (typeof RUN_STATES)[Report['outcome']];

export interface Approval extends ApprovalFacts {
  state: ApprovalState;
  /** When it lapses, or its verdict stops holding. */
  until: number;
}

type Timed = Pick<ApprovalRequest, 'askedAt' | 'minutes'>;

export function lapsesAt({ askedAt, minutes }: Timed): number {
  return askedAt + minutes * 60_000;
}

export function keptUntil({ askedAt, minutes }: Timed): number {
  return askedAt + 2 * minutes * 60_000 + KEEP_MS;
}

function stateOf({ verdict, withdrawal, cancelled, usedAt, ending }: ApprovalFacts, until: number, now: number) {
  if (usedAt && ending) return RUN_STATES[ending.outcome];
  if (usedAt) return now < usedAt + MAX_RUN_MS ? 'running' : 'unknown';
  if (withdrawal) return 'withdrawn';
  if (cancelled) return cancelled;
  if (now >= until && verdict?.decision !== 'denied') return 'lapsed';
  return verdict?.decision ?? 'waiting';
}

export function approvalAt(facts: ApprovalFacts, now: number): Approval {
  const { request, verdict } = facts;
  const until = lapsesAt(verdict ? { ...request, askedAt: Date.parse(verdict.at) } : request);
  return { ...facts, until, state: stateOf(facts, until, now) };
}

/** Whether it answers a repeat of its call. If not, the repeat opens a new request. */
export function stands({ state, until }: Approval, now: number): boolean {
  return ['waiting', 'approved', 'denied', 'withdrawn'].includes(state) && now < until;
}
