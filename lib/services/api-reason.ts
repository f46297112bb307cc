import { clip } from '../core/clip.ts';
import { isObject, nestsDeeperThan, parseJsonExactly } from '../core/json.ts';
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
