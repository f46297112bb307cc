// BM25F (Robertson, Zaragoza and Taylor, 2004): a word's counts in each field are weighted and summed, then saturated.
import type { Note } from '../../../stores/notes/note.ts';
import { BODY, LABELS, NAME, type Postings } from './note-index.ts';
import type { Phrases, Term } from './query.ts';

export const K1 = 2;
const B = 0.75;
/** How many times in the body a word in a note's name is worth. */
const NAME_WEIGHT = 3;
/** Pasted text is full of both: chat of stop words, and alerts of times and counts, which any note with a log holds too. */
const [STOP_WORD_SHARE, NUMBER_SHARE] = [0.5, 0.2];

/** A number for each of some notes. */
export type Scores = Map<Note, number>;

/** The inverse document frequency of something that `holders` of `size` notes hold. */
export function rarity(holders: number, size: number): number {
  return Math.log(1 + (size - holders + 0.5) / (holders + 0.5));
}

export function termWeight({ text, kind }: Term, holders: number, size: number): number {
  return rarity(holders, size) * (/^\d+$/.test(text) ? NUMBER_SHARE : kind === 'stop' ? STOP_WORD_SHARE : 1);
}

/** @param length that of the note's body, as a multiple of the mean */
export function weightedCount(entry: number, length: number): number {
  return Math.floor(entry / BODY) / (1 - B + B * length) + (entry & NAME ? NAME_WEIGHT : 0) + (entry & LABELS ? 1 : 0);
}

/** Several indexes as one, for the length of a search. */
export class Collection {
  readonly #indexes: readonly Postings[];
  readonly #meanLength: number;
  readonly #known = new Map<string, { anywhere: Scores; inName: Scores }>();

  constructor(indexes: readonly Postings[], meanLength: number) {
    this.#indexes = indexes;
    this.#meanLength = meanLength || 1;
  }

  /**
   * How strongly each note holds any of the phrases: as the weakest stem of its best one. One mention in a body of
   * average length is 1.
   */
  findHolders(phrases: Phrases, where: 'anywhere' | 'inName' = 'anywhere'): Scores {
    const held = phrases.map((phrase) => phrase.map((stem) => this.#strengths(stem)[where]));
    const [only, ...others] = held.filter(([first]) => first?.size).flat();
    if (only && others.length === 0) return only;

    const best: Scores = new Map();
    for (const [first = [], ...rest] of held) {
      for (const [note, strength] of first) {
        const weakest = rest.reduce((least, next) => Math.min(least, next.get(note) ?? 0), strength);
        if (weakest > (best.get(note) ?? 0)) best.set(note, weakest);
      }
    }
    return best;
  }

  #strengths(stem: string): { anywhere: Scores; inName: Scores } {
    const known = this.#known.get(stem);
    if (known) return known;
    const strengths = { anywhere: new Map<Note, number>(), inName: new Map<Note, number>() };
    const add = (note: Note, length: number, entry: number) => {
      const count = weightedCount(entry, length / this.#meanLength);
      strengths.anywhere.set(note, (count * (K1 + 1)) / (count + K1));
      if (entry & NAME) strengths.inName.set(note, 1);
    };
    for (const index of this.#indexes) index.forEachHolder(stem, add);
    this.#known.set(stem, strengths);
    return strengths;
  }
}
