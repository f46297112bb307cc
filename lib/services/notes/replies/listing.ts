import type { Terms } from '../../../safety/query-guard.ts';
import type { Note } from '../../../stores/notes/note.ts';
import { isStopWord, stemsIn } from '../search/words.ts';
import { type Found, PARTIAL } from '../sources/source.ts';
import { cutPoint, cutToFit } from './cut.ts';
import type { ReplyPage, ShownNote } from './page.ts';
import { bestPassage, PASSAGE_LENGTH } from './passage.ts';
import { findSection, splitSections } from './sections.ts';

/** Leaves room for the summary within 8,000 characters. */
const DEFAULT_BUDGET = 7600;

/** The body lengths to try, longest first; and what each note adds to the budget of a caller who sent a limit. */
const SIZES = {
  list: { bodies: [1000, 500, 300, 200], perNote: 550 },
  search: { bodies: [1500, 1000, 700, PASSAGE_LENGTH], perNote: 850 },
};

/** The room that a search's first hits keep, however many follow. Most answers are in these. */
const FIRST_HITS = [1500, 900, 700];
/** A note that is asked for by its name: its room, and how many hits the page then has unless a limit is sent. */
const NAMED = { room: 5500, hits: 3 };

interface Rows extends Omit<Found, 'notes'> {
  /** The source's rows. One that the caller may not read is `undefined`, and still counts towards the offset. */
  notes: (Note | undefined)[];
}

interface Request {
  offset: number;
  limit: number;
  limitWasSent: boolean;
  terms: Terms | undefined;
}

interface Entry {
  row: number;
  note: Note;
  start: number;
  section?: string | undefined;
  end?: number | undefined;
  room?: number | undefined;
}

function show({ note, start, section, end, room = 0 }: Entry, length: number): ShownNote {
  const cut = (text: string, from: number) => Math.max(cutPoint(text, from, length), cutToFit(text, from, room));
  if (cut(note.body, 0) === note.body.length) return { ...note, section };
  const text = note.body.slice(0, end);
  return { ...note, body: text.slice(start, cut(text, start)).trim(), section, truncated: true };
}

/** A note from its beginning, or from the section that has the name, since one page may serve several alerts. */
function namedEntry(note: Note, name: string): Entry {
  const { start = 0, end, name: section } = findSection(splitSections(note), name) ?? {};
  return { row: 0, note, start, end, section, room: NAMED.room };
}

/** As much of each body as the budget allows; when even the least is too much, fewer notes. */
function fit(entries: Entry[], bodies: number[], budget: number): ShownNote[] {
  let shown: ShownNote[] = [];
  for (const length of bodies) {
    shown = entries.map((entry) => show(entry, length));
    if (JSON.stringify(shown).length <= budget) return shown;
  }
  let used = 1;
  return shown.filter((note, index) => {
    used += JSON.stringify(note).length + 1;
    return index === 0 || used <= budget;
  });
}

function summarise(shown: ShownNote[], total: number | undefined, { offset, terms }: Request): string {
  if (shown.length === 0 && offset === 0 && total === 0) return terms ? 'No notes match.' : 'There are no notes.';
  const count =
    total === undefined || shown.length === 0
      ? `${shown.length} note${shown.length === 1 ? '' : 's'}.`
      : `Notes ${offset + 1} to ${offset + shown.length} of ${total}.`;
  return shown.some((note) => note.truncated) ? `${count} A truncated body is only part of its note.` : count;
}

function advice({ weak, missing }: NonNullable<ReplyPage['quality']>, total: number): (string | false)[] {
  return [
    weak && total > 0 && 'These are weak matches: check that one applies before you rely on it.',
    missing.length > 0 && `No note holds: ${missing.join(', ')}.`,
    weak && 'Try other words, such as the name of the service or the alert; the answer may not be written down.',
  ];
}

/** A page of a list, or of a search's hits with their matching passages. */
export function listing(rows: Rows, request: Request): ReplyPage {
  const { offset, limit, limitWasSent, terms } = request;
  const stems = terms && (rows.match?.stems ?? stemsIn(terms.filter((it) => !isStopWord(it.toLowerCase())).join(' ')));
  // A team's own API does not say how good its hits are, so there only a search that finds nothing is weak.
  const { weak, missing } = rows.match ?? { weak: rows.total === 0, missing: [] };
  const quality = terms && { weak, missing };
  const hint = [rows.partial && PARTIAL, ...(quality ? advice(quality, rows.total) : [])].filter(Boolean).join(' ');
  const isNamed = offset === 0 && rows.match?.isNamed;
  const taken = rows.notes.slice(0, isNamed && !limitWasSent ? Math.min(NAMED.hits, limit) : limit);
  const entries = taken.flatMap((note, row): Entry | [] => {
    if (!note) return [];
    if (!stems) return { row, note, start: 0 };
    if (isNamed && row === 0) return namedEntry(note, terms.words.join(' '));
    const room = isNamed ? 0 : FIRST_HITS[offset + row];
    return { row, note, ...bestPassage(note, stems, rows.nearest?.[row]), room };
  });
  const { bodies, perNote } = terms ? SIZES.search : SIZES.list;
  const budget = Math.max(DEFAULT_BUDGET, limitWasSent ? limit * perNote : 0) - JSON.stringify([quality, hint]).length;
  const shown = fit(entries, bodies, budget);

  const end = offset + (entries[shown.length]?.row ?? taken.length);
  const total = rows.notes.includes(undefined) ? undefined : rows.total;
  const next = end > offset && end < rows.total ? end : undefined;
  const summary = [summarise(shown, total, request), hint].filter(Boolean).join(' ');
  return { shown, total, next, version: rows.version, summary, quality, partial: rows.partial, hint };
}
