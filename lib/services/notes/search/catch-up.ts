// Notes whose stored index this release cannot read are indexed by each instance. For a large set that takes longer
// than a call may, so each search does a part of it, and begins with the notes that are likeliest to answer.
import { TIMEOUTS } from '../../../core/timeouts.ts';
import type { Note } from '../../../stores/notes/note.ts';
import { NoteIndex } from './note-index.ts';
import { isStopWord, splitWord, stemWord } from './words.ts';

/** Of text that is indexed in one go: under a second's work in any script. */
const CHUNK_LENGTH = 200_000;
/** Each is looked for in all of the text. */
const MAX_CLUES = 24;

/** One owner's notes: those that can be searched, and those that cannot yet. */
export interface Backlog {
  indexes: NoteIndex[];
  waiting: Set<Note>;
}

/** By the rare pieces of the search that a note's text holds anywhere, which is quick to tell and needs no index. */
function likeliestFirst(notes: Note[], words: readonly string[]): Note[] {
  const pieces = words.map(splitWord).flatMap(({ parts, compounds }) => [...compounds, ...parts]);
  // Porter's stem of "deploy" is "deploi".
  const stems = pieces.filter((piece) => !isStopWord(piece)).map((piece) => stemWord(piece).replace(/i$/, ''));
  const clues = [...new Set(stems)].sort((a, b) => b.length - a.length).slice(0, MAX_CLUES);
  const holders = clues.map((): Note[] => []);
  for (const note of notes) {
    const text = `${note.id} ${note.title} ${note.body}`.toLowerCase();
    for (const [at, clue] of clues.entries()) if (text.includes(clue)) holders[at]?.push(note);
  }
  const scores = new Map<Note, number>();
  for (const some of holders) {
    for (const note of some) scores.set(note, (scores.get(note) ?? 0) + Math.log(1 + notes.length / some.length));
  }
  return notes.sort((a, b) => (scores.get(b) ?? 0) - (scores.get(a) ?? 0));
}

/** Indexes waiting notes for as long as a search can spare, and gives the number that still wait. */
export function catchUp(backlogs: readonly Backlog[], words: readonly string[]): number {
  const deadline = performance.now() + TIMEOUTS.indexing;
  const waiting = backlogs.flatMap((backlog) => [...backlog.waiting]);
  const queue = waiting.length > 0 ? likeliestFirst(waiting, words).reverse() : [];
  while (queue.length > 0) {
    const chunk: Note[] = [];
    for (let length = 0; length < CHUNK_LENGTH && queue.length > 0; length += chunk.at(-1)?.body.length ?? 0) {
      chunk.push(queue.pop() as Note);
    }
    for (const { indexes, waiting } of backlogs) {
      const own = chunk.filter((note) => waiting.delete(note));
      if (own.length > 0) indexes.push(new NoteIndex(own));
    }
    if (performance.now() >= deadline) break;
  }
  return queue.length;
}
