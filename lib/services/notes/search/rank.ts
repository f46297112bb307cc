// A note's word score and its similarity are each scaled and then added: the convex combination of Bruch, Gai and
// Ingber (2023). On top of that, a name counts for more, and a note that is not current for less.
import type { Note } from '../../../stores/notes/note.ts';
import type { Scores } from './bm25.ts';
import type { Term } from './query.ts';
import { nameKeys } from './words.ts';

/** A score is scaled from that of the note in this place to the best. */
export const DEPTH = 100;
/** Of the notes that hold none of the words, so many may be hits: if they are this close, and nearly the closest. */
const MAX_BY_MEANING = 10;
const MIN_SIMILARITY = 0.25;
const MIN_SHARE_OF_CLOSEST = 0.75;
/** A code such as `502`, `E1234` or `ECONNRESET`. */
const CODE = /\d|^\p{Lu}{4,}$/u;
/** What a note gains by holding a name that is all of the search. Words and meaning together give at most 2. */
const NAME_GAIN = 1;
/** The most of its score that a draft or a deprecated note keeps. */
const NOT_CURRENT = 0.6;

/** A term of a search, and what the notes have of it. */
export interface Weighed extends Term {
  weight: number;
  holders: Scores;
  /** Those that hold it in their title, their file name or an alias. */
  named: Scores;
}

/**
 * BM25, of the line that suits each note best: what is pasted around the telling one is mostly boilerplate, which some
 * long note always matches. Every term adds to a score, but only a telling one makes a note a hit.
 */
export function wordScores(lines: Weighed[][], telling: Weighed[]): Scores {
  const best: Scores = new Map();
  for (const line of lines) {
    for (const [note, score] of sumScores(line)) best.set(note, Math.max(score, best.get(note) ?? 0));
  }
  return new Map([...best].filter(([note]) => telling.some(({ holders }) => holders.has(note))));
}

interface Evidence {
  telling: Weighed[];
  byWords: Scores;
  similarities: Scores;
  /** The least word score that counts in full, or the best of some chance matches would beat any closeness in meaning. */
  goodScore: number;
  /** The whole search, as `nameKey` gives it. */
  name: string;
}

/** Every hit, best first, and whether the search is the first one's very name. */
export function rank(evidence: Evidence): { notes: Note[]; isNamed: boolean } {
  const { telling, byWords, name } = evidence;
  const scores = fuse(evidence);
  const share = Math.min(NOT_CURRENT, shareIfNotCurrent(scores, telling));
  const hits = [...scores].map(([note, score]) => ({
    note,
    score: note.status ? score * share : score,
    words: byWords.get(note) ?? 0,
    isNamed: !note.status && telling.some(({ named }) => named.has(note)) && nameKeys(note).includes(name),
  }));
  hits.sort(
    (a, b) =>
      Number(b.isNamed) - Number(a.isNamed) ||
      b.score - a.score ||
      Number(!b.note.status) - Number(!a.note.status) ||
      b.words - a.words ||
      (a.note.id < b.note.id ? -1 : 1),
  );
  return { notes: hits.map(({ note }) => note), isNamed: hits[0]?.isNamed === true };
}

function fuse({ telling, byWords, similarities, goodScore }: Evidence): Scores {
  const [words, meaning, title] = [scale(byWords, goodScore), scale(similarities), scale(sumScores(telling, 'named'))];
  const names = namesAskedFor(telling);
  function score(note: Note): number {
    // Without vectors, a note's name is the best sign of what it is about.
    const subject = similarities.has(note) ? meaning(note) : (words(note) + title(note)) / 2;
    const named = names.reduce((sum, { holders, share }) => sum + (holders.has(note) ? share : 0), 0);
    return words(note) + subject + NAME_GAIN * named;
  }
  const closest = [...similarities].sort(([, a], [, b]) => b - a).slice(0, MAX_BY_MEANING);
  const least = Math.max(MIN_SIMILARITY, MIN_SHARE_OF_CLOSEST * (closest[0]?.[1] ?? 0));
  const hits = [...byWords, ...closest.filter(([, similarity]) => similarity >= least)];
  return new Map(hits.map(([note]) => [note, score(note)]));
}

/** From 0 to 1. */
function scale(scores: Scores, leastTop = 0): (note: Note) => number {
  const sorted = Float64Array.from(scores.values()).sort();
  const [bottom, top] = [sorted.at(-DEPTH) ?? 0, Math.max(leastTop, sorted.at(-1) ?? 0)];
  return (note) => (top > bottom ? Math.max(0, (scores.get(note) ?? 0) - bottom) / (top - bottom) : 0);
}

function sumScores(terms: Weighed[], of: 'holders' | 'named' = 'holders'): Scores {
  const scores: Scores = new Map();
  for (const term of terms) {
    for (const [note, strength] of term[of]) scores.set(note, (scores.get(note) ?? 0) + term.weight * strength);
  }
  return scores;
}

/**
 * The words that are made of several, or are codes, or are the whole search; each with its share of the search. A
 * model cannot tell `us-east-1` from `us-east-2`.
 */
function namesAskedFor(terms: Weighed[]): { holders: Scores; share: number }[] {
  const weigh = (some: Weighed[]) => some.reduce((sum, { weight }) => sum + weight, 0);
  const words = new Set(terms.map(({ word }) => word));
  return [...words].flatMap((word) => {
    const pieces = terms.filter((term) => term.word === word);
    // Text without spaces has many: each two neighbouring characters.
    const compounds = pieces.filter(({ kind }) => kind === 'compound');
    const names = compounds.length === 0 && (CODE.test(word) || words.size === 1) ? pieces : compounds;
    const share = weigh(pieces) / weigh(terms) / names.length;
    return names.filter(({ unknown }) => !unknown).map(({ holders }) => ({ holders, share }));
  });
}

/** Low enough that the best such note follows every current one that holds all the words which it holds. */
function shareIfNotCurrent(scores: Scores, telling: Weighed[]): number {
  const [first] = [...scores].filter(([{ status }]) => status).sort(([, a], [, b]) => b - a);
  if (!first?.[1]) return 1;
  const held = telling.filter(({ holders }) => holders.has(first[0]));
  const rivals = [...scores].filter(([note]) => !note.status && held.every(({ holders }) => holders.has(note)));
  return Math.min(...rivals.map(([, score]) => (0.99 * score) / first[1]));
}
