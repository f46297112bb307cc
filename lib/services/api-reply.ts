import type { IncomingHttpHeaders } from 'node:http';
import type * as z from 'zod';
import { clip } from '../core/clip.ts';
import { Failure } from '../core/failure.ts';
import { isObject, nestsDeeperThan, parseJsonExactly } from '../core/json.ts';
import { DO_NOT_RETRY, Moved, statusFault } from '../platform/http/faults.ts';
import { redactJson } from '../safety/redact/json.ts';
import type { Redactor } from '../safety/redact/redactor.ts';

const MAX_REASON_LENGTH = 600;
const MAX_DEPTH = 20;
/** Keys that only say "here is the error". Any other key may be the name of the field at fault. */
const WRAPPER = /^(?:error_?)?(?:messages?|msg|details?|errors?)$|^error_description$/i;
/** What a server adds for its own developers, and the input that it quotes back. None helps to correct a call. */
const NOISE = /(?:traces?|trace_?id|traceback|stack)$|exception|^(?:timestamp|documentation_url|request_?id|input)$/i;

/** In an object under `errors`, every key is a field, even one such as `message` or `timestamp`. */
function inWords(value: unknown, isByField = false): string {
  if (Array.isArray(value))
    return joined(
      value.map((item) => inWords(item)),
      value.some(isObject) ? '; ' : ', ',
    );
  if (!isObject(value)) return String(value ?? '');
  const parts = Object.entries(value).map(([key, child]) => {
    const words = !isByField && NOISE.test(key) ? '' : inWords(child, key === 'errors');
    return words && (isByField || !WRAPPER.test(key)) ? `${key}: ${words}` : words;
  });
  return joined(parts, '; ');
}

function joined(parts: string[], separator: string): string {
  return parts.filter(Boolean).join(separator);
}

/** Why an API refused a request, in its own words on one line, redacted and then cut. It is empty if it gave none. */
export function reasonIn(body: string, redact: Redactor): string {
  const json = parseJsonExactly(body);
  if (nestsDeeperThan(json, MAX_DEPTH)) return '';
  // Of a web page, only the title is worth reading.
  const text = /^\s*<(?:!doctype|html)/i.test(body) ? (/<title>([^<]*)/i.exec(body)?.[1] ?? '') : body;
  const words = redact(json === undefined ? text : inWords(redactJson(json, redact)));
  return clip(words.replace(/[\s\p{Cc}]+/gu, ' ').trim(), MAX_REASON_LENGTH);
}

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
