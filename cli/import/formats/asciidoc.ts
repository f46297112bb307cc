import downdoc from 'downdoc';
import { Failure } from '../../../lib/core/failure.ts';
import { checkFilledIn } from '../files/text.ts';
import { outsideCode } from './code.ts';
import { includeLink, type Page } from './page.ts';

/** downdoc's time grows with the square of a line's length. */
const MAX_LINE_LENGTH = 10_000;
const REFERENCE = /\{([\w-]+)\}/g;
const ATTRIBUTE = /^:(?:page-)?([\w-]+): +(.+)/gm;
const REVISION = /^= .+\n[^:\n].*\n(?:v?[\d.]+, *)?(\d{4}-\d\d-\d\d)/m;
/** A condition that only sets attributes, such as those for GitHub's preview. */
const SETTINGS = /^ifn?def::.*\[\]\n(?::.*\n){0,50}endif::.*\n|^ifn?def::[^[\n]*\[:.*\n/gm;
const DIRECTIVE = /^(?=(?:ifn?def|include)::[^[\n]+\[.*\]$|endif::\[\]$)/gm;
/** Such a line is kept as text, so without a gap what follows it would be read as more of its paragraph. */
const BLOCK_OR_DIRECTIVE =
  /^(-{4,}|\.{4,})\n[\s\S]*?(?:^\1$|(?![\s\S]))|^(?:ifn?def|ifeval|endif|include)::.*\]\n(?==+ \S|\/\/|:[\w-]+:|\[.*\]$|\.\w|[*.]+ |[A-Z]+: |[-.=]{4}|\|===)/gm;
/** A picture in a heading, which is no part of its name. */
const ICON = /\b(?:icon|image):(?<=^=+ .{0,200})[^\s[]{1,200}\[[^\]\n]{0,200}\] ?/gm;
/** downdoc knows only one of the ways to write it. */
const STRUCK = /\[\.?line-through\](##?|\*\*?|__?)(.{1,2000}?)\1/g;
const INCLUDE = /^([ >]*)include::([^[\n]+)\[.*\]$/gm;
/** Antora names a page `component:module:family$path`. */
const ANTORA_PLACE = /(\]\(<?)(?:[\w.@-]*:){0,2}(?:(\w+)\$\/?)?(?=[\w{][^\s:()]*\.adoc)/g;
const ADMONITION = /^\[(NOTE|TIP|IMPORTANT|CAUTION|WARNING)\]\n(?:--\n(?=\w)|(?=\w))/gm;
/** downdoc counts every list from 1, so the first step carries its number through between two private letters. */
const CODE_OR_START =
  /^(-{4,}|\.{4,})\n[\s\S]*?(?:^\1$|(?![\s\S]))|^\[[^\]\n]*?\bstart="?(\d{1,6})[^\]\n]*\]\n( *(?:\.+|\d+\.) )/gm;
const STEP = /^([ >]*)(\d+)\. (?:\ue000(\d+)\ue000)?/gm;
const ATTRIBUTES = { 'markdown-line-break': '', nbsp: ' ', zwsp: '', quotes: '" "' };

export function readAsciiDoc(text: string): Page {
  checkLengths(text);
  const markdown = outsideCode(convert(text), (prose) =>
    renumbered(prose)
      .replaceAll('&lt;', '<')
      .replace(/<\/?(?:dl|dt|dd|strong)>|<a name="[^"<]*"><\/a>/g, '')
      .replace(INCLUDE, (_, indent, path) => indent + includeLink(path))
      .replace(ANTORA_PLACE, (_, before, family) => (family ? `${before}${family}s/` : before)),
  ).replace(/\ue000\d+\ue000/g, '');
  const [header = ''] = text.split(/^(?:==+ |-{4}$|\.{4}$)/m, 1);
  const entries = [...header.matchAll(ATTRIBUTE)].map(({ 1: key = '', 2: value }) => ({ key, value }));
  return { markdown, entries: [{ key: 'revdate', value: REVISION.exec(header)?.[1] }, ...entries] };
}

function renumbered(markdown: string): string {
  const offsets = new Map<string, number>();
  return markdown.replace(STEP, (_, indent: string, counted: string, start?: string) => {
    if (start || counted === '1') offsets.set(indent, start ? Number(start) - Number(counted) : 0);
    return `${indent}${Number(counted) + (offsets.get(indent) ?? 0)}. `;
  });
}

/** Counts each attribute as its value, since twenty that each name the one before twice would fill the memory. */
function checkLengths(text: string): void {
  const values = new Map<string, number>();
  let total = 0;
  for (const [at, line] of text.split('\n').entries()) {
    const length = [...line.matchAll(REFERENCE)].reduce(
      (sum, [, name = '']) => sum + (values.get(name) ?? 0),
      line.length,
    );
    if (length > MAX_LINE_LENGTH)
      throw new Failure('too_large', `line ${at + 1} is over ${MAX_LINE_LENGTH} characters.`);
    const name = line.startsWith('= ') ? 'doctitle' : /^:([\w-]+):/.exec(line)?.[1];
    if (name) values.set(name, Math.max(length, values.get(name) ?? 0));
    total += length;
  }
  checkFilledIn(total);
}

/** downdoc, kept from losing what a runbook needs. */
function convert(text: string): string {
  const prepared = text
    .trimStart()
    .replaceAll('\u00a0', ' ')
    .replace(/(?<![ \t])[ \t]+$/gm, '')
    .replace(SETTINGS, '')
    .replace(BLOCK_OR_DIRECTIVE, (found, delimiter) => (delimiter ? found : `${found}\n`))
    .replace(ICON, '')
    .replace(CODE_OR_START, (found, delimiter, start, marker) =>
      delimiter ? found : `\n${marker}\ue000${start}\ue000`,
    )
    .replace(STRUCK, '[.line-through]#$2#')
    // It drops includes, and text whose condition another file sets, unless they are escaped.
    .replace(DIRECTIVE, '\\')
    .replace(ADMONITION, (block, kind) => `${block.slice(kind.length + 3)}${kind}: `)
    // In a command, these marks are not emphasis.
    .replace(/`[^`\n]+`/g, (code) => code.replace(/[*#']/g, (mark) => `\0${mark.charCodeAt(0)}\0`));
  return downdoc(prepared, { attributes: ATTRIBUTES }).replace(/\0(\d+)\0/g, (_, code) => String.fromCharCode(code));
}
