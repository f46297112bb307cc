import type { Note } from '../../../stores/notes/note.ts';
import type { Scores, Weighed } from './rank.ts';

/** The similarity's share of a score. Text of several lines is mostly boilerplate, which blurs its meaning. */
const MEANING_SHARE = { oneLine: 0.8, severalLines: 0.6 };
/** Of the notes that hold none of the words, so many may be hits: if they are this close, and nearly the closest. */
const MAX_BY_MEANING = 10;
const MIN_SIMILARITY = 0.25;
const MIN_SHARE_OF_CLOSEST = 0.75;
/** Stands in for the similarity of the best match by words, if its source has no vectors. */
const USUAL_SIMILARITY = 0.55;
/** In units of `par`. Word scores are shares of at least this, or the best of some chance matches would count in full. */
const GOOD_MATCH = 4;
/** A code such as `502`, `E1234` or `ECONNRESET`. */
const CODE = /\d|^\p{Lu}{4,}$/u;

interface Search {
  telling: Weighed[];
  /** What a word score is measured against. */
  par: number;
  lines: number;
}

/**
 * A weighted mean of the similarity and of the word score, taken as a share of the best one. A model cannot tell
 * `us-east-1` from `us-east-2`, so a note that holds a name also gains that name's share of the search.
 */
export function fuse(byWords: Scores, similarities: Scores, { telling, par, lines }: Search): Scores {
  const meaning = lines > 1 ? MEANING_SHARE.severalLines : MEANING_SHARE.oneLine;
  const least = Math.max(MIN_SIMILARITY, MIN_SHARE_OF_CLOSEST * Math.max(...similarities.values()));
  const closest = [...similarities].filter(([, it]) => it >= least).sort(([, a], [, b]) => b - a);
  const fused: Scores = new Map(closest.slice(0, MAX_BY_MEANING).map(([note, it]) => [note, meaning * it]));

  const best = Math.max(GOOD_MATCH * par, ...byWords.values());
  const names = namesIn(telling);
  const isOneWord = new Set(telling.map(({ word }) => word)).size === 1;
  for (const [note, score] of byWords) {
    const words = score / best;
    const similarity = Math.max(0, similarities.get(note) ?? USUAL_SIMILARITY * words);
    const named = names.reduce((sum, { holders, share }) => sum + (holders.has(note) ? share : 0), 0);
    // Among the notes that hold a name which is the whole search, the one that is named for it should lead.
    fused.set(note, meaning * similarity + (1 - meaning) * words + named * (isOneWord ? 1 + words : 1));
  }
  return fused;
}

/** The words that are made of several, or are codes, or are the whole search; each with its share of the search. */
function namesIn(terms: Weighed[]): { holders: Map<Note, number>; share: number }[] {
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
