import type { Note } from '../../../stores/notes/note.ts';

/** A note as a model sees it. */
export interface ShownNote extends Note {
  /** The heading that the body is from, as the `section` argument takes it. */
  section?: string | undefined;
  /** On the first page of a long note: the headings to choose from. */
  sections?: string[] | undefined;
  truncated?: true | undefined;
}

/** One reply's worth of a tool's output. */
export interface ReplyPage {
  shown: ShownNote | ShownNote[];
  /** Notes in all, or one note's characters. Unknown if a source's own count took in notes that we withheld. */
  total: number | undefined;
  /** Where the next page starts, if there is one. */
  next: number | undefined;
  version: string | undefined;
  summary: string;
  /** Of a search: how well it was answered. */
  quality?: { weak: boolean; missing: string[] } | undefined;
  partial?: boolean | undefined;
  /** What is amiss, and what to try next. The summary ends with it. */
  hint?: string | undefined;
}

/** Computes once for each note object. The built-in source keeps its notes, so its calls share the work. */
export function perNote<Value extends object>(compute: (note: Note) => Value): (note: Note) => Value {
  const known = new WeakMap<Note, Value>();
  return (note) => {
    const value = known.get(note) ?? compute(note);
    known.set(note, value);
    return value;
  };
}
