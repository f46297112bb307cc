import type { IncomingHttpHeaders } from 'node:http';
import type * as z from 'zod';
import { Failure } from '../core/failure.ts';
import { parseJsonExactly } from '../core/json.ts';
import { DO_NOT_RETRY, Moved, statusFault } from '../platform/http/faults.ts';
import type { Redactor } from '../safety/redact/redactor.ts';
import { reasonIn } from './api-reason.ts';

/** The statuses that blame the arguments. */
const CORRECTABLE = [400, 409, 422];

export interface ApiReply {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
  /** Where a redirect leads. */
  movedTo?: string;
}

function refusal(who: string, { status, text, movedTo }: ApiReply, redact: Redactor | undefined): Failure {
  if (status === 403) {
    const hint = "Retrying will not help: ask that API's owners for access.";
    return new Failure('forbidden', `${who} does not allow you this (HTTP 403)`, { hint });
  }
  if (!redact || !CORRECTABLE.includes(status)) return statusFault(who, status, movedTo && new Moved(movedTo));
  const reason = reasonIn(text, redact);
  const message = `${who} refused the request (HTTP ${status})${reason && `: ${reason}`}`;
  return new Failure('invalid_input', message, { notDone: true });
}

/** The JSON of an API's reply, or what the model is told instead. */
export function readJson<Value>(
  { name, redact }: { name: string; redact?: Redactor },
  reply: ApiReply,
  schema?: z.ZodType<Value>,
): Value {
  const who = `the ${name} API`;
  if (reply.status < 200 || reply.status >= 300) throw refusal(who, reply, redact);
  const json = reply.text === '' && !schema ? null : parseJsonExactly(reply.text);
  const parsed = schema?.safeParse(json);
  if (parsed?.success) return parsed.data;
  if (!parsed && json !== undefined) return json as Value;
  const what = json === undefined ? 'is not JSON' : 'does not have the expected shape';
  const cause = parsed && new Error(`at /${parsed.error.issues[0]?.path.join('/')}`);
  throw new Failure('bad_upstream', `the reply of ${who} ${what}`, { hint: DO_NOT_RETRY, cause });
}
