import { isNumbered, type Phrases, type Term } from './query.ts';
import { isSpelt, stemWord } from './words.ts';

const MIN_LENGTH = 4;
const TWO_SLIPS_LENGTH = 8;
const MAX_ENDING = 8;
const MAX_GUESSES = 5;
/** Guessing is the costly step, and pasted text is full of unknown words that are not typos. */
const MAX_GUESSED_WORDS = 8;

/** How many notes hold any of the phrases. */
type Count = (phrases: Phrases) => number;
/** The notes' words of this length that have the first letter of `like`. */
type Spellings = (like: string, length: number) => string[];

/** The terms that may be typos. */
export function suspectTerms(terms: Term[], count: Count): Term[] {
  const words = terms.filter((term) => term.kind === 'plain' && !isNumbered(term) && term.text.length >= MIN_LENGTH);
  return words.filter(({ text, phrases }) => isSpelt(text) && count(phrases) === 0).slice(0, MAX_GUESSED_WORDS);
}

/** Marks each term that no note holds, and gives it what may have been meant. */
export function correctTerms(terms: Term[], count: Count, spellings: Spellings): Term[] {
  const suspects = suspectTerms(terms, count);
  return terms.map((term) => {
    if (count(term.phrases) > 0) return term;
    const guesses = suspects.includes(term) ? guessesAt(term.text, spellings) : [];
    return { ...term, unknown: true, phrases: guesses.map((guess) => guess.map(stemWord)) };
  });
}

/**
 * What may have been meant by a word that no note holds: the nearest known words, or else those that begin with it, or
 * else two words written as one. Each guess is a list of words.
 */
function guessesAt(word: string, spellings: Spellings): string[][] {
  const known = (like: string, from: number, to: number) =>
    range(from, to).flatMap((length) => spellings(like, length));
  const within = (slips: number) =>
    known(word, word.length - slips, word.length + slips).filter((other) => distance(word, other, slips) <= slips);

  let words = within(1);
  if (words.length === 0)
    words = known(word, word.length, word.length + MAX_ENDING).filter((it) => it.startsWith(word));
  if (words.length === 0 && word.length >= TWO_SLIPS_LENGTH) words = within(2);
  if (words.length > 0) return [...new Set(words)].slice(0, MAX_GUESSES).map((guess) => [guess]);

  const splits = range(3, word.length - 3).map((at) => [word.slice(0, at), word.slice(at)]);
  return splits.filter((halves) => halves.every((half) => known(half, half.length, half.length).includes(half)));
}

function range(from: number, to: number): number[] {
  return Array.from({ length: to - from + 1 }, (_, step) => from + step);
}

/** How many letters must be added, dropped, changed or swapped with a neighbour. It gives up counting past `limit`. */
function distance(a: string, b: string, limit: number): number {
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  const [x, y] = [a.slice(same), b.slice(same)];
  if (x === '' || y === '') return x.length + y.length;
  if (limit === 0) return 1;
  const after = (fromX: number, fromY: number) => 1 + distance(x.slice(fromX), y.slice(fromY), limit - 1);
  const swapped = x[0] === y[1] && x[1] === y[0];
  return Math.min(after(1, 0), after(0, 1), swapped ? after(2, 2) : after(1, 1));
}
