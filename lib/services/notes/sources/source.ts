import type { Terms } from '../../../safety/query-guard.ts';
import type { Note } from '../../../stores/notes/note.ts';
import type { Match } from '../search/search.ts';

/** Which notes are wanted: only these owners', and only this stretch of them. */
export interface Selection {
  owners: readonly string[];
  offset: number;
  limit: number;
}

export interface Found {
  /** Whole notes, which `notesTools` redacts and cuts. A row that could not be read keeps its place as `undefined`. */
  notes: readonly (Note | undefined)[];
  /** How many there are in all, for the selected owners. */
  total: number;
  /** Changes when offsets stop meaning what they did, which ends older cursors. */
  version?: string;
  /** Of a search, if the source can tell. */
  match?: Match;
  /** Of a search by meaning: for each of `notes`, where its closest passage begins. */
  nearest?: readonly (number | undefined)[];
  /** Some notes could not be read, and may be among those that were asked for. */
  partial?: boolean;
}

export const PARTIAL =
  'These results are partial: some of the notes cannot be read at present, so the answer may be in one that is missing.';

export interface NotesSource {
  /** In a stable order. */
  list(selection: Selection): Promise<Found>;
  get(id: string, owners: readonly string[]): Promise<Note | undefined>;
  /** Best first. */
  search(terms: Terms, selection: Selection): Promise<Found>;
}
