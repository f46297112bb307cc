import { createParser } from 'eventsource-parser';
import { Failure, RETRY } from '../../core/failure.ts';
import type { Answer } from '../../core/http.ts';
import { isObject, type JsonObject, nestsDeeperThan, parseJson, utf8 } from '../../core/json.ts';
import { isModern, MAX_DEPTH, type Message } from '../../core/rpc/message.ts';
import type { Report } from '../../core/rpc/private-hop.ts';
import type { Received } from '../../platform/http/send.ts';

const RETURNED_HEADERS = ['mcp-session-id', 'mcp-protocol-version'];
export const ACKNOWLEDGED = 'notifications/subscriptions/acknowledged';

/** An upstream's answer, parsed. What the client gets is written from this, so nothing unread can pass. */
export interface Reply extends Answer {
  body?: { jsonrpc: '2.0'; id: Message['id'] | null; result?: JsonObject; error?: JsonObject };
  /** What `subscriptions/listen` must send before its result. */
  acknowledgement?: JsonObject | undefined;
  /** Only our own MCP Lambda may say how a call ended. */
  report?: Report | undefined;
}

export function nonsense(why: string): Failure {
  return new Failure('bad_upstream', `the MCP server's reply was withheld: ${why}`, { hint: RETRY });
}

/** What a list must say of itself from 2026-07-28 on. Ours depend on who asks. */
export const NO_CACHING = { ttlMs: 0, cacheScope: 'private' };

/** A result of the gateway's own making, in the request's revision. */
export function resultReply(request: Message, result: JsonObject): Reply {
  const whole = isModern(request) ? { resultType: 'complete', ...result } : result;
  return { status: 200, body: { jsonrpc: '2.0', id: request.id, result: whole } };
}

export function methodNotFound(request: Message): Reply {
  // Before 2026-07-28, a 404 tells a client that its session has ended.
  const error = { code: -32601, message: 'Method not found' };
  return { status: isModern(request) ? 404 : 200, body: { jsonrpc: '2.0', id: request.id, error } };
}

function parseMessages({ headers, body }: Received): unknown[] {
  const text = utf8(body);
  if (!/^text\/event-stream/i.test(headers['content-type'] ?? '')) return [parseJson(text)];
  const messages: unknown[] = [];
  // An event with no data only primes a stream for resuming. The blank line ends a last event that lacks its own.
  createParser({ onEvent: ({ data }) => data && messages.push(parseJson(data)) }).feed(`${text}\n\n`);
  return messages;
}

function isError(value: unknown): value is JsonObject {
  return isObject(value) && Number.isInteger(value.code) && typeof value.message === 'string';
}

/** Reads JSON or SSE. Anything but the one response to `request` is a 502. */
export function readReply(reply: Received, request: Message): Reply {
  const { status } = reply;
  const present = RETURNED_HEADERS.filter((name) => reply.headers[name] !== undefined);
  const headers = Object.fromEntries(present.map((name) => [name, String(reply.headers[name])]));
  if (request.id === undefined && status >= 200 && status < 300) return { status: 202, headers };

  const messages = parseMessages(reply);
  if (!messages.every(isObject) || nestsDeeperThan(messages, MAX_DEPTH)) throw nonsense(`HTTP ${status}, not JSON-RPC`);
  const [response, ...others] = messages.filter((message) => !('method' in message));
  if (response?.jsonrpc !== '2.0' || others.length > 0) throw nonsense(`HTTP ${status}, not one JSON-RPC response`);

  const { id, result, error } = response;
  if (status === 200 && id === request.id && isObject(result) && error === undefined) {
    const listens = request.method === 'subscriptions/listen';
    const acknowledgement = listens ? messages.find((message) => message.method === ACKNOWLEDGED) : undefined;
    return { status, headers, body: { jsonrpc: '2.0', id: request.id, result }, acknowledgement };
  }
  const passesOn = status === 200 || status === 503 || (status >= 400 && status < 500);
  if (passesOn && (id ?? request.id) === request.id && isError(error) && result === undefined) {
    return { status, headers, body: { jsonrpc: '2.0', id: request.id ?? null, error } };
  }
  throw nonsense(`HTTP ${status}, not an answer to this request`);
}

/** Plain JSON, but for the one method whose answer is two messages. */
export function writeReply(reply: Answer | Reply): Answer {
  if (!('acknowledgement' in reply) || !reply.acknowledgement) return reply;
  const events = [reply.acknowledgement, reply.body].map((data) => `event: message\ndata: ${JSON.stringify(data)}\n\n`);
  return { ...reply, headers: { ...reply.headers, 'content-type': 'text/event-stream' }, body: events.join('') };
}
