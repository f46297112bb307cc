import type { Note } from '../../../stores/notes/note.ts';
import { headingsIn } from '../headings.ts';
import { cutPoint } from '../replies/cut.ts';

/** About as much as fits in the tokens that are embedded of a passage. */
const PASSAGE_LENGTH = 700;
/** Short sections share a passage, up to this length. */
const SHARED_LENGTH = 600;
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

/** A note's outline, and then its body in stretches. Each has the title before it, since it may not name its subject. */
export function passagesIn(note: Note): Passage[] {
  const { description = '', aliases = [], tags = [] } = note;
  const title = prose(note.title.slice(0, MAX_NAME_LENGTH));
  const headings = headingsIn(note.body);
  const names = new Set([note.title, ...aliases, description, ...tags, ...headings.map(({ text }) => text)]);
  const outline = prose([...names].join('. ').slice(0, PASSAGE_LENGTH));

  const passages: Passage[] = [];
  for (const [index, { start, text: heading }] of [{ start: 0, text: '' }, ...headings].entries()) {
    const section = note.body.slice(start, headings[index]?.start);
    for (let from = 0, to = 0; from < section.length && passages.length < MAX_PASSAGES; from = to) {
      to = cutPoint(section, from, PASSAGE_LENGTH);
      const text = prose(section.slice(from, to));
      if (!text) continue;
      const last = passages.at(-1);
      if (last && last.text.length + text.length <= SHARED_LENGTH) last.text += ` ${text}`;
      else {
        const lead = from > 0 && heading ? `${prose(heading.slice(0, MAX_NAME_LENGTH))} ` : '';
        passages.push({ start: start + from, text: lead + text });
      }
    }
  }
  return [{ start: 0, text: outline }, ...passages.map(({ start, text }) => ({ start, text: `${title}. ${text}` }))];
}
