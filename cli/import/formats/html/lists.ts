import type { Element } from '@mixmark-io/domino';
import { prefixLines } from '../page.ts';
import { selectAll } from './parse.ts';

/** As HTML's `type` names them. */
export type Numerals = '1' | 'a' | 'A' | 'i' | 'I';

const LIST_STYLES: Record<string, Numerals> = {
  decimal: '1',
  'lower-alpha': 'a',
  'lower-latin': 'a',
  'upper-alpha': 'A',
  'upper-latin': 'A',
  'lower-roman': 'i',
  'upper-roman': 'I',
};
/** Confluence's style sheet goes by the depth. */
const IN_CONFLUENCE: Numerals[] = ['1', 'a', 'i'];
const ROMAN = { m: 1000, cm: 900, d: 500, cd: 400, c: 100, xc: 90, l: 50, xl: 40, x: 10, ix: 9, v: 5, iv: 4, i: 1 };
const MAX_ROMAN = 3999;
const INDENT = '    ';

export function numeral(number: number, kind: Numerals): string {
  if (kind === '1' || number < 1 || number > MAX_ROMAN) return String(number);
  let text = '';
  let left = number;
  if (/a/i.test(kind)) {
    for (; left > 0; left = Math.floor((left - 1) / 26)) text = String.fromCharCode(97 + ((left - 1) % 26)) + text;
  } else {
    for (const [letters, value] of Object.entries(ROMAN)) for (; left >= value; left -= value) text += letters;
  }
  return /[AI]/.test(kind) ? text.toUpperCase() : text;
}

/** Gives each step the label that a browser shows, since "repeat step 2b" must lead to the same step in the note. */
export function labelSteps(content: Element): void {
  const isConfluence = /\bwiki-content\b/.test(content.getAttribute('class') ?? '');
  for (const list of selectAll(content, 'ol')) {
    const steps = Array.from(list.children).filter(({ tagName }) => tagName === 'LI');
    const kind = numeralsOf(list) ?? (isConfluence ? IN_CONFLUENCE[listsAbove(list) % 3] : undefined) ?? '1';
    const by = list.hasAttribute('reversed') ? -1 : 1;
    let next = integer(list, 'start') ?? (by < 0 ? steps.length : 1);
    for (const step of steps) {
      const number = integer(step, 'value') ?? next;
      step.setAttribute('data-label', `${numeral(number, numeralsOf(step) ?? kind)}.`);
      next = number + by;
    }
  }
}

export function listItem(markdown: string, item: Element): string {
  const label = item.getAttribute('data-label');
  const text = markdown.replace(/^\n+/, '').trimEnd();
  // An item that only holds a deeper list is how an editor skips a level.
  if (!label && isList(item.firstChild)) return `${prefixLines(text, INDENT)}\n`;
  const marker = `${label || '-'} `.padEnd(INDENT.length);
  const indented = prefixLines(text, ' '.repeat(marker.length)).slice(marker.length);
  return `${marker}${indented}${markdown.endsWith('\n\n') ? '\n\n' : '\n'}`;
}

export function wholeList(markdown: string, node: Element): string {
  const text = markdown.replace(/^\n+/, '').trimEnd();
  // Editors also put a list straight into another, with no item around it.
  if (isList(node.parentNode)) return `${prefixLines(text, INDENT)}\n`;
  return node.parentNode?.tagName === 'LI' && !node.nextSibling ? `\n${text}` : `\n\n${text}\n\n`;
}

function isList(node: Element | null): boolean {
  return node?.tagName === 'UL' || node?.tagName === 'OL';
}

function numeralsOf(node: Element): Numerals | undefined {
  const style = /list-style(?:-type)?\s*:\s*(decimal|(?:lower|upper)-\w+)/.exec(node.getAttribute('style') ?? '')?.[1];
  return LIST_STYLES[style ?? ''] ?? Object.values(LIST_STYLES).find((kind) => kind === node.getAttribute('type'));
}

function listsAbove({ parentNode }: Element): number {
  return parentNode ? listsAbove(parentNode) + Number(parentNode.tagName === 'OL') : 0;
}

function integer(node: Element, attribute: string): number | undefined {
  const value = Number.parseInt(node.getAttribute(attribute) ?? '', 10);
  return Number.isNaN(value) ? undefined : value;
}
