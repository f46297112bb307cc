import { unescape as percentDecoded } from 'node:querystring';
import { clip } from '../../../core/clip.ts';
import { headingsIn } from '../headings.ts';
import { perNote } from './page.ts';

const MAX_NAME_LENGTH = 120;

export interface Section {
  /** Unique in its note: the second "Diagnosis" is "Diagnosis (2)". */
  name: string;
  /** The heading as written. */
  text: string;
  level: number;
  start: number;
  /** At the next heading of this level or a higher one. */
  end: number;
}

const LINK = /\[([^[\]]*)\]\([^()]*\)/g;
const UNSEEN = /^#+\s|[*_`]|\{#[\w-]+\}|<\/?(?:a|b|i|em|strong|code|span|img)(?:\s[^<>]*)?>/g;

/** What a heading is compared by: its words as a reader sees them, in any case. */
function headingKey(name: string): string {
  const bare = name.normalize('NFC').replace(LINK, '$1').replace(UNSEEN, '');
  return bare.replace(/\s+/g, ' ').trim().toLowerCase();
}

/** Gives each name back as it is the first time, and numbered after that. */
function uniqueNames(): (name: string) => string {
  const uses = new Map<string, number>();
  return function unique(name): string {
    const count = (uses.get(headingKey(name)) ?? 0) + 1;
    uses.set(headingKey(name), count);
    return count === 1 ? name : unique(`${name} (${count})`);
  };
}

/** A note's sections, in order. */
export const splitSections = perNote(({ body }): Section[] => {
  const unique = uniqueNames();
  const sections: Section[] = [];
  let open: Section[] = [];
  for (const { text, level, start } of headingsIn(body)) {
    for (const earlier of open) if (earlier.level >= level) earlier.end = start;
    const section = { name: unique(clip(text, MAX_NAME_LENGTH)), text, level, start, end: body.length };
    sections.push(section);
    open = [...open.filter((earlier) => earlier.level < level), section];
  }
  return sections;
});

/** Site generators differ in what a slug keeps of punctuation and accents, so only letters and digits are compared. */
function onlyLetters(text: string): string {
  return headingKey(text)
    .normalize('NFKD')
    .replace(/[^\p{L}\p{N}]/gu, '');
}

/** The section that a link's `#slug` leads to. A heading's second use is `slug-1`, unless it has its own `{#slug}`. */
function sectionAt(sections: Section[], slug: string): Section | undefined {
  const own = sections.find(({ text }) => text.includes(`{#${slug}}`));
  const wanted = onlyLetters(slug);
  if (own || !wanted) return own;
  const uses = new Map<string, number>();
  return sections.find(({ text }) => {
    const letters = onlyLetters(text);
    const earlier = uses.get(letters) ?? 0;
    uses.set(letters, earlier + 1);
    return `${letters}${earlier || ''}` === wanted;
  });
}

/** Confluence's older anchors begin with the page's title: `Pagertable-Weekendcover`, or `id-2024plan-Goals`. */
function withoutTitle(slug: string, title: string): string {
  const letters = onlyLetters(title);
  const hyphens = [...slug.matchAll(/-/g)].map(({ index }) => index);
  const end = hyphens.find((index) => [letters, `id${letters}`].includes(onlyLetters(slug.slice(0, index))));
  return end === undefined ? '' : slug.slice(end + 1);
}

/** Finds a section by its name, or else by its slug. */
export function findSection(sections: Section[], name: string, title = ''): Section | undefined {
  const key = headingKey(name);
  const named = sections.find((section) => headingKey(section.name) === key);
  const slug = percentDecoded(name).replace(/^#/, '');
  return named ?? sectionAt(sections, slug) ?? sectionAt(sections, withoutTitle(slug, title));
}
