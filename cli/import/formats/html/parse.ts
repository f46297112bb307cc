import { createIncrementalHTMLParser, type Element } from '@mixmark-io/domino';
import { Failure } from '../../../../lib/core/failure.ts';

/** turndown's time grows with the cube of the depth. */
const MAX_DEPTH = 100;
const MAX_ELEMENTS = 100_000;
/** It also goes through each element once for every element around it. */
const MAX_DEPTH_IN_ALL = 2_500_000;
const TOKENS_A_CHECK = 2000;

/** The tree is checked as it grows: HTML opens each unclosed `<b>` again in every paragraph, so it can outgrow its text. */
export function parseHtml(html: string): Element {
  const parser = createIncrementalHTMLParser();
  parser.end(html);
  let tokens = 0;
  for (let isParsing = true; isParsing; checkSize(parser.document().documentElement)) {
    isParsing = parser.process(() => ++tokens % TOKENS_A_CHECK === 0);
  }
  return parser.document().documentElement;
}

/** Ask for one selector at a time: domino sorts what a list of them finds in quadratic time. */
export function selectAll(root: Element, selector: string): Element[] {
  return Array.from(root.querySelectorAll(selector));
}

export function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH) throw new Failure('too_large', `its tags are nested over ${MAX_DEPTH} deep.`);
}

function checkSize(root: Element | null): void {
  let count = 0;
  let depths = 0;
  function visit(first: Element | null, depth: number): void {
    for (let node = first; node; node = node.nextSibling) {
      if (!node.tagName) continue;
      checkDepth(depth);
      if (++count > MAX_ELEMENTS) throw new Failure('too_large', `it has over ${MAX_ELEMENTS} elements.`);
      depths += depth;
      if (depths > MAX_DEPTH_IN_ALL) throw new Failure('too_large', 'it has too many deeply nested elements.');
      visit((node.content ?? node).firstChild, depth + 1);
    }
  }
  visit(root, 0);
}
