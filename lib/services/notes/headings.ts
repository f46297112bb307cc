export interface Heading {
  /** As written, on one line. */
  text: string;
  level: number;
  /** Where its first line begins, and where its last line ends. */
  start: number;
  end: number;
}

const ANY_SIGN = /^ {0,3}[#=-]/m;
const LINE = /([^\r\n]*)(?:\r\n?|\n|$)/g;
const FENCE = /^[ \t]*(?:(?:[-+*]|\d{1,9}[.)])[ \t]+)?(`{3,}(?=[^`]*$)|~{3,})/;
const COMMENT = /^ {0,3}<!--/;
const HASHES = /^ {0,3}(#{1,6})(?=[ \t]|$)/;
const UNDERLINE = /^ {0,3}(?:(=+)|-+)[ \t]*$/;
const RULE = /^ {0,3}([-*_])[ \t]*\1[ \t]*\1[-*_ \t]*$/;
const INDENTED = /^(?: {4}|\t)/;
/** A list item, quote, table row or tag: a line of hyphens under one is a rule. */
const OTHER_BLOCK = /^[ \t]*(?:[>|<]|(?:[-+*]|\d{1,9}[.)])(?:[ \t]|$))/;

/**
 * A note's headings, in both of CommonMark's forms and outside its code blocks and comments. A whole Markdown parser
 * would add about 8 ms to every cold start; the tests hold this to one's answers.
 */
export function headingsIn(markdown: string): Heading[] {
  if (!ANY_SIGN.test(markdown)) return [];
  const headings: Heading[] = [];
  /** What ends the code block or comment that is open. */
  let fence: string | undefined;
  /** Where the paragraph that an underline would make a heading begins. */
  let paragraph: number | 'other block' | undefined;

  for (const { 1: line = '', index } of markdown.matchAll(LINE)) {
    if (fence) {
      if (closes(fence, line)) fence = undefined;
      continue;
    }
    const end = index + line.length;
    const hashes = HASHES.exec(line);
    const underline = UNDERLINE.exec(line);
    fence = COMMENT.test(line) && !line.includes('-->') ? '-->' : codeFence(line);

    if (hashes) {
      const text = oneLine(line.slice(hashes[0].length)).replace(/(?:^| )#+$/, '');
      headings.push({ text, level: hashes[1]?.length ?? 1, start: index, end });
    } else if (underline && typeof paragraph === 'number') {
      headings.push({
        text: oneLine(markdown.slice(paragraph, index)),
        level: underline[1] ? 1 : 2,
        start: paragraph,
        end,
      });
    } else if (!fence && line.trim() && !RULE.test(line)) {
      if (OTHER_BLOCK.test(line)) paragraph = 'other block';
      else if (!INDENTED.test(line)) paragraph ??= index;
      continue;
    }
    paragraph = undefined;
  }
  return headings.filter(({ text }) => text !== '');
}

/** The backticks or tildes with which a line opens a code block. */
export function codeFence(line: string): string | undefined {
  return FENCE.exec(line)?.[1];
}

export function closes(fence: string, line: string): boolean {
  if (fence === '-->') return line.includes(fence);
  const marks = line.trim();
  return marks.startsWith(fence) && marks === fence.charAt(0).repeat(marks.length);
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}
