import type { Note } from '../../../stores/notes/note.ts';
import { Collection, rarity, type Scores, termWeight } from './bm25.ts';
import type { NoteIndex } from './note-index.ts';
import { expandWords, isNumbered, type Phrases, type Synonyms, type Term, tellingTerms, termsByLine } from './query.ts';
import { rank, type Weighed, wordScores } from './rank.ts';
import { correctTerms } from './spelling.ts';
import { nameKey } from './words.ts';

const MAX_MISSING = 10;
/** Word scores, in units of `parScore`. */
const [WEAK_BELOW, GOOD_FROM] = [1.6, 2];
/** A note with this similarity is no weak match, whatever words it lacks. */
const CLOSE_FROM = 0.45;

/** How well the notes answer a search. */
export interface Match {
  /** The first note is a poor answer, or there is none. */
  weak: boolean;
  /** The search's words that no note holds, as they were sent. */
  missing: string[];
  /** The search is the first note's very name. */
  isNamed: boolean;
  /** What was looked for, to choose each note's passage by. */
  stems: string[];
}

export interface Ranking {
  /** Best first. */
  notes: Note[];
  match: Match;
}

interface Asked {
  /** The same words, by the line that they were pasted on. */
  lines?: readonly (readonly string[])[] | undefined;
  /** How close the search is in meaning to each of the notes that has vectors. */
  similarities?: Scores;
}

/** What an engine has found among the notes that the caller may read. Nothing else bears on the result. */
interface Gathered extends Asked {
  words: readonly string[];
  terms: Term[];
  /** The notes to rank: all of them, or the likeliest. */
  collection: Collection;
  /** How many notes there are in all, and how many of them hold any of some phrases. */
  size: number;
  count(phrases: Phrases): number;
}

/** Searches notes that are all in memory. */
export function search(
  words: readonly string[],
  indexes: readonly NoteIndex[],
  { synonyms = [], ...asked }: Asked & { synonyms?: Synonyms | undefined } = {},
): Ranking {
  const size = indexes.reduce((sum, { notes }) => sum + notes.length, 0);
  const collection = new Collection(indexes, indexes.reduce((sum, { length }) => sum + length, 0) / size);
  const count = (phrases: Phrases) => collection.findHolders(phrases).size;
  const spellings = (like: string, length: number) => indexes.flatMap((index) => index.spellings(like, length));
  const terms = correctTerms(expandWords(words, synonyms), count, spellings);
  return rankAndJudge({ ...asked, words, terms, collection, size, count });
}

/** The notes that hold any of the words or are close in meaning, and how well they answer. Every engine ends here. */
export function rankAndJudge(gathered: Gathered): Ranking {
  const { words, lines, similarities = new Map(), collection, size, count } = gathered;
  const terms = gathered.terms.map(
    (term): Weighed => ({
      ...term,
      weight: termWeight(term, count(term.phrases), size),
      holders: collection.findHolders(term.phrases),
      named: collection.findHolders(term.phrases, 'inName'),
    }),
  );
  const telling = tellingTerms(terms);
  const byLine = termsByLine(terms, lines);
  const par = parScore(telling, rarity(1, size));
  const byWords = wordScores(byLine, telling);
  // No one line can reach the par of them all.
  const goodScore = byLine.length > 1 ? 0 : GOOD_FROM * par;
  const { notes, isNamed } = rank({ telling, byWords, similarities, goodScore, name: nameKey(words) });

  const [first] = notes;
  const isClose = first && (similarities.get(first) ?? 0) >= CLOSE_FROM;
  const missing = telling.filter(({ unknown, kind }) => unknown && kind === 'plain');
  const stems = new Set(telling.flatMap(({ phrases }) => phrases.flat()));
  const match = {
    weak: !first || (!isNamed && !isClose && isWeak(first, telling, par)),
    missing: [...new Set(missing.toSorted(numberedLast).map(({ word }) => word))].slice(0, MAX_MISSING),
    isNamed,
    stems: [...stems].filter((stem) => collection.findHolders([[stem]]).size > 0),
  };
  return { notes, match };
}

/** A time or an id that no note holds says nothing of the subject. */
function aboutTheSubject(telling: Weighed[]): Weighed[] {
  return telling.filter((term) => !term.unknown || (term.kind !== 'compound' && !isNumbered(term)));
}

/**
 * What a word score is measured against. A longer search gathers more points by chance, so it is the root of the
 * search's weight.
 *
 * @param unit the weight of a word that one note alone holds
 */
function parScore(telling: Weighed[], unit: number): number {
  return Math.sqrt(unit * aboutTheSubject(telling).reduce((sum, { weight }) => sum + weight, 0));
}

/** A note is a poor answer if it lacks some of the search and its score is low. */
function isWeak(note: Note, telling: Weighed[], par: number): boolean {
  const parts = telling.filter(({ kind }) => kind !== 'compound');
  if (parts.length > 0 && parts.every(({ holders, unknown }) => holders.has(note) && !unknown)) return false;
  const score = aboutTheSubject(telling).reduce(
    (sum, { holders, weight }) => sum + weight * (holders.get(note) ?? 0),
    0,
  );
  return score / par < WEAK_BELOW;
}

function numberedLast(a: Term, b: Term): number {
  return Number(isNumbered(a)) - Number(isNumbered(b));
}
