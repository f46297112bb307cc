import { posix } from 'node:path';
import MarkdownIt from 'markdown-it';
import { headingsIn } from '../../../lib/services/notes/headings.ts';
import { outsideCode } from '../formats/code.ts';
import { fileStem, pagePath } from '../formats/formats.ts';
import { NOTION_ID } from '../formats/notion.ts';

const inline = new MarkdownIt({ html: true });

const MAX_HEADING_LENGTH = 1000;
const MAX_HEADINGS_ABOVE = 2;
const COMMENT = /<!--(?:(?!<!--).)*?-->/gs;
const HTML_TITLE = /<h1\b[^<>]{0,200}>(.{0,500}?)<\/h1>/is;
/** Tags, pictures and badges, which may stand above a title. */
const DECORATION = /<[^<>]*>|!\[[^[\]]*\]|\([^()]*\)/g;
/** `{ #top .wide }`, and `:material-fire:` */
const ANCHOR_OR_ICON = /\{ ?#[\w-][^{}]*\}$|(?<!\S):[a-z][\w-]*:(?!\S)/g;
/** Headings that name a part of any note. */
const PART =
  /^(?:summary|overview|introduction|intro|(?:table of )?contents|toc|description|background|purpose|symptoms?|meaning|impact|problem|context|prerequisites|(?:first )?steps(?: to \w+)?|reason|quick start|tl;dr|untitled):?$/i;

/** The title of a file whose front matter gives none: a heading that stands for all of it, else its label in the site's menu or its name. */
export function chooseTitle(markdown: string, file: string, label?: string): string {
  const name = label ?? posix.basename(pagePath(file) || fileStem(file)).replace(NOTION_ID, '');
  const text = outsideCode(markdown, (prose) =>
    prose.replace(COMMENT, '').replace(HTML_TITLE, (_, title) => `\n\n# ${title.replace(/\s+/g, ' ').trim()}\n\n`),
  );
  const headings = headingsIn(text).filter(({ text }) => text.length <= MAX_HEADING_LENGTH);
  const level = headings.reduce((highest, { level }) => Math.min(highest, level), 6);
  const [first, rival] = headings.filter((heading) => heading.level === level);
  const title = first && plainText(first.text);
  if (!first || !title || PART.test(title) || headings.indexOf(first) > MAX_HEADINGS_ABOVE) return name;

  const opens = !/\p{L}/u.test(text.slice(0, first.start).replace(DECORATION, ''));
  const echoesName = titleWords(name).some((word) => word.length > 2 && titleWords(title).includes(word));
  // Any one of these is true of many a section's heading.
  return [level === 1, opens, !rival, echoesName].filter(Boolean).length >= 2 ? title : name;
}

/**
 * Adds to each title that several of one owner's notes share what tells it from the others: its folder, its name, or
 * more of its path. Another owner's notes have no say, since the addition would tell of them.
 */
export function distinctTitles(notes: readonly { title: string; path: string; owner: string }[]): string[] {
  const uses = new Map<string, number>();
  const choices = notes.map(({ title, path, owner }) => {
    const names = pagePath(path).split('/');
    const parts = [names.at(-2), ...names.map((_, index) => names.slice(-1 - index).join('/')), path];
    const telling = [...new Set(parts)].filter((part) => part && titleWords(part).join() !== titleWords(title).join());
    const texts = [title, ...telling.map((part) => `${title} (${part})`)];
    const titles = texts.map((text) => ({ text, key: `${owner}\0${text.toLowerCase()}` }));
    for (const { key } of titles) uses.set(key, (uses.get(key) ?? 0) + 1);
    return titles;
  });
  return choices.map((titles) => (titles.find(({ key }) => uses.get(key) === 1) ?? titles.at(-1))?.text ?? '');
}

function titleWords(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

function plainText(source: string): string {
  const pieces = inline.parseInline(source.replace(ANCHOR_OR_ICON, ''), {})[0]?.children ?? [];
  return pieces
    .map(({ type, content }) => (type === 'text' || type === 'code_inline' ? content : ''))
    .join('')
    .trim();
}
