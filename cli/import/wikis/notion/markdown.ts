import { closes, codeFence } from '../../../../lib/services/notes/headings.ts';
import { fenced } from '../../formats/code.ts';
import { linkable } from '../../formats/page.ts';
import { layOutTable } from '../../formats/table.ts';

// The syntax is at https://developers.notion.com/guides/data-apis/enhanced-markdown
const ITEM = /^(?:[-*]|\d+\.) /;
const CALLOUT = /^(?:<callout\b([^<>]*)>|:{3,} *callout\b(.*))/;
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

/** Turns Notion's own Markdown, which has a block on each line and tabs for nesting, into the common kind. */
export function plainMarkdown(text: string, findTitle: FindTitle): string {
  const lines = text.split(/\r?\n/);
  const written: string[] = [];
  /** What each open block puts before the lines of its children. */
  const margins: string[] = [];
  let wasItem = false;
  let at = 0;

  function takeUntil(isLast: (line: string) => boolean): string[] {
    const start = at;
    while (at < lines.length - 1 && !isLast(lines[at] ?? '')) at++;
    return lines.slice(start, at + 1);
  }

  function write(block: string, margin = '', isItem = false): void {
    if (block.trim() === '') return;
    // A gap inside a callout is still part of its quote.
    const isQuoted = margin.includes('>') && written.at(-1)?.startsWith(margin.trimEnd());
    if (written.length > 0 && !(isItem && wasItem)) written.push(isQuoted ? margin.trimEnd() : '');
    written.push(block.replace(/^/gm, margin));
    wasItem = isItem;
  }

  for (; at < lines.length; at++) {
    const [, tabs = '', line = ''] = /^(\t*)(.*)/s.exec(lines[at] ?? '') ?? [];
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
      const rest = inline(line.slice(callout[0].length), findTitle).trim();
      write(`> **Callout${icon ? ` ${icon}` : ''}:** ${rest}`.trimEnd(), margin);
      margins[tabs.length] = '> ';
    } else if (!/^:{3,}$/.test(line)) {
      const isItem = ITEM.test(line);
      write(inline(line.replace(BLOCK_STYLE, ''), findTitle), /^#+ /.test(line) ? '' : margin, isItem);
      margins[tabs.length] = isItem ? '    ' : line.startsWith('> ') ? '> ' : '';
    }
  }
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
    if (!tag) return escaped ?? code ?? caption ?? (lineBreak ? '\n' : '');
    const attribute = (name: string) => new RegExp(`\\b${name}="(?:\\{\\{)?([^"{}]*)`).exec(attributes)?.[1];
    const [url, words] = [attribute('url') ?? '', inline(label, findTitle)];
    if (tag === 'mention-date') return [attribute('start'), attribute('end')].filter(Boolean).join(' to ');
    if (tag === 'mention-user') return `@${words || 'someone'}`;
    if (tag === 'unknown') return `(A block shows only in Notion: ${attribute('alt') ?? 'unknown'}.)`;
    return url ? `[${words || findTitle(url) || 'Notion page'}](${linkable(url)})` : words;
  });
}
