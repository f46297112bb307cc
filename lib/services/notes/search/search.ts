import type { Note } from '../../../stores/notes/note.ts';
import { Collection } from './bm25.ts';
import { fuse } from './fuse.ts';
import type { NoteIndex } from './note-index.ts';
import { expandWords, type Synonyms, type Term } from './query.ts';
import { rank, type Scores, type Weighed, wordScores } from './rank.ts';
import { guessesAt } from './spelling.ts';
import { stemWord } from './words.ts';

const STOP_WORD_SHARE = 0.5;
/** Most bare numbers are times and counts, which any note with a log in it holds too. */
const NUMBER_SHARE = 0.2;
/** Guessing is the costly step, and pasted text is full of unknown words that are not typos. */
const MAX_GUESSED_WORDS = 8;
/** Each line is scored by itself, so more than this many are taken as one. */
const MAX_LINES = 64;
const MAX_MISSING = 10;
/** The most of its score that a draft or a deprecated note keeps. Fused scores lie much closer together. */
const NOT_CURRENT = { words: 0.15, fused: 0.6 };
const WEAK_BELOW = 1.85;
/** A note with this similarity is no weak match, whatever words it lacks. */
const CLOSE_FROM = 0.45;

/** How well the notes answer a search. */
export interface Match {
  /** The first note is a poor answer, or there is none. */
  weak: boolean;
  /** The search's words that no note holds, as they were sent. */
  missing: string[];
  /** What was looked for, to choose each note's passage by. */
  stems: string[];
}

interface Options {
  synonyms?: Synonyms | undefined;
  /** The same words, by the line that they were pasted on. */
  lines?: readonly (readonly string[])[] | undefined;
  /** How close the search is in meaning to each of the indexes' notes that has vectors. */
  similarities?: Scores;
}

/** The notes that hold any of the words or are close in meaning, best first. Nothing else bears on the result. */
export function search(
  words: readonly string[],
  indexes: readonly NoteIndex[],
  { synonyms = [], lines = [], similarities = new Map() }: Options = {},
): { notes: Note[]; match: Match } {
  const collection = new Collection(indexes);
  let guessed = 0;
  const terms = [...expandWords(words, synonyms)].map(([stem, term]): Weighed => {
    let alternatives = [[stem], ...term.alternatives];
    let holders = collection.findHolders(alternatives);
    const unknown = holders.size === 0;
    if (unknown && term.kind === 'plain' && !isNumbered(term) && guessed++ < MAX_GUESSED_WORDS) {
      alternatives = guessesAt(term.text, indexes).map((guess) => guess.map(stemWord));
      holders = collection.findHolders(alternatives);
    }
    const weight = termShare(term) * collection.rarity(holders.size);
    return { ...term, stem, alternatives, holders, weight, unknown };
  });

  const telling = terms.some(({ kind }) => kind !== 'stop') ? terms.filter(({ kind }) => kind !== 'stop') : terms;
  const byLine = (lines.length > MAX_LINES ? [] : lines)
    .map((line) => expandWords(line, []))
    .map((said) => terms.filter(({ stem }) => said.has(stem)));
  const byWords = wordScores(terms, telling, byLine);
  const par = parScore(telling, collection.rarity(1));
  const notes =
    similarities.size > 0
      ? rank(fuse(byWords, similarities, { telling, par, lines: lines.length }), telling, NOT_CURRENT.fused)
      : rank(byWords, telling, NOT_CURRENT.words);
  const [first] = notes;
  const isClose = first && (similarities.get(first) ?? 0) >= CLOSE_FROM;
  const missing = telling.filter(({ unknown, kind }) => unknown && kind === 'plain');
  const match = {
    weak: !first || (!isClose && isWeak(first, telling, par)),
    missing: [...new Set(missing.toSorted(numberedLast).map(({ word }) => word))].slice(0, MAX_MISSING),
    stems: [...new Set(telling.flatMap(({ alternatives }) => alternatives.flat()))].filter((stem) =>
      collection.holds(stem),
    ),
  };
  return { notes, match };
}

function termShare({ text, kind }: Term): number {
  if (/^\d+$/.test(text)) return NUMBER_SHARE;
  return kind === 'stop' ? STOP_WORD_SHARE : 1;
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

function isNumbered({ word }: Term): boolean {
  return /\d/.test(word);
}

function numberedLast(a: Term, b: Term): number {
  return Number(isNumbered(a)) - Number(isNumbered(b));
}
