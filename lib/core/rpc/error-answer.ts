import type { Failure } from '../failure.ts';
import type { Answer } from '../http.ts';
import type { Message } from './message.ts';

/** A failure as a JSON-RPC error under its HTTP status. `data.code` is stable; the message is for people. */
export function errorAnswer(failure: Failure, id: Message['id']): Answer {
  const error = { code: failure.kind.rpc, message: failure.sentence, data: { ...failure.fields, code: failure.code } };
  return { status: failure.kind.status, headers: failure.headers, body: { jsonrpc: '2.0', id: id ?? null, error } };
}
