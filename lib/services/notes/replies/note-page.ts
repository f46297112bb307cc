import { Failure } from '../../../core/failure.ts';
import type { Note } from '../../../stores/notes/note.ts';
import { cutToFit } from './cut.ts';
import type { ReplyPage, ShownNote } from './page.ts';
import { findSection, type Section, splitSections } from './sections.ts';

/** Leaves room for the summary within 16,000 characters. */
const BUDGET = 15_600;
const OUTLINE_BUDGET = 1500;

/** As many of a note's headings as fit in a hint; the higher levels first. */
function outline(note: Note): string[] {
  const sections = splitSections(note);
  let used = 0;
  const fitting = sections
    .toSorted((a, b) => a.level - b.level)
    .filter(({ name }) => {
      used += JSON.stringify(name).length + 1;
      return used <= OUTLINE_BUDGET;
    });
  return fitting.sort((a, b) => a.start - b.start).map(({ name }) => name);
}

function sectionNamed(note: Note, name: string): Section {
  const section = findSection(splitSections(note), name, note.title);
  if (section) return section;
  const names = outline(note);
  const choices = names.length > 0 ? `Its headings include: ${names.join(' | ')}.` : 'It has no headings.';
  throw new Failure('not_found', 'no such section', { hint: `${choices} Leave section out to read the whole note.` });
}

/** One page of a note or of one of its sections. The pages, joined, are exactly its text. */
export function notePage(
  note: Note | undefined,
  sectionName: string | undefined,
  offset: number,
  anchor?: string,
): ReplyPage {
  if (!note) throw new Failure('not_found', 'not found', { hint: 'Take an id from a search or a list.' });
  // A link may outlive its heading, and should then still open the note.
  const linked = anchor ? findSection(splitSections(note), anchor, note.title) : undefined;
  const section = sectionName === undefined ? linked : sectionNamed(note, sectionName);
  const text = section ? note.body.slice(section.start, section.end) : note.body;

  const whole: ShownNote = { ...note, body: text, section: section?.name };
  const isWhole = offset === 0 && text.length < BUDGET && JSON.stringify(whole).length <= BUDGET;
  const sections = isWhole || section || offset > 0 ? undefined : outline(note);
  const frame: ShownNote = { ...whole, body: '', sections, truncated: true };
  const end = isWhole ? text.length : cutToFit(text, offset, BUDGET - JSON.stringify(frame).length);
  const shown = isWhole ? whole : { ...frame, body: text.slice(offset, end) };
  const extent = shown.truncated
    ? `Characters ${offset + 1} to ${end} of ${text.length}.`
    : `The whole ${section ? 'section' : 'note'}: ${text.length} characters.`;
  const summary = note.status ? `${extent} This note is marked ${note.status}.` : extent;
  return { shown, total: text.length, next: end < text.length ? end : undefined, version: text, summary };
}
