import type { Note } from '../../../stores/notes/note.ts';
import type { Strengths } from './bm25.ts';
import type { Term } from './query.ts';

/** Above 1, so that a note about a few of the words beats a long one that mentions many. */
const FOCUS = 1.5;
/** What is pasted around the telling line is mostly a pager's boilerplate, which some long note always matches. */
const OTHER_LINES = 1 / 3;

/** A term of a search, and what the notes have of it. */
export interface Weighed extends Term {
  stem: string;
  holders: Strengths;
  weight: number;
  /** No note holds it, so its holders are those of a guess. */
  unknown: boolean;
}

export type Scores = Map<Note, number>;

/** Every term adds to a score, but only a telling one makes a note a hit. */
export function wordScores(terms: Weighed[], telling: Weighed[], lines: Weighed[][]): Scores {
  const all = sumScores(terms);
  const scores = lines.length > 1 ? byBestLine(all, lines) : all;
  return new Map([...scores].filter(([note]) => telling.some(({ holders }) => holders.has(note))));
}

/**
 * Best first.
 *
 * @param notCurrent the most of its score that a draft or a deprecated note keeps
 */
export function rank(scores: Scores, telling: Weighed[], notCurrent: number): Note[] {
  const hits = [...scores];
  const share = Math.min(notCurrent, shareIfNotCurrent(hits, telling));
  for (const hit of hits) if (hit[0].status) hit[1] *= share;
  return hits.sort(([a, aScore], [b, bScore]) => bScore - aScore || (a.id < b.id ? -1 : 1)).map(([note]) => note);
}

function sumScores(terms: Weighed[]): Scores {
  const scores: Scores = new Map();
  for (const { holders, weight } of terms) {
    for (const [note, strength] of holders) scores.set(note, (scores.get(note) ?? 0) + weight * strength ** FOCUS);
  }
  return scores;
}

function byBestLine(all: Scores, lines: Weighed[][]): Scores {
  const best: Scores = new Map();
  for (const line of lines) {
    for (const [note, score] of sumScores(line)) best.set(note, Math.max(score, best.get(note) ?? 0));
  }
  return new Map(
    [...all].map(([note, score]) => [note, OTHER_LINES * score + (1 - OTHER_LINES) * (best.get(note) ?? 0)]),
  );
}

/** Low enough that the best such note follows every current one that holds all the words which it holds. */
function shareIfNotCurrent(hits: [Note, number][], telling: Weighed[]): number {
  const [first] = hits.filter(([{ status }]) => status).sort(([, a], [, b]) => b - a);
  if (!first) return 1;
  const held = telling.filter(({ holders }) => holders.has(first[0]));
  const rivals = hits.filter(([note]) => !note.status && held.every(({ holders }) => holders.has(note)));
  return Math.min(...rivals.map(([, score]) => (0.99 * score) / first[1]));
}
