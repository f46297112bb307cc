import type { IncomingHttpHeaders } from 'node:http';
import type * as z from 'zod';
import { clip } from '../core/clip.ts';
import { Failure, RETRY } from '../core/failure.ts';
import { isNested, isObject, nestsDeeperThan, parseJsonExactly } from '../core/json.ts';
import { DO_NOT_RETRY, Moved, statusFault } from '../platform/http/faults.ts';
import { redactJson } from '../safety/redact/json.ts';
import type { Redactor } from '../safety/redact/redactor.ts';

const MAX_REASON_LENGTH = 600;
const MAX_DEPTH = 20;
/** Keys that only say "here is the error". Any other key may be the name of the field at fault. */
const WRAPPER = /^(?:error_?)?(?:messages?|msg|details?|errors?)$|^error_description$/i;
/** What a server adds for its own developers, and the input that it quotes back. None helps to correct a call. */
const NOISE =
  /(?:traces?|trace_?id|traceback|stack)$|exception|^(?:ok|success|timestamp|documentation_url|request_?id|input)$/i;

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

/** What may stand beside an error in a reply that holds nothing else. */
const ENVELOPE =
  /^(?:ok|success|stat|status|(?:status|error)?_?code|type|title|path|url|time(?:stamp)?|(?:request|trace|correlation)_?id|jsonrpc|meta|extensions|warnings?|reason|description)$|^error|^(?:messages?|msg|details?)$/i;
/** The API blames itself, so it may have done part of the work. */
const OWN_FAULT = /internal|fatal|time[d _-]*out|unavailable|unexpected/i;

const isEmpty = (value: unknown): boolean => !value || (isNested(value) && Object.keys(value).length === 0);
const isEnvelope = ([key, value]: [string, unknown]): boolean => ENVELOPE.test(key) || key === 'id' || isEmpty(value);

/**
 * Whether the JSON of a 2xx reply says that the request failed, as Slack's, Datadog's and any GraphQL server's do.
 * A record about something that failed, such as a job or a health check, has an id or other fields of its own.
 */
function saysItFailed(json: unknown): boolean {
  if (!isObject(json) || ['id', 'uid', 'name'].some((key) => key in json && !('jsonrpc' in json))) return false;
  const { ok, success, stat, status = stat, error, errors, error_message, errorMessage, errorMessages } = json;
  const reasons = [error, errors, error_message, errorMessage, errorMessages].flat();
  const hasReason = reasons.some(
    (one) => !isEmpty(one) && (typeof one === 'string' || (isObject(one) && !('id' in one))),
  );
  const isFlagged =
    ok === false || success === false || error === true || /^(?:error|fail(?:ure)?)$/i.test(String(status));
  const isAllEnvelope = Object.entries(json).every(isEnvelope);
  if (ok === true || success === true) return false;
  return (isFlagged && hasReason) || ((isFlagged || hasReason) && isAllEnvelope);
}

interface Reader {
  name: string;
  redact?: Redactor;
}

function refusal({ name, redact }: Reader, { status, text, movedTo }: ApiReply): Failure {
  const who = `the ${name} API`;
  if (status === 403) {
    const hint = "Retrying will not help: ask that API's owners for access.";
    return new Failure('forbidden', `${who} does not allow you this (HTTP 403)`, { hint, notDone: true });
  }
  if (redact && (status === 404 || status === 410)) {
    return new Failure('not_found', `${who} found nothing there (HTTP ${status})`, { notDone: true });
  }
  const isSuccess = status < 300;
  if (!redact || !(isSuccess || CORRECTABLE.includes(status)))
    return statusFault(who, status, movedTo && new Moved(movedTo));
  const reason = reasonIn(text, redact);
  const because = reason && `: ${reason}`;
  if (isSuccess && OWN_FAULT.test(reason))
    return new Failure('bad_upstream', `${who} failed${because}`, { hint: RETRY });
  const message = `${who} refused the request${isSuccess ? '' : ` (HTTP ${status})`}${because}`;
  return new Failure('invalid_input', message, { notDone: true });
}

/** Whether a reply shows that its request changed nothing. An error beside a count or a list may be of a batch's rest. */
export function changedNothing(status: number, text: string): boolean {
  if (status !== 200) return status >= 400 && status < 500;
  const json = parseJsonExactly(text);
  if (!isObject(json) || !saysItFailed(json) || OWN_FAULT.test(text)) return false;
  const isWork = ([key, value]: [string, unknown]) => !isEnvelope([key, value]) && typeof value !== 'string';
  // Slack's way to refuse, which may come with details of any kind.
  return (json.ok === false && typeof json.error === 'string') || !Object.entries(json).some(isWork);
}

/** The JSON of an API's reply, or what the model is told instead. */
export function readJson<Value>(reader: Reader, reply: ApiReply, schema?: z.ZodType<Value>): Value {
  if (reply.status >= 300) throw refusal(reader, reply);
  const json = reply.text === '' && !schema ? null : parseJsonExactly(reply.text);
  const parsed = schema?.safeParse(json);
  // A schema that keeps the error is that of a tool which deals with it.
  if (saysItFailed(json) && !(parsed?.success && saysItFailed(parsed.data))) throw refusal(reader, reply);
  if (parsed?.success) return parsed.data;
  if (!parsed && json !== undefined) return json as Value;
  const what = json === undefined ? 'is not JSON' : 'does not have the expected shape';
  const cause = parsed && new Error(`at /${parsed.error.issues[0]?.path.join('/')}`);
  throw new Failure('bad_upstream', `the reply of the ${reader.name} API ${what}`, { hint: DO_NOT_RETRY, cause });
}

/** The same for a reply that is text, such as a log or a diff. Its JSON, if it has any, is a line like any other. */
export function readText(reader: Reader, reply: ApiReply): string {
  if (reply.status >= 300) throw refusal(reader, reply);
  const start = reply.text.slice(0, 8000);
  // A log may hold some stray bytes, but a file is full of them.
  if ((start.match(/[\0\ufffd]/g)?.length ?? 0) <= Math.max(2, start.length / 10)) return reply.text;
  throw new Failure('invalid_input', `the ${reader.name} API sent a file that is not text`, {
    hint: 'It cannot be shown.',
  });
}
