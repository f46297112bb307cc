import { type ApiAccess, requestSecrets } from './api.ts';
import type { ApprovalOptions, MadePreview } from './approval.ts';
import type { JsonObject } from './json.ts';
import type { Caller, Principal } from './principal.ts';

export interface Rule {
  /** A CEL expression over `args`, `caller` and `now`. The call is refused unless it gives true. */
  require: string;
  /** What the model is then told. Say what it should change. */
  message: string;
}

/** The first rule that is not true of a call, and its `fault` if it could not be evaluated. */
export type FindBrokenRule = (
  rules: readonly Rule[],
  facts: { args: JsonObject; principal: Principal; now: number },
) => { rule: Rule; fault?: string } | undefined;

/** Who may call a tool, and on what terms. */
export interface Policy {
  /** Groups and principal ids. It narrows the service's own list. */
  allow?: readonly string[] | undefined;
  /** Whether the tool changes something. */
  writes: boolean;
  /** Calls a minute, for each principal. */
  rate?: number | undefined;
  /** All must be true of a call. */
  rules?: readonly Rule[] | undefined;
  /** Who must approve each call: the person who makes it, or another whom `by` names. */
  approval?: 'caller' | ApprovalOptions | undefined;
}

export interface Tool {
  name: string;
  policy: Policy;
  /** The arguments that the config sets, and that a model neither sees nor sets. */
  fixed?: JsonObject | undefined;
  /** Its own code takes arguments that its schema does not, so a misfit is left for that code to judge. */
  isLenient?: boolean;
  /** For a tool of ours that has rules or an approval: a JSON Schema that states its arguments' defaults. */
  fullSchema?: JsonObject | undefined;
  /** The optional arguments in which the text "null" is a word like any other. */
  literal?: readonly string[] | undefined;
  /** The arguments that are reduced to plain words. */
  searches?: readonly string[];
  /** The MCP Lambda can say what a call would do. */
  hasPreview?: true | undefined;
}

/** What stands at one route, on one stage. It is plain data, which is all that the gateway knows of a service. */
export interface Service {
  name: string;
  kind: 'notes' | 'hosted' | 'openapi' | 'remote';
  /** Groups and principal ids. Only a service that decides for itself what each caller may see has none. */
  allow?: readonly string[] | undefined;
  /** In place of the stage's limit on the length of a tool's description. */
  maxDescription?: number | undefined;
  api?: ApiAccess | undefined;
  /** Of notes that OpenSearch holds, at `api`: how the name of their index begins. */
  index?: string;
  tools: readonly Tool[];
}

/** What a route, a token or a record means when it names no service. */
export const DEFAULT_SERVICE = 'notes';

/** The service that speaks for the stack where a request names none. */
export function mainService(services: readonly Service[]): string {
  return (services.find(({ name }) => name === DEFAULT_SERVICE) ?? services[0])?.name ?? DEFAULT_SERVICE;
}

/** Where OpenSearch holds the notes. */
export interface NotesCluster {
  api: ApiAccess;
  index: string;
}

export function notesCluster(services: readonly Service[]): NotesCluster | undefined {
  const { api, index } = services.find(({ kind }) => kind === 'notes') ?? {};
  return api && index ? { api, index } : undefined;
}

/** Whether some API is told who is calling, by an assertion or an exchanged token. */
export function namesCallers(services: readonly Service[]): boolean {
  return services.some(({ api }) => api?.credential === 'caller');
}

export function neededSecrets(services: readonly Service[]): string[] {
  return [...new Set(services.flatMap(({ api }) => (api ? requestSecrets(api) : [])))];
}

/** Stands in a service's place for `/mcp`, the endpoint that serves them all. */
export const ALL_SERVICES = '*';

export function endpointPath(endpoint: string): string {
  return endpoint === ALL_SERVICES ? '/mcp' : `/${endpoint}/mcp`;
}

/** An endpoint's public URL, from that of the default service. */
export function endpointUrl(endpoint: string, publicUrl: string): string {
  return publicUrl.slice(0, -endpointPath(DEFAULT_SERVICE).length) + endpointPath(endpoint);
}

/** One call of a tool, by a caller who may make it. */
export interface ToolCall {
  tool: string;
  arguments: JsonObject;
  caller: Caller;
  /** Aborts at the call's deadline. */
  signal: AbortSignal;
  /** When that is, in milliseconds since 1970. */
  deadline: number;
  traceparent: string | undefined;
}

/** What a service answers: redacted, and cut to size. */
export interface ToolResult {
  texts: string[];
  structured?: JsonObject | undefined;
  /** What the audit record should say besides who called what. */
  details?: JsonObject;
}

export interface ReadyCall {
  /** What will run, where that is not the call's own arguments. */
  input?: unknown;
  run(): Promise<ToolResult>;
  /** Says what `run` would do, and changes nothing. */
  preview?: (() => Promise<MadePreview>) | undefined;
}

/** Gets a call ready, and does nothing yet. It and `run` throw a `Failure` for whatever the model may be told. */
export type PrepareCall = (call: ToolCall) => Promise<ReadyCall>;
