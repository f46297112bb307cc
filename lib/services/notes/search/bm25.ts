// BM25F (Robertson, Zaragoza and Taylor, 2004): a word's counts in each field are weighted and summed, then saturated.
import type { Note } from '../../../stores/notes/note.ts';
import { BODY, LABELS, NAME, type NoteIndex, OPENING } from './note-index.ts';

const K1 = 2;
const B = 0.75;
/** How many times in the body each field is worth. */
const FIELD_WEIGHTS = [
  [NAME, 3],
  [LABELS, 1],
  [OPENING, 1],
] as const;
/** Added after saturation, so that a note named for a word beats one that only repeats it. */
const NAME_BONUS = 0.7;

/** How strongly each note holds something. One mention in a body of average length is 1. */
export type Strengths = Map<Note, number>;

/** Several indexes as one, for the length of a search. */
export class Collection {
  readonly #indexes: readonly NoteIndex[];
  readonly #size: number;
  readonly #meanLength: number;
  readonly #known = new Map<string, Strengths>();

  constructor(indexes: readonly NoteIndex[]) {
    this.#indexes = indexes;
    this.#size = indexes.reduce((sum, { notes }) => sum + notes.length, 0);
    this.#meanLength = indexes.reduce((sum, { length }) => sum + length, 0) / this.#size || 1;
  }

  /** The inverse document frequency of something that so many notes hold. */
  rarity(holders: number): number {
    return Math.log(1 + (this.#size - holders + 0.5) / (holders + 0.5));
  }

  holds(stem: string): boolean {
    return this.#strengths(stem).size > 0;
  }

  /** The notes that hold all the stems of any phrase: as strongly as the weakest stem of their best one. */
  findHolders(phrases: readonly string[][]): Strengths {
    const held = phrases.map((phrase) => phrase.map((stem) => this.#strengths(stem))).filter(([first]) => first?.size);
    const [only, ...others] = held.flat();
    if (only && others.length === 0) return only;

    const best: Strengths = new Map();
    for (const [first = [], ...rest] of held) {
      for (const [note, strength] of first) {
        const weakest = rest.reduce((least, next) => Math.min(least, next.get(note) ?? 0), strength);
        if (weakest > (best.get(note) ?? 0)) best.set(note, weakest);
      }
    }
    return best;
  }

  #strengths(stem: string): Strengths {
    const known = this.#known.get(stem);
    if (known) return known;
    const strengths: Strengths = new Map();
    const add = (note: Note, length: number, entry: number) => {
      const inBody = Math.floor(entry / BODY) / (1 - B + (B * length) / this.#meanLength);
      const count = FIELD_WEIGHTS.reduce((sum, [field, weight]) => sum + (entry & field ? weight : 0), inBody);
      strengths.set(note, (count * (K1 + 1)) / (count + K1) + (entry & NAME ? NAME_BONUS : 0));
    };
    for (const index of this.#indexes) index.forEachHolder(stem, add);
    this.#known.set(stem, strengths);
    return strengths;
  }
}
