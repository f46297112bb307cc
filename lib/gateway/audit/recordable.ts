import { clip } from '../../core/clip.ts';
import { isObject, type JsonObject, mapLeaves } from '../../core/json.ts';
import { redactJson } from '../../safety/redact/json.ts';
import type { Redactor } from '../../safety/redact/redactor.ts';

// What of a call goes into its audit record. Everything is redacted first and cut second, so that no cut can leave part
// of a secret.

const MAX_READ_LENGTH = 1024;
/** Well within a table's item of 400 KB, in any script. */
const MAX_WRITE_LENGTH = 32_000;
const MAX_WRITE_ARGUMENTS = 500;
const MAX_DETAIL_ITEMS = 100;
const MAX_DETAIL_LENGTH = 1024;

const fits = (value: unknown, room: number): boolean => JSON.stringify(value).length <= room;
const truncated = (value: unknown, room: number): JsonObject => ({ truncated: clip(JSON.stringify(value), room / 2) });

/** Long texts are cut first, so that the fields beside them stay. */
function shortened(value: unknown, room: number): unknown {
  for (let length = Math.floor(room); length >= 32; length = Math.floor(length / 2)) {
    const cut = mapLeaves(value, (leaf) => (typeof leaf === 'string' ? clip(leaf, length) : leaf));
    if (fits(cut, room)) return cut;
  }
  return fits(value, room) ? value : truncated(value, room);
}

/** Of a write, every argument is kept: each has an equal share of the room. */
export function recordableArguments(args: unknown, isWrite: boolean, redact: Redactor): unknown {
  const clean = redactJson(args ?? {}, redact);
  const room = isWrite ? MAX_WRITE_LENGTH : MAX_READ_LENGTH;
  if (fits(clean, room)) return clean;
  const all = isWrite && isObject(clean) ? Object.entries(clean) : [];
  if (all.length === 0 || all.length > MAX_WRITE_ARGUMENTS) return truncated(clean, room);
  return Object.fromEntries(all.map(([name, value]) => [clip(name, 64), shortened(value, room / all.length)]));
}

export function recordableDetails(details: JsonObject, redact: Redactor): JsonObject {
  return JSON.parse(JSON.stringify(redactJson(details, redact)), (_key, value) => {
    if (typeof value === 'string') return clip(value, MAX_DETAIL_LENGTH);
    return Array.isArray(value) ? value.slice(0, MAX_DETAIL_ITEMS) : value;
  });
}

/** How a result that has been redacted begins. For a write, that is where the id of what it made stands. */
export function startOfResult({ content, structuredContent }: JsonObject): string {
  const texts = (Array.isArray(content) ? content : []).flatMap((block) => block.text ?? []);
  return clip(texts.join('\n') || (JSON.stringify(structuredContent) ?? ''), MAX_DETAIL_LENGTH);
}
