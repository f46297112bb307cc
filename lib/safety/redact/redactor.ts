import { isUtf8 } from 'node:buffer';
import { marker } from '../marks.ts';
import { editsInData } from './data.ts';
import type { Finding } from './detector.ts';
import { applyEdits, type Edit, editsBetween } from './edits.ts';
import { createFinder, createKeeps, type Keeps, merge } from './finder.ts';
import { removeHidden } from './hidden.ts';
import { readJsonIn } from './json.ts';
import { readYamlIn } from './yaml.ts';

/** What `NOTES_REDACT` may hold. Every other kind is always redacted. */
export const OPTIONAL_KINDS = ['email', 'phone'] as const;
export type OptionalKind = (typeof OPTIONAL_KINDS)[number];
export type Redactor = (text: string, options?: { marksHidden: boolean }) => string;

/** A file in base64, on one line or wrapped as Git hosts and `base64` do. */
const BASE64 =
  /(?<![\w+/-])(?:[A-Za-z\d+/]{60,76}\r?\n(?:\+? {1,32})?(?=[A-Za-z\d+/=]+$))+[A-Za-z\d+/]*={0,2}|(?<![\w+/-])[A-Za-z\d+/]{16}[A-Za-z\d+/]*={0,2}/gm;

// Replacing one secret can lay bare its neighbour, so passes repeat. The bounds keep the time linear.
const MAX_PASSES = 6;
/** How often data may stand in a string of other data, or in base64. Each level is read anew, so a deeper one is withheld. */
const MAX_LEVELS = 8;
const MAX_CLEAN_NAMES = 2000;

/** What a redactor knows before it has seen a text. */
interface Rules {
  find(text: string): Finding[];
  keeps: Keeps;
  /** The same keys and tool names come in every call. Only those that hold no secret are remembered. */
  cleanNames: Set<string>;
  marksHidden?: boolean;
}

function createRules(kinds: readonly OptionalKind[], keep: readonly string[]): Rules {
  const keeps = createKeeps(keep);
  const off = OPTIONAL_KINDS.filter((kind) => !kinds.includes(kind));
  return { find: createFinder(off, keeps), keeps, cleanNames: new Set() };
}

const toEdits = (findings: Finding[]): Edit[] =>
  merge(findings).map(({ kind, ...span }) => ({ ...span, text: marker(kind) }));
const kindIn = ({ text }: Edit): string | undefined => /\[redacted: ([a-z-]+)/.exec(text)?.[1];

/** Redacts one text. `apply` makes each round of edits to it. */
function redactWith({ find, keeps, cleanNames, marksHidden }: Rules, input: string, apply: typeof applyEdits): string {
  // Keys repeat, and a result holds each text twice.
  const done = new Map<string, Edit[]>();
  const lines = new Map<string, string>();

  function inLine(line: string): string {
    const shown = lines.get(line) ?? applyEdits(line, toEdits(find(line)));
    lines.set(line, shown);
    return shown;
  }

  function alone(text: string, level: number): Edit[] {
    if (cleanNames.has(text) || /^[ -~]{0,3}$|^-?\d{1,12}(?:\.\d+)?$/.test(text)) return [];
    let edits = done.get(text);
    if (edits) return edits;
    // Working the edits out afterwards is a search, which a single round can do without.
    let first: Edit[] = [];
    function note(source: string, round: Edit[]): string {
      if (source === text) first = round;
      return applyEdits(source, round);
    }
    const shown = level > MAX_LEVELS ? marker('secret') : settle(text, level, note);
    edits = applyEdits(text, first) === shown ? first : editsBetween(text, shown);
    done.set(text, edits);
    if (shown === text && cleanNames.size < MAX_CLEAN_NAMES && /^\w{1,32}$/.test(text)) cleanNames.add(text);
    return edits;
  }

  /** Base64 cannot be edited in part. It goes whole if it holds a credential, but not for an author's address. */
  function findEncoded(text: string, level: number): Finding[] {
    return [...text.matchAll(BASE64)].flatMap(({ 0: encoded, index }) => {
      const bytes = Buffer.from(encoded.replace(/\n\+ /g, ''), 'base64');
      const kinds = isUtf8(bytes) ? alone(bytes.toString(), level + 1).map(kindIn) : [];
      const holdsSecret = kinds.some((kind) => kind && !OPTIONAL_KINDS.some((optional) => optional === kind));
      return holdsSecret && !keeps(encoded, 'secret')
        ? { kind: 'secret', start: index, end: index + encoded.length }
        : [];
    });
  }

  /** `source` once a pass finds nothing more. Only text built for the purpose never gets there. */
  function settle(source: string, level: number, edit: typeof applyEdits): string {
    const judges = { alone: (text: string) => alone(text, level + 1), inLine, keeps };
    let text = source;
    // At the end, where it cannot split a secret.
    let ending = '';
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      const before = text;
      for (const read of [readJsonIn, readYamlIn]) {
        const data = read(text);
        const edits = data ? editsInData(data, judges) : [];
        if (edits.length > 0) text = edit(text, edits);
        if (data?.isAll) return text + ending;
        const visible = removeHidden(text);
        if (marksHidden && visible !== text) ending = '[cut: hidden characters]';
        text = visible;
      }
      const edits = toEdits([...find(text), ...findEncoded(text, level)]);
      if (edits.length > 0) text = edit(text, edits);
      if (text === before) return text + ending;
    }
    return marker('secret');
  }

  return cleanNames.has(input) ? input : settle(input, 0, apply);
}

/**
 * Removes hidden characters, then replaces each secret with `[redacted: KIND]`. JSON and YAML are edited in place, and
 * a second run changes nothing. `keep` holds values to spare, in which `*` stands for any run of characters.
 */
export function createRedactor(kinds: readonly OptionalKind[], keep: readonly string[] = []): Redactor {
  const rules = createRules(kinds, keep);
  return (text, options) => redactWith({ ...rules, ...options }, text, applyEdits);
}

/** For a tool's result, which a model may write back: a text that loses hidden characters gets a mark too. */
export function forResults(redact: Redactor): Redactor {
  return (text) => redact(text, { marksHidden: true });
}

/** Each secret that a redactor would replace in `text`, in the order of their lines, which count from 1. */
export function findSecrets(
  text: string,
  kinds: readonly OptionalKind[],
  keep: readonly string[] = [],
): { kind: string; line: number }[] {
  const secrets: { kind: string; line: number }[] = [];
  redactWith(createRules(kinds, keep), text, (source, edits) => {
    const breaksIn = (start: number | undefined, end: number) => source.slice(start, end).replace(/[^\n]+/g, '');
    let line = 1;
    for (const [index, edit] of edits.entries()) {
      line += breaksIn(edits[index - 1]?.start, edit.start).length;
      const kind = kindIn(edit);
      if (kind) secrets.push({ kind, line });
    }
    // A key of many lines leaves its line breaks, so that the next pass counts as this one did.
    return applyEdits(
      source,
      edits.map((edit) => ({ ...edit, text: edit.text + breaksIn(edit.start, edit.end) })),
    );
  });
  return secrets.sort((a, b) => a.line - b.line);
}
