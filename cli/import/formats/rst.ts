import type { Entry } from '../files/keys.ts';
import { fenced, indentHashes } from './code.ts';
import { includeLink, linkable, type Page, scripted } from './page.ts';

// The grammar is at https://docutils.sourceforge.io/docs/ref/rst/restructuredtext.html
const ADORNMENT = /^([!-/:-@[-`{-~])\1+$/;
const DIRECTIVE = /^\.\. +([\w:-]+?) ?::(?: +(.*))?$/;
const TARGET = /^\.\. _`?([^`]+?)`?:(?: +(.*))?$/;
const COMMENT = /^\.\.(?:$| (?![[|]))/;
const FIELD = /^ *:([\w -]+):(?: +(.*))?$/;
const CODE = /^(?:code|code-block|sourcecode|parsed-literal|prompt|mermaid|graphviz)$/;
const UNSEEN = /^(?:contents|index|highlight|raw|sectnum|role|default-role|currentmodule|tabularcolumns)$/;
/** `\ ` joins a role to the word beside it. */
const INLINE = /``.+?``|(?:\\ (?=:su[pb]\w*:`))?(?::([\w:-]{1,40}):)?`([^`]{1,500})`(_{0,2})((?:\\ \w?)?)/gs;

/** reStructuredText, with Sphinx's links. Tables, lists and emphasis stay as they are, since they read well. */
export function readRst(text: string): Page {
  // Text that is pasted from a web page has no-break spaces.
  const lines = text
    .replaceAll('\u00a0', ' ')
    .split('\n')
    .map((line) => line.trimEnd());
  const blocks: string[] = [];
  const entries: Entry[] = [];
  const labels = new Map<string, string>();
  const styles: string[] = [];
  let waitingLabels: string[] = [];
  let prose: string[] = [];
  let at = 0;

  function emit(block?: string): void {
    const paragraphs = indentHashes(prose.join('\n').replace(INLINE, inline)).replace(/\n{3,}/g, '\n\n');
    blocks.push(paragraphs.replace(/^\n+/, '').trimEnd(), block ?? '');
    prose = [];
  }

  /** Takes the lines after the current one that are indented further than `margin`. */
  function takeIndented(margin: number): string[] {
    const start = at + 1;
    while (at + 1 < lines.length && (lines[at + 1] === '' || indentWidth(lines[at + 1] ?? '') > margin)) at++;
    prose.push('');
    return lines.slice(start, at + 1);
  }

  function takeOptions(): Entry[] {
    const start = at + 1;
    while (FIELD.test(lines[at + 1] ?? '')) at++;
    return lines.slice(start, at + 1).map(parseField);
  }

  function takeHeading(): boolean {
    const overlined = ADORNMENT.test(lines[at] ?? '') && lines[at + 2] === lines[at];
    const [title = '', underline = ''] = lines.slice(at + Number(overlined), at + Number(overlined) + 2);
    const fits = underline.length >= Math.min(title.trim().length, 3) && (overlined || /^\S/.test(title));
    if (!title || !fits || !ADORNMENT.test(underline) || ADORNMENT.test(title)) return false;
    const style = `${overlined}${underline[0]}`;
    if (!styles.includes(style)) styles.push(style);
    const heading = title.trim().replace(INLINE, inline);
    emit(`${'#'.repeat(Math.min(styles.indexOf(style) + 1, 6))} ${heading}`);
    for (const label of waitingLabels) labels.set(label, heading);
    waitingLabels = [];
    at += overlined ? 2 : 1;
    return true;
  }

  function takeDirective(name: string, argument: string, margin: number): void {
    const indent = ' '.repeat(margin);
    const options = takeOptions();
    if (name === 'meta') entries.push(...options);
    else if (CODE.test(name)) emit(codeBlock(takeIndented(margin), argument));
    else if (UNSEEN.test(name)) takeIndented(margin);
    else if (name.endsWith('include')) prose.push(indent + includeLink(argument));
    else if (name === 'toctree')
      emit(
        takeIndented(margin)
          .filter(Boolean)
          .map((it) => `- ${link(it.trim())}`)
          .join('\n'),
      );
    else if (/^(?:image|figure)$/.test(name)) {
      const alt = options.find(({ key }) => key === 'alt')?.value ?? '';
      prose.push(indent + (argument.startsWith('data:') ? alt : `![${alt}](${argument})`));
    } else prose.push(`${indent}**${name}:** ${argument}`.trimEnd());
  }

  for (; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const [bare, margin] = [line.trimStart(), indentWidth(line)];
    const [directive, target] = [DIRECTIVE.exec(bare), TARGET.exec(bare)];
    if (directive) takeDirective(directive[1]?.toLowerCase() ?? '', directive[2] ?? '', margin);
    else if (target?.[2]) prose.push(`[${target[1]}]: ${target[2]}`);
    else if (target?.[1]) waitingLabels.push(target[1]);
    else if (takeHeading()) continue;
    else if (COMMENT.test(bare)) takeIndented(margin);
    else if (line.endsWith('::') && lines[at + 1] === '') {
      prose.push(line.replace(/(?:^|\s)::$|:$/, ''));
      // In a list item, the text's margin is after the bullet.
      emit(codeBlock(takeIndented(margin + (/^(?:[-*+]|(?:#|\d+)\.) +/.exec(bare)?.[0].length ?? 0))));
    } else {
      if (margin === 0 && styles.length < 2 && FIELD.test(line)) entries.push(parseField(line));
      if (!/^:(?:orphan|title|tocdepth):/.test(line)) prose.push(line);
    }
  }
  emit();
  for (const label of waitingLabels) labels.set(label, '');
  return { markdown: blocks.filter(Boolean).join('\n\n'), entries, labels };
}

function inline(
  whole: string,
  role: string | undefined,
  text: string | undefined,
  reference: string,
  joined = '',
): string {
  if (text === undefined) return whole;
  const next = joined.slice(2);
  if (role && /^su(?:p|b|perscript|bscript)$/.test(role))
    return scripted(role[2] === 'p' ? '^' : '_', text, next) + next;
  return interpreted(role, text, reference) + next;
}

function interpreted(role: string | undefined, text: string, reference: string): string {
  if (role === 'doc' || role === 'ref' || (reference && text.endsWith('>'))) return link(text);
  // reStructuredText has no such role, but these are the names that Sphinx's extensions and themes give theirs.
  if (role && /^(?:strike(?:through)?|del)$/.test(role)) return `~~${text}~~`;
  return reference ? `[${text}]` : `\`${text}\``;
}

/** From `text <target>`, or a target alone. */
function link(source: string): string {
  const [text = '', target = text] = source.replace(/\s+/g, ' ').split(/ ?<(?=[^<]*>$)|>$/, 2);
  return `[${text || target}](${linkable(target)})`;
}

function codeBlock(lines: string[], language = ''): string {
  const margin = lines.filter(Boolean).reduce((least, line) => Math.min(least, indentWidth(line)), Infinity);
  const code = lines.map((line) => line.slice(margin)).join('\n');
  return code.trim() && fenced(code.replace(/^\n+/, '').trimEnd(), language);
}

function parseField(field: string): Entry {
  const [, key = '', value] = FIELD.exec(field) ?? [];
  return { key, value };
}

function indentWidth(line: string): number {
  return line.length - line.trimStart().length;
}
