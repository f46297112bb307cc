import type { Element } from '@mixmark-io/domino';
import TurndownService from 'turndown';
import { asProse, fenced } from '../code.ts';
import { linkable, panel, pictureMark, quoted, scripted } from '../page.ts';
import { type Cell, layOutTable } from '../table.ts';
import { labelSteps, listItem, wholeList } from './lists.ts';
import { selectAll } from './parse.ts';
import { STRUCK_TAGS, strike } from './styles.ts';

/** Kinds of panel. `problem`, `hint` and `success` are those of Confluence before 5.7. */
const PANELS: Record<string, string> = {
  warning: 'Warning',
  error: 'Error',
  note: 'Note',
  tip: 'Tip',
  info: 'Info',
  information: 'Info',
  problem: 'Warning',
  hint: 'Info',
  success: 'Tip',
  panel: 'Panel',
  hidden: 'Hidden when the page opens',
};
const PANEL_CLASS = /\bconfluence-information-macro-(?!body|icon)(\w+)|\baui-message (?:aui-message-)?(\w+)/;
const LANGUAGE = /\b(?:brush: |language-)([\w+#-]+)/;
/** HTML's own limit. */
const MAX_COLUMN_SPAN = 1000;
/** turndown's time grows with the square of a run of white space, and no layout needs more than this. */
const LONG_SPACE = /(\s{300})\s+/g;

const turndown = new TurndownService({ headingStyle: 'atx', bulletListMarker: '-', hr: '---', br: '' });
// Backslashes would break commands, and hide a secret such as `ghp_…` from redaction.
turndown.escape = (text) => asProse(text.replaceAll('\u00a0', ' '));

function rule(filter: string[] | ((node: Element) => boolean), write: (text: string, node: Element) => string): void {
  turndown.addRule(String(filter), { filter, replacement: write });
}

const attribute = (node: Element, name: string) => node.getAttribute(name) ?? '';
const block = (text: string) => `\n\n${text}\n\n`;

rule(STRUCK_TAGS, strike);
rule(['ul', 'ol'], wholeList);
rule(['li'], listItem);
rule(['blockquote'], (text) => block(quoted(text.replace(/^\n+/, '').trimEnd())));
rule(['img'], (_, node) => {
  const isScreenshot = attribute(node, 'class').includes('confluence-embedded-image');
  return isScreenshot ? pictureMark(attribute(node, 'alt')) : attribute(node, 'alt');
});
rule(['input'], (_, node) => (attribute(node, 'type') === 'checkbox' ? box(node.hasAttribute('checked')) : ''));
rule(['pre'], (_, node) => {
  const hints = `${attribute(node, 'data-syntaxhighlighter-params')} ${attribute(node.querySelector('code') ?? node, 'class')}`;
  return block(fenced(node.textContent.trimEnd(), LANGUAGE.exec(hints)?.[1]));
});
// Markdown's code span has one line, and would make one command of two.
rule(
  (node) => node.tagName === 'CODE' && Boolean(node.querySelector('br')),
  (text) => block(fenced(text.trimEnd())),
);
rule(['a'], (text, node) => {
  const href = attribute(node, 'href');
  // An editor makes a link of any address, even one in a command.
  return !text || text === href || /^(?:$|data:|javascript:)/.test(href) ? text : `[${text}](${linkable(href)})`;
});
rule(
  (node) => panelKind(node) !== undefined,
  (text, node) => block(panel(panelKind(node) ?? '', text)),
);

/** A toggle's title, by its toggle. Confluence exports one as `div`s. */
const summaries = new WeakMap<Element, string>();
rule(
  (node) => node.tagName === 'SUMMARY' || attribute(node, 'class') === 'expand-control',
  (text, node) => {
    // A heading stays one, so that its section can be found.
    if (/^\s*#/.test(text) || !isToggle(node.parentNode) || summaries.has(node.parentNode)) return block(text);
    summaries.set(node.parentNode, text.trim());
    return '';
  },
);
rule(isToggle, (text, node) => block(panel(summaries.get(node) || 'Details', text)));

function isToggle(node: Element | null): node is Element {
  return node?.tagName === 'DETAILS' || /\bexpand-container\b/.test(node?.getAttribute('class') ?? '');
}

/** turndown converts from the inside out, so a table finds its cells' text here. */
const cellTexts = new WeakMap<Element, string>();
rule(['th', 'td', 'caption'], (text, node) => {
  cellTexts.set(node, text.trim());
  return '';
});
rule(['table'], (_, table) => {
  const parts = Array.from(table.children);
  const caption = parts.map((part) => cellTexts.get(part) ?? '').join('');
  return block(`${caption}\n\n${layOutTable(parts.flatMap(rowsIn))}`.trim());
});

function rowsIn(group: Element): Cell[][] {
  const rows = Array.from(group.children).filter(({ tagName }) => tagName === 'TR');
  return rows.map((row, index) =>
    Array.from(row.children, (cell) => {
      const [down, across] = ['rowspan', 'colspan'].map((name) => Number.parseInt(attribute(cell, name), 10));
      // A span ends with its group of rows, and 0 reaches there.
      const left = rows.length - index;
      return {
        text: cellTexts.get(cell) ?? '',
        isHeading: cell.tagName === 'TH',
        rowSpan: down === 0 ? left : within(down, left),
        columnSpan: within(across, MAX_COLUMN_SPAN),
      };
    }),
  );
}

function within(span: number | undefined, most: number): number {
  return Math.min(Math.max(span || 1, 1), most);
}

function panelKind(node: Element): string | undefined {
  const [, current, former] = PANEL_CLASS.exec(attribute(node, 'class')) ?? [];
  const kind =
    current ?? former ?? node.getAttribute('data-panel-type') ?? (attribute(node, 'class') === 'panel' ? 'panel' : '');
  return Object.hasOwn(PANELS, kind) ? PANELS[kind] : undefined;
}

function box(isTicked: boolean): string {
  return isTicked ? '[x] ' : '[ ] ';
}

/** MathML's own text would run a fraction or a power together. */
function formula(node: Element): string {
  const parts = Array.from(node.children, formula);
  const [first = '', second = '', third = ''] = parts;
  const layouts: Record<string, string> = {
    msup: first + scripted('^', second),
    msub: first + scripted('_', second),
    msubsup: first + scripted('_', second) + scripted('^', third),
    mfrac: `(${first})/(${second})`,
    msqrt: `sqrt(${parts.join('')})`,
    semantics: first,
  };
  const name = node.tagName?.toLowerCase() ?? '';
  if (parts.length === 0) return node.textContent.trim();
  return (
    layouts[name] ?? (/^m(?:ath|row|style)$/.test(name) ? parts.join('') : `${name.slice(1)}(${parts.join(', ')})`)
  );
}

/** Writes as text what a page shows by layout alone: powers, formulas, ticks, and strikes in a listing. */
function spellOut(content: Element): void {
  labelSteps(content);
  // KaTeX draws each formula a second time.
  for (const node of selectAll(content, '.katex-html')) node.remove();
  for (const node of selectAll(content, 'math')) node.replaceWith(formula(node));
  for (const [tag, sign] of [
    ['sub', '_'],
    ['sup', '^'],
  ] as const) {
    for (const node of selectAll(content, tag).reverse()) {
      const text = scripted(sign, node.textContent, textAfter(node));
      if (text !== node.textContent) node.replaceWith(text);
    }
  }
  for (const node of selectAll(content, 'pre br')) node.replaceWith('\n');
  for (const node of STRUCK_TAGS.flatMap((tag) => selectAll(content, `pre ${tag}`))) {
    node.textContent = node.textContent.replace(/\S(?:.*\S)?/g, '~~$&~~');
  }
  // From the inside out, since writing a task's HTML replaces the tasks in it.
  for (const node of selectAll(content, 'ul.inline-task-list > li').reverse()) {
    const opening = node.innerHTML.match(/^\s*<p\b[^<>]*>/)?.[0] ?? '';
    node.innerHTML = opening + box(/\bchecked\b/.test(attribute(node, 'class'))) + node.innerHTML.slice(opening.length);
  }
  for (const node of selectAll(content, 'ul.to-do-list .checkbox')) {
    node.replaceWith(box(attribute(node, 'class').includes('checkbox-on')));
  }
}

function textAfter({ nextSibling, parentNode }: Element): string {
  return nextSibling?.textContent ?? (parentNode?.tagName === 'SPAN' ? textAfter(parentNode) : '');
}

/** turndown's last step is slow on a long run of blank elements, so the whole text is taken before it. */
let whole = '';
rule(
  (node) => node.tagName === 'DIV' && node.parentNode?.tagName === 'X-TURNDOWN',
  (text) => {
    whole += text;
    return '';
  },
);

/** The one place where HTML becomes Markdown, be it from an export, a live page or a Word file. */
export function toMarkdown(content: Element): string {
  spellOut(content);
  // An editor puts no-break spaces and hyphens into commands too, where a shell would not know them.
  const html = content.innerHTML.replaceAll('&nbsp;', '\u00a0').replace(LONG_SPACE, '$1').replaceAll('\u2011', '-');
  whole = '';
  const around = turndown.turndown(`<div>${html.replaceAll('\u00ad', '')}</div>`);
  return (whole + around).replace(/^\n+/, '').trimEnd().replaceAll('\u00a0', ' ');
}
