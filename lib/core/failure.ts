import { inspect } from 'node:util';
import type { JsonObject } from './json.ts';

/** For each code: the HTTP status, the JSON-RPC code, and how the audit trail counts it. */
const KINDS = {
  unparsable: { status: 400, rpc: -32700, outcome: 'refused' },
  invalid_request: { status: 400, rpc: -32600, outcome: 'refused' },
  invalid_input: { status: 400, rpc: -32602, outcome: 'refused' },
  unknown_tool: { status: 400, rpc: -32602, outcome: 'refused' },
  header_mismatch: { status: 400, rpc: -32020, outcome: 'refused' },
  unsupported_revision: { status: 400, rpc: -32022, outcome: 'refused' },
  unauthenticated: { status: 401, rpc: -32000, outcome: 'refused' },
  insufficient_scope: { status: 403, rpc: -32000, outcome: 'refused' },
  forbidden: { status: 403, rpc: -32000, outcome: 'refused' },
  not_found: { status: 404, rpc: -32000, outcome: 'refused' },
  wrong_method: { status: 405, rpc: -32000, outcome: 'refused' },
  too_large: { status: 413, rpc: -32600, outcome: 'refused' },
  wrong_media_type: { status: 415, rpc: -32600, outcome: 'refused' },
  rate_limited: { status: 429, rpc: -32000, outcome: 'refused' },
  internal: { status: 500, rpc: -32603, outcome: 'error' },
  bad_upstream: { status: 502, rpc: -32603, outcome: 'error' },
  unavailable: { status: 503, rpc: -32603, outcome: 'error' },
  timed_out: { status: 504, rpc: -32603, outcome: 'error' },
  outcome_unknown: { status: 502, rpc: -32603, outcome: 'unknown' },
} as const;

export const RETRY = 'Retry in a moment.';

export type FailureCode = keyof typeof KINDS;

interface FailureOptions {
  /** The remedy. */
  hint?: string;
  headers?: Record<string, string>;
  /** For the log alone: a caller never sees it. */
  cause?: unknown;
  /** What was asked for is known not to have been carried out. */
  notDone?: boolean;
  /** The model is to read it, so it goes out as a tool's result on every endpoint. */
  forModel?: boolean;
  /** What the caller is told besides, such as a `url`. */
  fields?: JsonObject;
  /** What the audit record says besides. A `reason` there stands in for the message. */
  audit?: JsonObject;
}

/** A fault whose message and hint are fit to show: over HTTP, as a tool result, or on a terminal. */
export class Failure extends Error {
  readonly code: FailureCode;
  readonly hint: string | undefined;
  readonly headers: Record<string, string>;
  readonly fields: JsonObject | undefined;
  readonly audit: JsonObject | undefined;
  notDone: boolean;
  forModel: boolean;

  constructor(code: FailureCode, message: string, options: FailureOptions = {}) {
    super(message, { cause: options.cause });
    this.name = 'Failure';
    this.code = code;
    this.hint = options.hint;
    this.headers = options.headers ?? {};
    this.fields = options.fields;
    this.audit = options.audit;
    this.notDone = options.notDone ?? false;
    this.forModel = options.forModel ?? false;
  }

  get kind(): (typeof KINDS)[FailureCode] {
    return KINDS[this.code];
  }

  /** Cause and remedy on one line. */
  get sentence(): string {
    return this.hint ? `${this.message}. ${this.hint}` : this.message;
  }

  /** Hides an unforeseen error behind a fixed text. */
  static from(error: unknown): Failure {
    if (error instanceof Failure) return error;
    const hint = 'Try again; if it lasts, give the operator the request id.';
    const cause = error instanceof Error ? error : new Error(inspect(error));
    return new Failure('internal', 'the server met an unexpected fault', { hint, cause });
  }
}

/** Something that every call needs is down. */
export function outage(message: string, cause: unknown, hint = RETRY): Failure {
  return new Failure('unavailable', message, { hint, headers: { 'retry-after': '5' }, cause });
}

/** For a `catch` around a call of such a thing. */
export function asOutage(message: string): (cause: unknown) => never {
  return (cause) => {
    throw outage(message, cause);
  };
}

/** For a `catch` around what comes before a request, such as getting its credential. */
export function beforeSending(error: unknown): never {
  throw Object.assign(Failure.from(error), { notDone: true });
}

/** For a `catch` around work whose failure the model is to read. */
export function tellModel(error: unknown): never {
  throw Object.assign(Failure.from(error), { forModel: true });
}

/** What a failure means in a tool that writes: unless it is known to have changed nothing, it may have. */
export function failureOfWrite(failure: Failure): Failure {
  if (failure.notDone || failure.kind.outcome !== 'error') return failure;
  return new Failure('outcome_unknown', `the outcome is unknown: ${failure.message}`, {
    hint: 'The change may have been made. Do not repeat the call: look whether it took effect, or ask the user to.',
    cause: failure.cause,
    forModel: true,
  });
}

/** An error and its causes, by name and message alone: libraries hang tokens and reply bodies on their errors. */
export function causeChain(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  return [`${error.name}: ${error.message}`, causeChain(error.cause)].filter(Boolean).join(' < ');
}
