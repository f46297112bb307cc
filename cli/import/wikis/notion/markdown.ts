import { closes, codeFence } from '../../../../lib/services/notes/headings.ts';
import { fenced } from '../../formats/code.ts';
import { checkDepth } from '../../formats/html/parse.ts';
import { endMark, linkable, panel, pictureMark } from '../../formats/page.ts';
import { layOutTable } from '../../formats/table.ts';
import { period } from './properties.ts';

// The syntax is at https://developers.notion.com/guides/data-apis/enhanced-markdown
const ITEM = /^(?:[-*]|\d+\.) /;
const CALLOUT = /^(?:<callout\b([^<>]*)>|:{3,} *callout\b(.*))/;
const CLOSING = /(?<!\\)<\/(?:details|callout)>$|^\t*:{3,}$/;
/** `{color="red"}` or `{toggle="true"}`, after a block. */
const BLOCK_STYLE = / ?(?<!\\)\{(?:(?:color|toggle)="\w+" ?){1,2}\}$/;
const LAYOUT =
  'span|details|summary|columns?|callout|synced_block(?:_reference)?|empty-block|table_of_contents|meeting-notes|notes|transcript|tabs?';
const REFERENCE = 'mention-[a-z-]+|page|database|file|pdf|video|audio|embed|unknown';
/** An escape, code, a line break, a tag that only lays out, a tag that refers to something, or an image. */
const INLINE = new RegExp(
  [
    /\\(?<escaped>[\\*~`$[\]<>{}|^])/.source,
    /(?<code>`[^`]{1,2000}`)/.source,
    /(?<lineBreak><br ?\/?>)/.source,
    `</?(?:${LAYOUT})(?:\\s[^<>]*)?/?>`,
    `<(?<tag>${REFERENCE})(?<attributes>\\s[^<>]*?)?(?:/>|>(?<label>(?:\\\\.|[^<\\\\])*)</\\k<tag>>)`,
    /!\[(?<caption>[^[\]]*)\]\([^()\s]*\)/.source,
  ].join('|'),
  'g',
);

type FindTitle = (url: string) => string | undefined;

/** A block whose end must show. */
interface Frame {
  kind: 'details' | 'callout' | 'heading';
  label: string;
  /** Its tabs, what stands before its own lines, and how much had been written before it. */
  depth: number;
  margin: string;
  from: number;
}

/** Turns Notion's own Markdown, which has a block on each line and tabs for nesting, into the common kind. */
export function plainMarkdown(text: string, findTitle: FindTitle): string {
  const lines = text.split(/\r?\n/);
  const written: string[] = [];
  /** What each open block puts before the lines of its children. */
  const margins: string[] = [];
  const frames: Frame[] = [];
  let wasItem = false;
  let at = 0;

  function takeUntil(isLast: (line: string) => boolean): string[] {
    const start = at;
    while (at < lines.length - 1 && !isLast(lines[at] ?? '')) at++;
    return lines.slice(start, at + 1);
  }

  function write(block: string, margin = '', isItem = false): void {
    if (block.trim() === '') return;
    // A gap inside a quote is still part of it.
    const isQuoted = margin.includes('>') && written.at(-1)?.startsWith(margin.trimEnd());
    if (written.length > 0 && !(isItem && wasItem)) written.push(isQuoted ? margin.trimEnd() : '');
    written.push(block.replace(/^/gm, margin));
    wasItem = isItem;
  }

  function open(kind: Frame['kind'], label: string, depth: number): void {
    checkDepth(frames.push({ kind, label, depth, margin: margins.join(''), from: written.length }));
    // The frame gets its margin as a whole, when it closes.
    margins.fill('');
  }

  function close(): void {
    const { kind, label, depth, margin, from } = frames.pop() as Frame;
    const inside = written.splice(from).join('\n').replace(/^\n/, '');
    const framed = kind === 'heading' ? inside && `${inside}\n\n${endMark(label)}` : panel(label, inside);
    margins.splice(0, depth, margin, ...Array<string>(Math.max(depth - 1, 0)).fill(''));
    write(framed, framed.startsWith('>') ? margin : '');
  }

  for (; at < lines.length; at++) {
    const [, tabs = '', line = ''] = /^(\t*)(.*)/s.exec(lines[at] ?? '') ?? [];
    // A heading that folds has no closing tag.
    while (line && frames.at(-1)?.kind === 'heading' && tabs.length <= (frames.at(-1)?.depth ?? 0)) close();
    margins.length = Math.min(margins.length, tabs.length);
    const margin = margins.join('');
    const fence = line.startsWith('`') && codeFence(line);
    const callout = CALLOUT.exec(line);
    if (fence) {
      at++;
      const code = takeUntil((next) => closes(fence, next)).filter((next) => !closes(fence, next));
      const indent = code.every((next) => next === '' || next.startsWith(tabs)) ? tabs.length : 0;
      write(
        fenced(code.map((next) => next.slice(indent)).join('\n'), line.slice(fence.length).replace('plain text', '')),
      );
    } else if (/^<table[ >]/.test(line)) {
      write(table(takeUntil((next) => next.endsWith('</table>')).join('\n'), findTitle));
    } else if (callout) {
      const icon = /icon="([^"/]*)"/.exec(callout[0])?.[1];
      open('callout', `Callout${icon ? ` ${icon}` : ''}`, tabs.length);
      write(inline(line.slice(callout[0].length), findTitle).trim());
    } else if (/^<details[ >]/.test(line)) {
      const hasSummary = line.includes('<summary>') || (/^\t*<summary>/.test(lines[at + 1] ?? '') && ++at > 0);
      const [summary = '', ...rest] = hasSummary ? (lines[at] ?? '').split('</summary>') : [];
      open('details', inline(summary, findTitle).trim() || 'Details', tabs.length);
      write(inline(rest.join(''), findTitle).trim());
    } else if (!/^:{3,}$/.test(line)) {
      const isItem = ITEM.test(line);
      const block = inline(line.replace(BLOCK_STYLE, ''), findTitle);
      const isHeading = /^#+ /.test(line);
      write(block, isHeading ? '' : margin, isItem);
      if (isHeading && line.includes('toggle="true"')) open('heading', block.replace(/^#+ /, ''), tabs.length);
      margins[tabs.length] = isItem ? '    ' : line.startsWith('> ') ? '> ' : '';
    }
    if (!fence && frames.length > 0 && CLOSING.test(lines[at] ?? '')) close();
  }
  while (frames.length > 0) close();
  return written.join('\n');
}

function table(source: string, findTitle: FindTitle): string {
  const cells = (row: string) => row.split(/(?<!\\)<t[dh]\b[^<>]*>/).slice(1);
  const cell = (text: string) => ({ text: inline(text.split(/(?<!\\)<\/t[dhr]>/, 1)[0] ?? '', findTitle).trim() });
  return layOutTable(source.split(/(?<!\\)<tr\b[^<>]*>/).map((row) => cells(row).map(cell)));
}

/** Backslashes go, since they would break a command. So do the addresses of files, which are signed and expire. */
function inline(text: string, findTitle: FindTitle): string {
  return text.replace(INLINE, (...found) => {
    const { escaped, code, lineBreak, caption, tag, attributes = '', label = '' } = found.at(-1);
    if (caption !== undefined) return pictureMark(caption);
    if (!tag) return escaped ?? code ?? (lineBreak ? '\n' : '');
    const attribute = (name: string) => new RegExp(`\\b${name}="(?:\\{\\{)?([^"{}]*)`).exec(attributes)?.[1];
    const [url, words] = [attribute('url') ?? '', inline(label, findTitle)];
    const moment = (name: string) => [attribute(name), attribute(`${name}Time`)].filter(Boolean).join(' ');
    if (tag === 'mention-date') return period(moment('start'), moment('end'), attribute('timeZone'));
    if (tag === 'mention-user') return `@${words || 'someone'}`;
    if (tag === 'unknown') return `(A block shows only in Notion: ${attribute('alt') ?? 'unknown'}.)`;
    return url ? `[${words || findTitle(url) || 'Notion page'}](${linkable(url)})` : words;
  });
}
