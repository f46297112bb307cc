import { remembered } from '../../../core/remember.ts';
import type { Terms } from '../../../safety/query-guard.ts';
import type { Note } from '../../../stores/notes/note.ts';
import { notesDigest, notesIn, type OwnerNotes } from '../../../stores/notes/owner-notes.ts';
import type { SearchVector } from '../meaning/model.ts';
import { type Nearest, Vectors } from '../meaning/vectors.ts';
import { catchUp } from '../search/catch-up.ts';
import { INDEX_VERSION, NoteIndex } from '../search/note-index.ts';
import type { Synonyms } from '../search/query.ts';
import { search } from '../search/search.ts';
import { followLink } from './link.ts';
import type { Found, Selection } from './source.ts';

/** Opened at a group's first search. It outlives the set, so importing one source leaves the others open. */
const opened = remembered((group: OwnerNotes) => {
  const { notes, savedIndex, savedVectors } = group;
  group.savedIndex = group.savedVectors = undefined;
  return {
    indexes: savedIndex === undefined ? [] : [new NoteIndex(notes, savedIndex)],
    waiting: new Set(savedIndex === undefined ? notes : []),
    vectors: savedVectors ? new Vectors(savedVectors) : undefined,
  };
});

/** Every source's notes in memory. Each answer is worked out from the selected owners' notes alone. */
export class NoteSet {
  readonly #groups: readonly OwnerNotes[];
  readonly #byId: Map<string, Note>;

  constructor(groups: readonly OwnerNotes[]) {
    this.#groups = groups;
    this.#byId = new Map(notesIn(groups).map((note) => [note.id, note]));
  }

  /** @param id a note's id, or a link to it */
  get(id: string, owners: readonly string[]): Note | undefined {
    const note = this.#byId.get(id);
    return note && owners.includes(note.owner) ? note : followLink(id, notesIn(this.#ownedBy(owners)));
  }

  list(selection: Selection): Found {
    const groups = this.#ownedBy(selection.owners);
    return selectPage(notesIn(groups), groups, selection);
  }

  /** @param asked the search's own vector, from the model that made the notes' */
  search({ words, lines }: Terms, selection: Selection, synonyms?: Synonyms, asked?: SearchVector): Found {
    const groups = this.#ownedBy(selection.owners);
    const nearest = asked ? nearestPassages(groups, asked) : new Map<Note, Nearest>();
    const similarities = new Map([...nearest].map(([note, { similarity }]) => [note, similarity]));
    const waiting = catchUp(groups.map(opened), words);
    const indexes = groups.flatMap((group) => opened(group).indexes);
    const { notes, match } = search(words, indexes, { synonyms, lines, similarities });
    const page = selectPage(notes, groups, selection, [nearest.size, waiting]);
    const starts = page.notes.map((note) => note && nearest.get(note)?.start);
    return { ...page, match, nearest: starts, partial: waiting > 0 };
  }

  #ownedBy(owners: readonly string[]): OwnerNotes[] {
    return this.#groups.filter(({ owner }) => owners.includes(owner));
  }
}

function nearestPassages(groups: OwnerNotes[], asked: SearchVector): Map<Note, Nearest> {
  const nearest = new Map<Note, Nearest>();
  for (const group of groups) {
    const passages = opened(group).vectors?.nearest(asked) ?? [];
    for (const [position, passage] of passages.entries()) nearest.set(group.notes[position] as Note, passage);
  }
  return nearest;
}

/** @param counts how many notes were compared by meaning, and how many have no index yet: the order changes with both */
function selectPage(
  notes: readonly Note[],
  groups: OwnerNotes[],
  { offset, limit }: Selection,
  counts: number[] = [],
): Found {
  const version = notesDigest([INDEX_VERSION, ...groups.map(({ digest }) => digest), ...counts]);
  return { notes: notes.slice(offset, offset + limit), total: notes.length, version };
}
