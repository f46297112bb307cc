import { parseJson } from '../../core/json.ts';
import { kindUnder } from './assignments.ts';
import { KUBERNETES_SECRET } from './blocks.ts';
import { applyEdits, type Edit, editsBetween, throughEscapes } from './edits.ts';
import { kindBetween } from './nearby.ts';
import { marker, type Redactor } from './redactor.ts';
import { isLiteral } from './values.ts';

/** How often JSON may stand in a string of other JSON. Each level is read anew, so a deeper one is withheld. */
const MAX_LEVELS = 8;
// A string with the colon that makes it a key, a number, or a brace. Nothing else in valid JSON matters here.
const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|-?\d[\d.eE+-]*|[{}]/g;

/**
 * Redacts the strings, keys and numbers of a parsed value, and of any JSON text inside it. A number that is a secret
 * becomes a string. The value is left as it is, and returned if it holds no secret. The caller bounds the depth.
 */
export function redactJson<T>(value: T, redact: Redactor): T {
  const json = JSON.stringify(value) ?? '';
  const edits = editsInJson(json, { redact, done: new Map() }, 0);
  return edits.length === 0 ? value : JSON.parse(applyEdits(json, edits));
}

interface Job {
  redact: Redactor;
  /** Keys repeat, and a result holds each text twice. */
  done: Map<string, Edit[]>;
}

interface Key {
  name: string;
  shown: string;
  /** Where its closing quote stands. */
  end: number;
}

const holdsJson = (text: string) => /^\s*[[{"]/.test(text) && parseJson(text) !== undefined;
const withheld = (text: string, kind: string): Edit[] => [{ start: 0, end: text.length, text: marker(kind) }];

function editsInString(text: string, job: Job, level: number): Edit[] {
  let edits = job.done.get(text);
  if (edits) return edits;
  if (!holdsJson(text)) edits = editsBetween(text, job.redact(text));
  else edits = level < MAX_LEVELS ? editsInJson(text, job, level + 1) : withheld(text, 'secret');
  job.done.set(text, edits);
  return edits;
}

function editsInJson(json: string, job: Job, level: number): Edit[] {
  const edits: Edit[][] = [];
  const open: Key[][] = [];
  const holdsManifest = KUBERNETES_SECRET.test(json);
  let previous = '';
  for (const { 0: token, 1: quoted, 2: colon, index } of json.matchAll(TOKEN)) {
    if (token === '{') open.push([]);
    else if (token === '}') edits.push(numberTwins(open.pop() ?? []));
    else {
      const text: string = quoted ? JSON.parse(quoted) : token;
      let own = editsInString(text, job, level);
      const shown = applyEdits(text, own);
      const keys = open.at(-1);
      if (quoted && colon) keys?.push({ name: text, shown, end: index + quoted.length - 1 });
      else {
        const isData = holdsManifest && /^(?:data|stringData)$/.test(open.at(-2)?.at(-1)?.name ?? '');
        const kind = isData && isLiteral(shown) ? 'secret' : kindInPlace(shown, open, previous);
        previous = shown;
        // A number under `token` or `secret` is a count.
        if (kind && (quoted || kind === 'password') && !job.redact.keeps?.(text, kind)) own = withheld(text, kind);
      }
      if (own.length === 0) continue;
      if (quoted) edits.push(throughEscapes(own, json, index));
      else edits.push([{ start: index, end: index + token.length, text: JSON.stringify(applyEdits(text, own)) }]);
    }
  }
  return edits.flat().sort((a, b) => a.start - b.start);
}

/** Judges a value by its key, by the key above that, and in `{"name": …, "value": …}` by the value before it. */
function kindInPlace(value: string, open: Key[][], previous: string): string | undefined {
  // The end of a key decides, and an array asks once for each item.
  const [key = '', parent = ''] = [-1, -2].map((depth) => open.at(depth)?.at(-1)?.shown.slice(-64));
  const name = /^(?:parameter)?value$/i.test(key) ? previous.slice(-64) : key;
  // An environment variable's name is as sure as a key. Any other may be a form's field or a menu's entry.
  const label = /^[A-Z\d_]+$/.test(name) ? name : key;
  return (
    kindUnder(label, value) ?? (/^\S{7,}$/.test(value) ? kindBetween(`${parent}: ${name}: `, value, '') : undefined)
  );
}

/** Numbers the keys of one object that differed until they were redacted, or a parser would keep only the last. */
function numberTwins(keys: Key[]): Edit[] {
  const changed = keys.filter(({ name, shown }) => name !== shown);
  if (changed.length === 0) return [];
  const taken = new Set(keys.filter(({ name, shown }) => name === shown).map(({ name }) => name));
  const counts = new Map<string, number>();
  const suffixes = new Map<string, string>();
  return changed.map(({ name, shown, end }) => {
    while (!suffixes.has(name)) {
      const count = (counts.get(shown) ?? 0) + 1;
      const suffix = count > 1 ? ` (${count})` : '';
      counts.set(shown, count);
      if (!taken.has(shown + suffix)) suffixes.set(name, suffix);
      taken.add(shown + suffix);
    }
    return { start: end, end, text: suffixes.get(name) ?? '' };
  });
}
