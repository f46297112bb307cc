import type { Element } from '@mixmark-io/domino';
import { outsideCode } from '../code.ts';
import { selectAll } from './parse.ts';

export const STRUCK_TAGS = ['s', 'del', 'strike'];
/** The styles that change what a text says. */
const STYLES = {
  s: /text-decoration(?:-line)?\s*:[^;]{0,100}line-through/i,
  sup: /vertical-align\s*:\s*super/i,
  sub: /vertical-align\s*:\s*sub/i,
  hidden: /(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)/i,
};
const MEDIA_RULES = /@media[^{}]*\{(?:[^{}]*\{[^{}]*\})*[^{}]*\}/g;
/** What a click shows. */
const FOLDED = /(?<![a-z])(?:tab(?!le)|expand|collaps|accordion|toggle|spoiler|until-found)/i;
/** A parser moves any other tag out of these. */
const FRAMES = /^(?:TABLE|THEAD|TBODY|TFOOT|TR|UL|OL)$/;
/** What begins a line of Markdown, and must stay outside the marks. */
const LINE = /^((?:[ >]|[-#]+ |\d+\. |\[[ x]\] )*)(.*)/gm;

type Style = keyof typeof STYLES;

/** The classes that give each style, as in a page from Google Docs. */
export function styledClasses(document: Element): Map<Style, Set<string | undefined>> {
  const sheets = selectAll(document, 'style').map(({ textContent }) => textContent.replace(MEDIA_RULES, ''));
  const rules = sheets.flatMap((sheet) => sheet.split('}'));
  const classes = (style: RegExp) =>
    rules.filter((rule) => style.test(rule)).map((rule) => /^\s*\.([\w-]+)\s*\{/.exec(rule)?.[1]);
  return new Map(Object.entries(STYLES).map(([name, style]) => [name as Style, new Set(classes(style))]));
}

/** Puts tags in place of the styles that strike, raise or lower text, and takes out what no reader sees. */
export function applyStyles(content: Element, classes: ReturnType<typeof styledClasses>): void {
  function visit(node: Element, isInStruck: boolean): void {
    const attribute = (name: string) => node.getAttribute(name) ?? '';
    const names = attribute('class').split(/\s+/);
    const has = (style: Style) =>
      STYLES[style].test(attribute('style')) || names.some((name) => classes.get(style)?.has(name));
    const isHidden = node !== content && (has('hidden') || node.hasAttribute('hidden'));
    if (isHidden && !FOLDED.test(['class', 'role', 'hidden'].map(attribute).join(' '))) {
      // A script finds a block by its id, so a click may show it.
      if (!/^(?:DIV|SECTION)$/.test(node.tagName ?? '') || !attribute('id')) return void node.remove();
      node.setAttribute('data-panel-type', 'hidden');
    }
    const isStruck = isInStruck || has('s');
    const isFrame = FRAMES.test(node.tagName ?? '');
    for (const child of Array.from(node.children)) visit(child, isStruck && isFrame);
    const script = node.tagName === 'SPAN' && (['sup', 'sub'] as const).find(has);
    if (script) node.innerHTML = `<${script}>${node.innerHTML}</${script}>`;
    if (isStruck && !isFrame) node.innerHTML = `<s>${node.innerHTML}</s>`;
  }
  visit(content, false);
}

/** Marks each line, since Markdown's marks end with a paragraph. */
export function strike(markdown: string): string {
  if (!markdown.includes('\n')) return markdown.trim() && `~~${markdown.replaceAll('~~', '')}~~`;
  return outsideCode(markdown, (prose) =>
    prose.replace(LINE, (line, lead, text) => (text.trim() ? `${lead}~~${text.replaceAll('~~', '').trim()}~~` : line)),
  ).replace(/^( *)~~( *(`{3,})[^\0]*?\3)~~$/gm, '$1(Struck out:)\n$1$2');
}
