// A bundle loads the parser on first use, so nothing of it may be touched before then.
import YAML from 'yaml';
import { MARK } from '../marks.ts';
import type { Data, Reading, Scalar } from './data.ts';
import type { Edit } from './edits.ts';

/** A key, or a list of lists or of options. A list of sentences is no data. */
const IS_DATA = /^[-+]? *(?:(?:- +){0,8}[^\s#]{1,255}:\s|- +["']?-)/m;
/** Among other text, YAML is parsed only if it may hold what the rules for text would miss. */
const CUE =
  /(?:val|value|default|data|kty|columns|rows)s?["']?:|- +["']?-|(?:pass|secret|token|key)\w{0,16}["']?: +["']?[*{[]/i;
const ENTRY = /^ *(?:-(?: |\r?$)|(?:[^\s"'#>|`%@*][^\s]{0,255}|"[^"\n]{0,255}"|'[^'\n]{0,255}'):(?:\s|$))/;
const BETWEEN = /^\s*(?:$|#|---\s*$|\{\{)/;
const MAX_DEPTH = 200;
/** Each alias has its value judged again. */
const MAX_ALIASED_LENGTH = 1024;
const FENCE = /^\s*(?:```|~~~)/;

/** The text as the parser should read it, with every character in its place. */
function parsable(text: string): string {
  // A diff has a sign before each line. One of our marks would be read as a list that holds an object.
  const lines = /^@@ -\d/m.test(text) ? text.replace(/^[-+](?![-+]{2} )/gm, ' ') : text;
  return lines
    .replace(/^[ \t]+/gm, (indent) => ' '.repeat(indent.length))
    .replace(
      MARK,
      (mark) => `\ue000${mark.slice(1, -1).replace(': ', '\ue001').replaceAll(',', '\ue002')}\ue003\ue004`,
    );
}

const withMarks = (value: string): string =>
  value.replace(
    /\ue000(\w+)\ue001([^\ue000\ue003]{1,80})\ue003\ue004/g,
    (_, name, rest) => `[${name}: ${rest.replaceAll('\ue002', ',')}]`,
  );

/** The stretches of two lines or more that look like YAML: each from an entry, up to a line that cannot belong to it. */
function stretchesIn(text: string, endsAtFence: boolean): [start: number, end: number][] {
  const stretches: [number, number][] = [];
  let [at, indent] = [0, -1];
  for (const line of text.split('\n')) {
    const own = line.search(/[^ ]/);
    const isEntry = ENTRY.test(line);
    const isInside = indent >= 0 && (own > indent || (isEntry && own === indent) || BETWEEN.test(line));
    const last = stretches.at(-1);
    if (last && isInside && !(endsAtFence && FENCE.test(line))) last[1] = at + line.length;
    else {
      indent = isEntry ? own : -1;
      if (isEntry) stretches.push([at, at + line.length]);
    }
    at += line.length + 1;
  }
  return stretches.filter(([start, end]) => text.slice(start, end).includes('\n'));
}

/** `isPlain` says that it parsed without fault, and that every word of it is in a key or a value. */
function readStretch(
  source: string,
  offset: number,
  isWhole: boolean,
): { roots: Data[]; isSound: boolean; isPlain: boolean } {
  const { parseAllDocuments, isAlias, isMap, isScalar, isSeq } = YAML;
  const documents = parseAllDocuments(source, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false });
  const isSound = documents.every(({ errors }) => errors.length === 0);
  let isPlain = isSound && documents.every(({ comment, commentBefore }) => !comment && !commentBefore);
  const anchored = new Map<string, Scalar>();

  function toScalar(node: YAML.Scalar.Parsed, key = ''): Scalar {
    const text = withMarks(String(node.value ?? ''));
    const isUnquoted = node.type === 'PLAIN';
    const scalar = {
      text,
      isUnquoted,
      isBare: isUnquoted && /^(?:-?(?:0|[1-9][\d.]*)|true|false|null|~)$/.test(text),
      mayBeProse: isUnquoted && (/\s/.test(key) || (/\s/.test(text) && (!isWhole || /^[A-Z][a-z]+$/.test(key)))),
      start: offset + node.range[0],
      end: offset + node.range[1],
    };
    if (node.anchor && text.length <= MAX_ALIASED_LENGTH) anchored.set(node.anchor, scalar);
    return scalar;
  }

  function toData(node: YAML.ParsedNode | null, depth: number, key?: string): Data {
    if (depth > MAX_DEPTH) {
      isPlain = false;
      return { items: [] };
    }
    if (node && (node.comment || node.commentBefore || node.anchor || node.tag || isAlias(node))) isPlain = false;
    if (isAlias(node)) return anchored.get(node.source) ?? { items: [] };
    // A tag such as `!Ref` makes its value a stand-in.
    if (isScalar(node) && !node.tag?.startsWith('!')) return toScalar(node, key);
    // A page may end inside one of our marks.
    if (isSeq(node) && node.flow && source[node.range[1] - 1] !== ']') return { items: [] };
    if (isSeq(node)) return { items: node.items.map((item) => toData(item, depth + 1)) };
    if (!isMap(node)) return { items: [] };
    const keys: Scalar[] = [];
    const items = node.items.flatMap((pair) => {
      const name = toData(pair.key, depth + 1);
      if (!('text' in name) || /\s/.test(name.text)) isPlain = false;
      if (!('text' in name)) return [];
      keys.push(name);
      return toData(pair.value, depth + 1, name.text);
    });
    return { keys, items };
  }

  const roots = documents.map(({ contents }) => toData(contents, 0));
  return { roots, isSound, isPlain };
}

const SPELLINGS: Record<string, RegExp> = { '"': /\\(?:x..|u.{4}|U.{8}|[\s\S])|[^ \t\r\n]/g, "'": /''|[^ \t\r\n]/g };
const INK = /[^ \t\r\n]/g;
const ESCAPED_SPACE = /^\\(?:[ntr \t\r\n]|(?:x|u00|U0{6})(?:20|0[9aAdD]))$/;

/** Folding and indenting change only white space. So the other characters of a value are matched to their spellings, in order. */
function spellIn(yaml: string, edits: Edit[], { text, start, end }: Scalar): Edit[] {
  const style = yaml.charAt(start);
  const from = /[|>]/.test(style) ? yaml.indexOf('\n', start) : start + Number(style in SPELLINGS);
  const spans = [...yaml.slice(from, end).matchAll(SPELLINGS[style] ?? INK)].flatMap(({ 0: spelling, index }) => {
    const span = { start: from + index, end: from + index + spelling.length };
    return ESCAPED_SPACE.test(spelling) ? [] : /^\\U(?!0000)/.test(spelling) ? [span, span] : [span];
  });
  let [read, inked] = [0, 0];
  const inkBefore = (place: number): number => {
    inked += text.slice(read, place).match(INK)?.length ?? 0;
    read = place;
    return inked;
  };
  return edits.map((edit) => {
    const [first, last] = [inkBefore(edit.start), inkBefore(edit.end)];
    const to = spans[last - 1]?.end ?? from;
    const shown = style === '"' ? JSON.stringify(edit.text).slice(1, -1) : edit.text;
    return { start: first < last ? (spans[first]?.start ?? to) : to, end: to, text: shown };
  });
}

/** A text that is YAML, or else the YAML that stands in it, as in a code block or a diff. */
export function readYamlIn(text: string): Reading | undefined {
  if (!text.includes('\n') || !IS_DATA.test(text)) return undefined;
  const yaml = parsable(text);
  const spell = (edits: Edit[], scalar: Scalar) => spellIn(yaml, edits, scalar);
  const [[start, end] = [0, 0]] = stretchesIn(yaml, false);
  const rest = (yaml.slice(0, start) + yaml.slice(end)).replace(/^---$/m, '');
  const isMarkdown = /^#{2,6} .*\r?\n\r?$/m.test(yaml);
  if (end > 0 && !isMarkdown && rest.split('\n').every((line) => BETWEEN.test(line))) {
    const { roots, isSound, isPlain } = readStretch(yaml.slice(start, end), start, true);
    if (isSound || !/```|~~~/.test(yaml)) return { roots, isAll: isPlain && rest.trim() === '', spell };
  }
  const roots = stretchesIn(yaml, true).flatMap(([from, to]) => {
    const source = yaml.slice(from, to);
    return source.trim().includes('\n') && CUE.test(source) ? readStretch(source, from, false).roots : [];
  });
  return roots.length > 0 ? { roots, isAll: false, spell } : undefined;
}
