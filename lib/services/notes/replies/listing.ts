import type { Terms } from '../../../safety/query-guard.ts';
import type { Note } from '../../../stores/notes/note.ts';
import { isStopWord, stemsIn } from '../search/words.ts';
import { type Found, PARTIAL } from '../sources/source.ts';
import { cutPoint } from './cut.ts';
import type { ReplyPage, ShownNote } from './page.ts';
import { bestPassage, PASSAGE_LENGTH } from './passage.ts';

/** Leaves room for the summary within 8,000 characters. */
const DEFAULT_BUDGET = 7600;

/** The body lengths to try, longest first; and what each note adds to the budget of a caller who sent a limit. */
const SIZES = {
  list: { bodies: [1000, 500, 300, 200], perNote: 550 },
  search: { bodies: [1500, 1000, 700, PASSAGE_LENGTH], perNote: 850 },
};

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
}

function show({ note, start, section, end }: Entry, length: number): ShownNote {
  if (note.body.length <= length) return { ...note, section };
  const text = note.body.slice(0, end);
  return { ...note, body: text.slice(start, cutPoint(text, start, length)).trim(), section, truncated: true };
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
  const taken = rows.notes.slice(0, limit);
  const entries = taken.flatMap((note, row): Entry[] =>
    note ? [{ row, note, ...(stems ? bestPassage(note, stems, rows.nearest?.[row]) : { start: 0 }) }] : [],
  );
  const { bodies, perNote } = terms ? SIZES.search : SIZES.list;
  const budget = Math.max(DEFAULT_BUDGET, limitWasSent ? limit * perNote : 0) - JSON.stringify([quality, hint]).length;
  const shown = fit(entries, bodies, budget);

  const end = offset + (entries[shown.length]?.row ?? taken.length);
  const total = rows.notes.includes(undefined) ? undefined : rows.total;
  const next = end > offset && end < rows.total ? end : undefined;
  const summary = [summarise(shown, total, request), hint].filter(Boolean).join(' ');
  return { shown, total, next, version: rows.version, summary, quality, partial: rows.partial, hint };
}
