import { parseJson } from '../../core/json.ts';
import type { Branch, Data, Reading, Scalar } from './data.ts';
import { applyEdits, type Edit } from './edits.ts';
import type { Redactor } from './redactor.ts';

const OPENING = /\{\s*["']|\[\s*["'{[]/g;
// Single quotes are how Python and Ruby print the same data in a log.
const TOKEN =
  /[\s,:]*(?:("[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*')|(-?\d[\d.eE+-]*|[Tt]rue|[Ff]alse|null|None)|([[\]{}]))/y;

/**
 * Redacts the strings, keys and numbers of a parsed value, and any data inside its strings. A number that is a secret
 * becomes a string. The value is left as it is, and returned if it holds no secret. The caller bounds the depth.
 */
export function redactJson<T>(value: T, redact: Redactor): T {
  const json = JSON.stringify(value) ?? '';
  const clean = redact(json);
  return clean === json ? value : JSON.parse(clean);
}

/** Reads one value, as far as it is JSON: a log may have cut it short. `JSON.parse` would not say where each part is. */
function readValue(text: string, from: number): { root: Data | undefined; end: number } {
  const top: Branch = { items: [] };
  const open = [top];
  let end = from;
  do {
    TOKEN.lastIndex = end;
    const [, quoted, bare, bracket] = TOKEN.exec(text) ?? [];
    const value = quoted?.includes('\\') ? parseJson(quoted) : (quoted?.slice(1, -1) ?? bare ?? bracket);
    if (typeof value !== 'string') break;
    end = TOKEN.lastIndex;
    const { keys, items } = open.at(-1) ?? top;
    const isKey = keys?.length === items.length;
    if (bracket === '}' || bracket === ']') open.pop();
    else if (!bracket)
      (isKey ? keys : items).push({ text: value, isBare: !quoted, start: end - (quoted ?? value).length, end });
    else if (isKey) break;
    else {
      const branch = bracket === '{' ? { keys: [], items: [] } : { items: [] };
      items.push(branch);
      open.push(branch);
    }
  } while (open.length > 1);
  return { root: top.items[0], end };
}

function spellIn(json: string, edits: Edit[], { text, isBare, start, end }: Scalar): Edit[] {
  if (isBare) return [{ start, end, text: JSON.stringify(applyEdits(text, edits)) }];
  let [spelled, read] = [start + 1, 0];
  const locate = (place: number) => {
    for (; read < place; read++) spelled += json[spelled] !== '\\' ? 1 : json[spelled + 1] === 'u' ? 6 : 2;
    return spelled;
  };
  return edits.map((edit) => ({
    start: locate(edit.start),
    end: locate(edit.end),
    text: JSON.stringify(edit.text).slice(1, -1),
  }));
}

/** A text that is JSON, or else the JSON that stands in it, as in a log line or a code block. */
export function readJsonIn(text: string): Reading | undefined {
  const isAll = /^\s*[[{"]/.test(text) && parseJson(text) !== undefined;
  const roots: Data[] = [];
  const opening = isAll ? /^/g : OPENING;
  opening.lastIndex = 0;
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    const { root, end } = readValue(text, found.index);
    if (root) roots.push(root);
    opening.lastIndex = Math.max(end, found.index + 1);
  }
  return roots.length > 0 ? { roots, isAll, spell: (edits, scalar) => spellIn(text, edits, scalar) } : undefined;
}
