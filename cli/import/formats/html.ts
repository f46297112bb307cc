import type { Element } from '@mixmark-io/domino';
import { parseHtml, selectAll } from './html/parse.ts';
import { applyStyles, styledClasses } from './html/styles.ts';
import { toMarkdown } from './html/to-markdown.ts';
import type { Page } from './page.ts';

/** Where the page's own words are, the surest first. `#main-content` is Confluence's. */
const CONTENT = ['#main-content', 'main', '[role=main]', 'body'];
const FURNITURE = 'script, style, noscript, template, svg, nav, body > footer, .toc-macro, .headerlink'.split(', ');

export function readHtml(html: string): Page {
  const document = parseHtml(html);
  const all = (selector: string) => selectAll(document, selector);
  const words = (selector: string) => document.querySelector(selector)?.textContent.replace(/\s+/g, ' ').trim();
  const classes = styledClasses(document);
  for (const node of FURNITURE.flatMap(all)) node.remove();

  const entries = all('meta[name]').map((meta) => ({
    key: meta.getAttribute('name') ?? '',
    value: meta.getAttribute('content') ?? undefined,
  }));
  // Confluence writes `Space : Page`, and `Created by …, last modified by … on Mar 24, 2017`.
  const title = words('#title-text')?.replace(/^.*? : /, '') ?? (all('h1').length === 1 ? words('h1') : words('title'));
  entries.push({ key: 'title', value: title }, { key: 'date', value: words('.page-metadata')?.split(' on ').at(-1) });

  const content = CONTENT.map((selector) => document.querySelector(selector)).find(Boolean);
  // Confluence exports a folder, or a page with no body, as its frame alone.
  const isFrame = document.querySelector('#main-header #title-text') && !document.querySelector('#main-content');
  if (!content || isFrame) return { markdown: '', entries };
  applyStyles(content, classes);
  return { anchors: anchorsIn(content), markdown: toMarkdown(content), entries };
}

/** Gives each id in the page the heading that it lies under or stands just before, spelled as a link names it. */
function anchorsIn(content: Element): Map<string, string> {
  const anchors = new Map<string, string>();
  const uses = new Map<string, number>();
  let heading = '';
  let sinceText: string[] = [];

  function visit(node: Element): void {
    if (!node.tagName) {
      if (node.textContent.trim()) sinceText = [];
      return;
    }
    if (/^H[1-6]$/.test(node.tagName)) {
      const text = node.textContent.replace(/[\s/#<>]+/g, ' ').trim();
      const earlier = uses.get(text) ?? 0;
      uses.set(text, earlier + 1);
      heading = earlier > 0 ? `${text}-${earlier}` : text;
      for (const id of sinceText.splice(0)) anchors.set(id, heading);
    }
    const id = node.getAttribute('id') ?? (node.tagName === 'A' ? node.getAttribute('name') : null);
    if (id) anchors.set(id, heading);
    if (id) sinceText.push(id);
    for (let child = node.firstChild; child; child = child.nextSibling) visit(child);
  }
  for (let child = content.firstChild; child; child = child.nextSibling) visit(child);
  return anchors;
}
