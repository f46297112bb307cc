import type { Note } from '../../../stores/notes/note.ts';
import { headingsIn } from '../headings.ts';
import { cutPoint } from '../replies/cut.ts';

/** About as much as fits in the tokens that are embedded of a passage. */
const PASSAGE_LENGTH = 700;
const LONGEST_PASSAGE = 800;
const MAX_NAME_LENGTH = 120;
/** Bounds what one pasted dump can cost. Further on, a note is found by its words. */
const MAX_PASSAGES = 100;

/** A link's target, an address, a tag, and a redaction's marker. */
const MARKUP = /\]\([^()\s]{0,500}\)|https?:\/\/\S+|<\/?[a-z][^<>\n]{0,200}>|\[redacted: [^\]\n]{1,40}\]/g;
const HUMP = /(?<=\p{Ll})(?=\p{Lu}\p{Ll})/gu;
const WORD = /[\p{L}\p{M}\p{N}][\p{L}\p{M}\p{N}.,?']*/gu;
/** A hash or an id costs many tokens, and means nothing. */
const ID = /^(?=.*\d)[\w.,]{8,}$/;

export interface Passage {
  /** Where it begins in the note's body. */
  start: number;
  /** What the model is given. */
  text: string;
}

/** Text as a model reads it best: its words, with a name such as `DiskFull` taken apart. */
export function prose(text: string): string {
  const words = text.replace(MARKUP, ' ').replace(HUMP, ' ').match(WORD) ?? [];
  return words.filter((word) => !ID.test(word)).join(' ');
}

/**
 * A note's outline, and then each section in stretches. The title and the heading come before each, since it may not
 * name its subject.
 */
export function passagesIn(note: Note): Passage[] {
  const { description = '', aliases = [], tags = [] } = note;
  const title = prose(note.title.slice(0, MAX_NAME_LENGTH));
  const headings = headingsIn(note.body);
  const names = new Set([note.title, ...aliases, description, ...tags, ...headings.map(({ text }) => text)]);
  const outline = prose([...names].join('. ').slice(0, PASSAGE_LENGTH));

  const passages: Passage[] = [];
  for (const [index, { start, end, text }] of [{ start: 0, end: 0, text: '' }, ...headings].entries()) {
    const heading = prose(text.slice(0, MAX_NAME_LENGTH));
    const lead = heading && heading !== title ? `${title}. ${heading}` : title;
    const section = note.body.slice(end, headings[index]?.start);
    for (let from = 0, to = 0; from < section.length && passages.length < MAX_PASSAGES; from = to) {
      // A short end stays with the stretch before it.
      to = section.length - from <= LONGEST_PASSAGE ? section.length : cutPoint(section, from, PASSAGE_LENGTH);
      const words = prose(section.slice(from, to));
      if (words) passages.push({ start: from > 0 ? end + from : start, text: `${lead}. ${words}` });
    }
  }
  return [{ start: 0, text: outline }, ...passages];
}
