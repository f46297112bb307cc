import type { ApiAccess } from '../core/api.ts';
import type { ApprovalOptions } from '../core/approval.ts';
import type { JsonObject } from '../core/json.ts';
import type { Policy, Rule } from '../core/service.ts';

// What the config may say of any kind of service.

export interface ApiOptions extends Omit<ApiAccess, 'url'> {
  /** One URL, or one for each stage. The key `local` is the local stack's, and `default` is for every other stage. */
  url: string | Record<string, string>;
}

export interface ServiceOptions {
  /** The groups and principal ids that may use the service. Others neither see its tools nor call them. */
  allow: readonly string[];
  /** What a model is told of the service as a whole. */
  instructions?: string;
  /** The longest description of one of its tools, in place of NOTES_MAX_DESCRIPTION. 0 lifts the limit. */
  maxDescription?: number;
}

export interface PolicyOptions {
  /** Narrows the service's `allow` for this tool. */
  allow?: readonly string[];
  /**
   * The tool changes something, and so needs an approval unless `approval` says otherwise. Left out, a hosted tool's
   * `api` can only GET and HEAD. `false` also allows it a POST that reads.
   */
  writes?: boolean;
  /** How often one principal may call it in a minute. These calls count towards NOTES_RATE_LIMIT too. */
  rate?: number;
  /** A call is refused unless all of these are true of it. */
  rules?: readonly Rule[];
  /** The arguments that you set, each to JSON or to `caller(…)`. The model neither sees nor sets them. */
  fixed?: Record<string, unknown>;
  /** Who must approve each call in a browser. For a tool that writes it is `'caller'`, who makes the call, if left out. */
  approval?: 'caller' | 'none' | ApprovalOptions;
}

/** Who must approve a call. For a write, that is its caller unless the config says otherwise. */
export function approvalOf({ writes, approval = writes ? 'caller' : 'none' }: PolicyOptions): Policy['approval'] {
  return approval === 'none' ? undefined : approval;
}

/** Whether a rule or a person judges a tool's arguments. Nothing may then change them. */
export function isJudged(options: PolicyOptions): boolean {
  return Boolean(options.rules?.length || approvalOf(options));
}

/** MCP's hints, by which a client decides whether to ask before a call. */
export function annotationsFor(writes: boolean): JsonObject {
  return { readOnlyHint: !writes, destructiveHint: writes, idempotentHint: !writes, openWorldHint: false };
}

export interface RemoteTool extends PolicyOptions {
  /** Whether the tool changes something. What its server claims does not count. */
  writes: boolean;
  /** Your own words for the tool. None of the server's prose about it or its arguments is then served. */
  description?: string;
}

export interface RemoteOptions extends ServiceOptions {
  /** The server's streamable HTTP endpoint. */
  api: ApiOptions;
  /** By the server's own names. No other tool is listed or callable. */
  tools: Record<string, RemoteTool>;
}

export interface RemoteService extends RemoteOptions {
  kind: 'remote';
}
