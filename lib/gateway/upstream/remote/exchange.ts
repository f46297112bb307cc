import { setTimeout as sleep } from 'node:timers/promises';
import { createParser } from 'eventsource-parser';
import { Failure } from '../../../core/failure.ts';
import {
  isObject,
  type JsonObject,
  nestsDeeperThan,
  parseJson,
  parseJsonExactly,
  stringifyJson,
} from '../../../core/json.ts';
import { MAX_DEPTH, type Message } from '../../../core/rpc/message.ts';
import { bodyText } from '../../../platform/http/body-text.ts';
import { statusFault } from '../../../platform/http/faults.ts';
import type { Outgoing } from '../../../platform/http/send.ts';
import { type Peer, sendTo } from './peer.ts';

/** JSON-RPC's codes for a request that was never run: unparsable, invalid, an unknown method, wrong parameters. */
const NOT_RUN = [-32700, -32600, -32601, -32602];
const MAX_DECLINED = 10;
const MAX_RESUMPTIONS = 20;

/** The server answered, but not with a result. The message holds none of its words. */
export class NoResult extends Failure {
  readonly status: number;
  readonly error: JsonObject | undefined;
  /** What it said, whether or not as a JSON-RPC error. */
  readonly words: string;

  constructor(who: string, status: number, error?: JsonObject, body = '') {
    const { code, message, hint, notDone } = statusFault(who, status);
    const told = error && status === 200 ? `${who} answered with error ${error.code}` : message;
    super(code, told, { hint, notDone: notDone || NOT_RUN.includes(Number(error?.code)) });
    this.status = status;
    this.error = error;
    this.words = String(error?.message ?? body);
  }
}

function posting(message: object, headers = {}): Pick<Outgoing, 'method' | 'headers' | 'body'> {
  return { method: 'POST', headers: { ...headers, 'content-type': 'application/json' }, body: stringifyJson(message) };
}

/** A server that asks for sampling, elicitation or roots, though none is offered, waits until it hears a refusal. */
function decline(peer: Peer, { id, method }: JsonObject): Promise<unknown> {
  const answer = method === 'ping' ? { result: {} } : { error: { code: -32601, message: 'Method not found' } };
  return sendTo(peer, posting({ jsonrpc: '2.0', id, ...answer })).catch(() => undefined);
}

/** Some servers give an error no id, and some turn a number into a text. */
function isResponse(value: unknown, request: Message): value is JsonObject {
  if (!isObject(value) || 'method' in value) return false;
  const id = value.id ?? (value.error ? request.id : null);
  return typeof id !== 'object' && String(id) === String(request.id);
}

/** A JSON-RPC error, of which some servers send only the words. */
function errorIn(error: unknown): JsonObject | undefined {
  const { code, message, data } = isObject(error) ? error : ({ message: error } as JsonObject);
  return typeof message === 'string' ? { code: Number.isInteger(code) ? code : -32603, message, data } : undefined;
}

interface Stream {
  request: Message;
  response?: JsonObject;
  lastEventId?: string | undefined;
  retryMs: number;
  declined: number;
}

/** Reads a reply's events into `stream` as they come, up to the response: a server may keep the stream open after it. */
function readInto(stream: Stream, peer: Peer, parse: (text: string) => unknown): Outgoing['isComplete'] {
  const decoder = new TextDecoder();
  const parser = createParser({
    onRetry: (ms) => Object.assign(stream, { retryMs: ms }),
    onEvent({ id, data }) {
      if (id && /^[ -~]+$/.test(id)) stream.lastEventId = id;
      const message = parse(data);
      const isRequest = isObject(message) && message.method && /^(?:string|number)$/.test(typeof message.id);
      if (isRequest && stream.declined++ < MAX_DECLINED) decline(peer, message);
      if (isResponse(message, stream.request)) stream.response ??= message;
    },
  });
  // Servers mislabel their replies, and no line of JSON reads as an event, so the Content-Type is not asked.
  return (chunk) => {
    // At the end, a blank line closes a last event that lacks its own.
    parser.feed(chunk ? decoder.decode(chunk, { stream: true }) : '\n\n');
    return stream.response !== undefined;
  };
}

export interface Exchanged {
  result: JsonObject;
  /** The session that the reply names. */
  upstreamId: string | undefined;
}

/** Sends one message, once, and reads its answer from JSON or SSE. A notification's result is empty. */
export async function exchange(peer: Peer, message: Message, headers?: Record<string, string>): Promise<Exchanged> {
  // A long id in a tool's result must keep its digits, while a bound in a schema must stay a number.
  const parse = (text: string): unknown =>
    (message.method === 'tools/call' ? parseJsonExactly : parseJson)(peer.channel.hide(text));
  const stream: Stream = { request: message, retryMs: 250, declined: 0 };
  const outgoing = { ...posting(message, headers), isComplete: readInto(stream, peer, parse) };
  const reply = await sendTo(peer, outgoing, message.method !== 'tools/call' || peer.onlyReads);
  const { status } = reply;
  const upstreamId = reply.headers['mcp-session-id']?.toString();
  const isSuccess = status >= 200 && status < 300;
  if (message.id === undefined && isSuccess) return { result: {}, upstreamId };

  // MCP 2025-11-25 lets a server end the stream early, and give the rest to a GET. That repeats no call.
  for (let turn = 0; !stream.response && stream.lastEventId && turn < MAX_RESUMPTIONS; turn++) {
    await sleep(Math.max(0, Math.min(stream.retryMs, peer.deadline - performance.now())));
    const resuming = { headers: { 'last-event-id': stream.lastEventId }, isComplete: readInto(stream, peer, parse) };
    const resumed = await sendTo({ upstreamId, ...peer }, resuming).catch((failure: Failure) => {
      throw Object.assign(failure, { notDone: false });
    });
    if (resumed.status !== 200) break;
  }

  const body = bodyText(reply);
  const response = stream.response ?? parse(body);
  const readable = isObject(response) && !nestsDeeperThan(response, MAX_DEPTH) ? response : {};
  const { result, error } = readable;
  if (isSuccess && isResponse(readable, message) && isObject(result) && !error) return { result, upstreamId };
  throw new NoResult(peer.who, status, errorIn(error), body);
}
