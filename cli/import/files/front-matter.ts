import { Failure } from '../../../lib/core/failure.ts';
import { isObject } from '../../../lib/core/json.ts';
import { type Entry, type FrontMatterKeys, readKeys, type Syntax, TOML, YAML } from './keys.ts';
import { lineAt } from './text.ts';

export interface FrontMatter {
  entries: Entry[];
  /** As it is written. */
  source: string;
  body: string;
  /** What could not be read, and was passed over. */
  remarks: string[];
}

const MAX_LENGTH = 100_000;
const MAX_REMARKS = 10;
/** A linter's switch or a licence may stand before the front matter. */
const COMMENTS = /^(?:\s*<!--(?:(?!-->)[\s\S])*-->)*/;
const OPENING = /^\s*---[ \t]*\n/;
const CLOSING = /^(?:---|\.\.\.)[ \t]*$/m;
/** What may stand in its place or under it: TOML, YAML between longer rules, and Hugo's JSON. */
const OTHER_FORMS: [RegExp, Syntax][] = [
  [/^\s*\+{3,}[ \t]*\n(.*?)(?<=\n)\+{3,}[ \t]*(?=\n|$)/s, TOML],
  [/^\s*-{3,}[ \t]*\n(.*?)(?<=\n)-{3,}[ \t]*(?=\n|$)/s, YAML],
  [/^\s*(\{\n(?=[^{}]*"(?:title|owner)").*?\n\})[ \t]*(?=\n|$)/s, YAML],
];
/** MkDocs also takes keys with no rules around them. They may be meant for readers too, so they stay in the body. */
const BARE_KEYS = /^(?=(?:.+\n){0,19}(?:title|owner):)(?:[\w-]+: .*\n){2,20}(?=\n)/i;
const OUR_KEY = /^[ \t]*["']?(?:id|owner|title|url|updated)["']?[ \t]*:/im;
const FIRST_KEY = /^(?:#.*\n)*["']?([\w-]+)["']?[ \t]*:(?:\s|$)/;
/** Prose inside the block: what seemed to close it is a rule further down. */
const PARAGRAPH = /\n\n(?:#.*\n)?\p{L}[^\n:=]*\n/u;
/** Without these a note would be another note, or another team's. */
const VITAL = /^["']?(?:id|owner|title)(?![\w-])|(?<![\w-])owner["']?[ \t]*[:=]/i;
const REMEDY = 'Front matter is `key: value` lines between two `---` lines; quote a value that holds a colon.';

/** Parts a text with LF line ends into its front matter and the rest. A sync tool may have put its own on top. */
export function splitFrontMatter(text: string): FrontMatter {
  const comments = COMMENTS.exec(text)?.[0] ?? '';
  const first = yamlBlock(text, comments.length);
  const second = otherBlock(text, first?.end ?? comments.length);
  const blocks = [first, second ?? bareBlock(text)].filter((block) => block !== undefined);
  const end = blocks.at(-1)?.end ?? comments.length;
  return {
    entries: blocks.flatMap(({ entries }) => entries),
    remarks: blocks.flatMap(({ faults }) =>
      faults.slice(0, MAX_REMARKS).map(({ cause }) => `its front matter ${cause}; the rest is read`),
    ),
    source: text.slice(comments.length, end),
    body: comments + text.slice(end),
  };
}

interface Block extends FrontMatterKeys {
  end: number;
}

/** The usual form, in which a fault in a vital key stops the import. */
function yamlBlock(text: string, from: number): Block | undefined {
  const opening = OPENING.exec(text.slice(from))?.[0];
  if (opening === undefined) return undefined;
  const start = from + opening.length;
  const closing = CLOSING.exec(text.slice(start));
  const source = text.slice(start).slice(0, closing?.index);
  const likeness = classifyBlock(source);
  if (likeness === 'prose' || (likeness === 'either' && (!closing || source.length > MAX_LENGTH))) return undefined;
  if (!closing) throw broken('its front matter is never closed');
  if (source.length > MAX_LENGTH) throw broken(`its front matter is over ${MAX_LENGTH} characters`);

  const block = readKeys(source, YAML, lineAt(text, start));
  if (likeness === 'either' && block.faults.length > 0) return undefined;
  if (block.faults.length > 0 && PARAGRAPH.test(source)) throw broken('its front matter is never closed');
  const fatal = block.faults.find(({ source }) => VITAL.test(source.trimStart()));
  if (fatal) throw broken(`its front matter ${fatal.cause}`);
  for (const name of ['id', 'owner', 'title']) {
    const [entry, again] = block.entries.filter(({ key }) => key.toLowerCase() === name);
    if (again) throw broken(`its front matter gives \`${name}\` twice, at line ${again.line}`);
    // An Obsidian template's `title: {{title}}` is a map to YAML.
    if (isObject(entry?.value) && name === 'title') continue;
    if (typeof (entry?.value ?? '') !== 'string') throw broken(`\`${name}\` in its front matter must be one value`);
  }
  return { ...block, end: start + source.length + 3 };
}

/** Prose can look like these, so in doubt they stay in the body, where owner.ts looks for an owner. */
function otherBlock(text: string, from: number): Block | undefined {
  for (const [form, syntax] of OTHER_FORMS) {
    const [whole, source] = form.exec(text.slice(from, from + MAX_LENGTH)) ?? [];
    if (!whole || source === undefined) continue;
    if (syntax === YAML && classifyBlock(source) !== 'yaml') continue;
    const { entries, faults } = readKeys(source, syntax, lineAt(text, from + whole.indexOf(source)));
    const isClean = faults.length === 0;
    if (syntax === YAML && !(OUR_KEY.test(source) || (isClean && entries.length > 1))) continue;
    if (!isClean && PARAGRAPH.test(source)) continue;
    // No note in stored format 1 comes from such a file, so its `id` can count.
    const named = syntax === TOML && text.startsWith('+++\n') && /^id *=/im.test(source);
    return { entries: named ? entries : withoutId(entries), faults, end: from + whole.length };
  }
  return undefined;
}

function bareBlock(text: string): Block | undefined {
  const source = BARE_KEYS.exec(text)?.[0];
  if (source === undefined) return undefined;
  return { entries: withoutId(readKeys(source, YAML, 1).entries), faults: [], end: 0 };
}

/** Notes in stored format 1 with such front matter go by their paths, and an id must not change. */
function withoutId(entries: Entry[]): Entry[] {
  return entries.filter(({ key }) => key.toLowerCase() !== 'id');
}

/**
 * A leading `---` may be only a rule. Broken front matter must not pass for one, or its `owner` would be lost in
 * silence. `Warning: …` begins prose as often as YAML, so there the parser decides.
 */
function classifyBlock(block: string): 'yaml' | 'either' | 'prose' {
  const [paragraph = ''] = block.trimStart().split(/\n[ \t]*\n/, 1);
  if (paragraph === '' || OUR_KEY.test(paragraph)) return 'yaml';
  const key = FIRST_KEY.exec(paragraph)?.[1];
  if (key !== undefined) return /^\p{Lu}/u.test(key) && !OUR_KEY.test(block) ? 'either' : 'yaml';
  return OUR_KEY.test(block) || paragraph.startsWith('{') ? 'either' : 'prose';
}

function broken(cause: string): Failure {
  return new Failure('invalid_input', cause, { hint: REMEDY });
}
