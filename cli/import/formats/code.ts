import { closes, codeFence } from '../../../lib/services/notes/headings.ts';

const INLINE_CODE =
  /(?<!`)(`{1,3})(?!`)(?:(?!\n\n)[^\0]){1,2000}?(?<!`)\1(?!`)|<(code|pre)\b(?:(?!<\2)[^\0]){0,2000}?<\/\2>/g;
const HELD = /\0(\d+)\0/g;

/**
 * Rewrites Markdown's prose, and leaves its commands as they are. `rewrite` sees each code block and span as a number
 * between zero bytes, which no note holds.
 */
export function outsideCode(markdown: string, rewrite: (prose: string) => string): string {
  const { prose, code } = partCode(markdown);
  return rewrite(prose).replace(HELD, (_, index) => code[index] ?? '');
}

/** Whether a stretch of what `rewrite` sees is nothing but code blocks and spans. */
export function isOnlyCode(prose: string): boolean {
  return prose.replace(HELD, '').trim() === '';
}

/** Markdown's prose as `rewrite` sees it, and the code that its numbers stand for. */
export function partCode(markdown: string): { prose: string; code: string[] } {
  const code: string[] = [];
  const hold = (text: string) => `\0${code.push(text) - 1}\0`;
  const lines = markdown.split('\n');
  const prose: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    const start = at;
    const fence = codeFence(lines[at] ?? '');
    while (fence && at < lines.length && (at === start || !closes(fence, lines[at] ?? ''))) at++;
    const text = lines.slice(start, at + 1).join('\n');
    prose.push(fence ? hold(text) : text);
  }
  return { prose: prose.join('\n').replace(INLINE_CODE, hold), code };
}

/** A code block that nothing in `code` can close. */
export function fenced(code: string, language = ''): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${code}\n${fence}`;
}

/** Text of another format, in which a line that begins with `#` is a comment or a prompt, and not a heading. */
export function indentHashes(text: string): string {
  return text.replace(/^(?= {0,3}#{1,6}(?:\s|$))/gm, '    ');
}

/** Prose of a page or a document. Backticks typed in it must not open a code block, which the next real one would close. */
export function asProse(text: string): string {
  return indentHashes(text).replace(/^ *(?=```|~~~)/gm, '$&\\');
}
