import type { Element } from '@mixmark-io/domino';
import { outsideCode } from '../code.ts';
import { selectAll } from './parse.ts';

export const STRUCK_TAGS = ['s', 'del', 'strike'];
const LINE_THROUGH = /text-decoration(?:-line)?\s*:[^;]{0,100}line-through/i;
/** A parser moves any other tag out of these. */
const FRAMES = /^(?:TABLE|THEAD|TBODY|TFOOT|TR|UL|OL)$/;
/** What begins a line of Markdown, and must stay outside the marks. */
const LINE = /^((?:[ >]|[-#]+ |\d+\. |\[[ x]\] )*)(.*)/gm;

/** Puts an `<s>` in each element that is struck by its style, or by a class of the page's own, as in Google Docs. */
export function markStruck(document: Element): void {
  const rules = selectAll(document, 'style').flatMap(({ textContent }) => textContent.split('}'));
  const classes = new Set(rules.map((rule) => LINE_THROUGH.test(rule) && /^\s*\.([\w-]+)\s*\{/.exec(rule)?.[1]));
  const isStruck = (node: Element) =>
    LINE_THROUGH.test(node.getAttribute('style') ?? '') ||
    (node.getAttribute('class') ?? '').split(' ').some((name) => classes.has(name));

  function visit(node: Element, isInherited: boolean): void {
    const struck = isInherited || isStruck(node);
    if (struck && !FRAMES.test(node.tagName ?? '')) node.innerHTML = `<s>${node.innerHTML}</s>`;
    else for (const child of Array.from(node.children)) visit(child, struck);
  }
  visit(document, false);
}

/** Marks each line, since Markdown's marks end with a paragraph. */
export function strike(markdown: string): string {
  if (!markdown.includes('\n')) return markdown.trim() && `~~${markdown.replaceAll('~~', '')}~~`;
  return outsideCode(markdown, (prose) =>
    prose.replace(LINE, (line, lead, text) => (text.trim() ? `${lead}~~${text.replaceAll('~~', '').trim()}~~` : line)),
  ).replace(/^( *)~~( *(`{3,})[^\0]*?\3)~~$/gm, '$1(Struck out:)\n$1$2');
}
