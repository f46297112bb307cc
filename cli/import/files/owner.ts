import { Failure } from '../../../lib/core/failure.ts';
import { groupName } from '../../../lib/core/principal.ts';
import { partCode } from '../formats/code.ts';
import { toTexts } from './fields.ts';
import type { FrontMatter } from './front-matter.ts';
import { matcher } from './globs.ts';

/** `owner: x` or `owner = x`, in whatever quotes, brackets or emphasis. Its groups are the key and the value, which may be indented below. */
const IN_FRONT_MATTER =
  /(?:^|[{,])[^\w\n]{0,40}(?:\w+\.)?(owners?)\b["' \t]{0,9}[:=：][ \t]*(?:\n\s*(?:[ \t]|- ))?(.*)/gim;
const IN_TEXT = /^(?! {4})[^\w\n]{0,9}(owners?)\b["'* \t]{0,9}[:=：]\s*(.*)/gim;
/** Keys between two rules: front matter that is not at the top, or whose dashes an editor has joined. */
const MISPLACED =
  /^[ \t]*(?:-{2,}|\+{2,}|[—–]-*)[ \t]*\n\n?((?:(?=[\w"'-]+ *[:=]|[ \t]+\S|- ).*\n){1,40}?)\n?[ \t]*(?:-{2,}|\+{2,}|[—–]-*)[ \t]*$/gm;
/** An object in place of front matter: JSON on the first line, or MDX's `export const meta = {`. */
const OBJECT = /(?:^\s*(?=\{ ?")|(?:^|\n)export const \w+ = )(\{[^{}]*)/;
const OPENING_PARAGRAPHS = 2;
/** A rule at the top may open front matter that is too broken to be known as such, and that has blank lines. */
const UNDER_A_RULE = /^(?:--|\+\+)(?:.*\n?){1,30}/;
/** Up to its closing rule or, if there is none, as far as keys might go. */
const BROKEN_BLOCK = /^(?:\s*<!--.*?-->)*\s*(?:--|\+\+|\{)(?:.*?\n(?:---|\+\+\+|\.\.\.|\})|(?:[^\n]*\n?){1,40})/s;
/** With or without its colon, since that may be the very fault. */
const IN_BROKEN_BLOCK = /(?:^|[{,](?=[ "']*owner["' ]*[:=]))[^\w\n]{0,9}owner\b(?!-)["' \t]*[:=：]?(?:\s*- )?(.*)/gim;
/** As AsciiDoc, reStructuredText and MkDocs give it. */
const IN_OPENING = /^:?owner:(.*)/gm;
const OWNER_META = /<meta\b(?=[^<>]{0,500}\bname=["']?owner\b)[^<>]{0,500}\bcontent=("[^"]*|'[^']*|[^\s>]*)/gi;

/** Gives the owner of a file that names none: by `owners`, else `owner`, else its top folder. */
export function folderOwner(owners: Readonly<Record<string, string>>, owner?: string): (file: string) => string {
  const rules = Object.entries(owners).map(([glob, name]) => ({ glob, name: groupName(name), has: matcher([glob]) }));
  return (file) => {
    const found = rules.filter(({ has }) => has(file));
    if (found.length === 0) return groupName(owner ?? file.slice(0, Math.max(file.indexOf('/'), 0)));
    // A glob lies within another if the other matches it as if it were a path.
    const within = (inner: string, { has }: (typeof rules)[number]) => has(inner.replace(/^\.?\/|\/$/g, ''));
    const narrowest = found.filter(({ glob, name }) => found.every((it) => it.name === name || within(glob, it)));
    const [name, other] = new Set(narrowest.map(({ name }) => name));
    if (name !== undefined && other === undefined) return name;
    const globs = found.map(({ glob }) => `"${glob}"`).join(' and ');
    throw new Failure('invalid_input', `\`owners\` gives it to more than one team, by ${globs}`, {
      hint: 'Give it an `owner` in its front matter, or make one glob lie within the other.',
    });
  };
}

export interface Ownership {
  owner: string;
  /** Why the file may be another team's, and so must not be published. */
  doubt?: string | undefined;
  remark?: string | undefined;
}

/**
 * Whose a file is. Where it gives no `owner` that we read, the text is searched for one that we would otherwise lose.
 * `Owner: Ada Lovelace` under a title is how people name a contact, so that earns only a remark.
 */
export function readOwnership(text: string, { source, body, entries }: FrontMatter, fallback: () => string): Ownership {
  const stated = entries.filter(({ key }) => key.toLowerCase() === 'owner').flatMap(({ value }) => toTexts(value));
  const [first, second] = new Set(stated.map(groupName));
  if (first && second) return { owner: first, doubt: `it names two owners, "${first}" and "${second}". Keep one.` };
  if (first) return { owner: first };

  const owner = fallback();
  const { prose } = partCode(body);
  const others = (part: string, pattern: RegExp) =>
    [...part.matchAll(pattern)].filter(({ 2: value = '' }) => ![owner, '', 'null', '~'].includes(nameIn(value)));
  const blocks = [
    source,
    OBJECT.exec(prose)?.[1] ?? '',
    ...[...prose.matchAll(MISPLACED)].map(({ 1: block = '' }) => block),
  ];
  const inBlocks = blocks.flatMap((block) => others(block, IN_FRONT_MATTER));
  const paragraphs = prose.trimStart().split(/\n\s*\n/, OPENING_PARAGRAPHS);
  const inOpening = others(UNDER_A_RULE.exec(prose.trimStart())?.[0] ?? paragraphs.join('\n'), IN_TEXT);

  const meant =
    inBlocks.find(({ 1: key }) => key?.toLowerCase() === 'owner') ?? inOpening.find(({ 1: key }) => key === 'owner');
  const [mention] = meant ?? inBlocks[0] ?? inOpening[0] ?? [];
  if (mention === undefined) return { owner };
  const line = text.split(mention.replace(/\0.*/s, ''), 1)[0]?.split('\n').length;
  const remedy = 'Only `owner` in front matter counts, at the very top and under no other key.';
  if (meant) return { owner, doubt: `line ${line} seems to name another owner than "${owner}". ${remedy}` };
  return { owner, remark: `its owner is "${owner}", though line ${line} names another. ${remedy}` };
}

/**
 * Who may keep the published copy of a file that could not be made a note: the owner that its top seems to name, or
 * nobody if that is in doubt.
 */
export function apparentOwners(top: string, file: string, fallback: (file: string) => string): string[] {
  const stated = [
    ...(BROKEN_BLOCK.exec(top)?.[0] ?? '').matchAll(IN_BROKEN_BLOCK),
    ...top.split('\n', 20).join('\n').matchAll(IN_OPENING),
    ...top.matchAll(OWNER_META),
  ];
  const names = [...new Set(stated.map(({ 1: value = '' }) => nameIn(value)))];
  if (names.length > 0) return names.length === 1 ? names : [];
  return ownersOf(file, fallback);
}

/** None, if `owners` gives the path to two teams. */
export function ownersOf(path: string, findOwner: (path: string) => string): string[] {
  try {
    return [findOwner(path)];
  } catch {
    return [];
  }
}

function nameIn(value: string): string {
  return groupName(value.replace(/-->|\s#.*|["'*,:[\]{}]/g, ''));
}
