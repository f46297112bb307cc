import { isUtf8 } from 'node:buffer';
import { Failure } from '../failure.ts';
import type { Answer, Incoming } from '../http.ts';
import { isObject, type JsonObject, nestsDeeperThan, parseJson, utf8, withExactNumbers } from '../json.ts';

export const MAX_DEPTH = 64;
/** The last revision of MCP with `initialize` and sessions, and the first without. */
export const LAST_OLD = '2025-11-25';
export const FIRST_MODERN = '2026-07-28';
export const OLD_REVISIONS = ['2024-10-07', '2024-11-05', '2025-03-26', '2025-06-18', LAST_OLD];
/** Where in `_meta` a request names its revision, and what its client can do. */
export const REVISION_KEY = 'io.modelcontextprotocol/protocolVersion';
export const CAPABILITIES_KEY = 'io.modelcontextprotocol/clientCapabilities';

/** One JSON-RPC request, or a notification if it has no id. */
export interface Message {
  jsonrpc: '2.0';
  id?: string | number;
  method: string;
  params?: JsonObject;
}

/** Whether a message is of MCP 2026-07-28 or later, in which each request names its revision. */
export function isModern({ params }: Message): boolean {
  return isObject(params?._meta) && REVISION_KEY in params._meta;
}

export function isRevision(value: unknown): value is string {
  return typeof value === 'string' && /^\d{4}-\d\d-\d\d$/.test(value);
}

function flaw(value: unknown): string | undefined {
  // A batch would slip past every check of `method`, and can hang a buffered handler.
  if (Array.isArray(value)) return 'batches are not accepted';
  if (!isObject(value)) return 'the body is not a JSON object';
  if (nestsDeeperThan(value, MAX_DEPTH)) return `the body nests deeper than ${MAX_DEPTH} levels`;
  if (value.jsonrpc !== '2.0') return '"jsonrpc" must be "2.0"';
  if (typeof value.method !== 'string') return '"method" must be a string';
  if ('id' in value && typeof value.id !== 'string' && !Number.isSafeInteger(value.id)) {
    return '"id" must be a string or an integer';
  }
  if ('params' in value && !isObject(value.params)) return '"params" must be an object';
  if (Object.keys(value).some((key) => !['jsonrpc', 'id', 'method', 'params'].includes(key))) {
    return 'a request has no members but "jsonrpc", "id", "method" and "params"';
  }
  if (!('id' in value) && !value.method.startsWith('notifications/')) return 'a request needs an "id"';
  return undefined;
}

/** The one message that a POST holds. Anything else is refused with its cause. */
export function readMessage({ method, headers, body }: Incoming, maxBytes: number): Message {
  const hint = 'POST one JSON-RPC 2.0 request as application/json, in UTF-8.';
  if (method !== 'POST') {
    throw new Failure('wrong_method', 'this server has no event stream, and takes only POST', {
      hint,
      headers: { allow: 'POST' },
    });
  }
  if (body.length > maxBytes) {
    throw new Failure('too_large', `the body is over ${maxBytes / 1024} KB`, { hint: 'Send a shorter request.' });
  }
  if (!/^application\/json\s*(?:;|$)/i.test(headers['content-type'] ?? '')) {
    throw new Failure('wrong_media_type', 'the Content-Type is not application/json', { hint });
  }
  if (!isUtf8(body)) throw new Failure('unparsable', 'the body is not valid UTF-8', { hint });
  const text = utf8(body);
  const value = parseJson(text);
  if (value === undefined) throw new Failure('unparsable', 'the body is not valid JSON', { hint });
  const cause = flaw(value);
  if (cause) throw new Failure('invalid_request', cause, { hint });
  return withExactNumbers(value, text) as Message;
}

/** A failure as a JSON-RPC error under its HTTP status. `data.code` is stable; the message is for people. */
export function errorAnswer(failure: Failure, id: Message['id']): Answer {
  const error = { code: failure.kind.rpc, message: failure.sentence, data: { ...failure.fields, code: failure.code } };
  return { status: failure.kind.status, headers: failure.headers, body: { jsonrpc: '2.0', id: id ?? null, error } };
}
