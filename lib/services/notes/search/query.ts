import { wordsIn } from '../../../safety/query-guard.ts';
import { isStopWord, joined, splitWord, stemWord } from './words.ts';

/** Each line is scored by itself, so more than this many are taken as one. */
const MAX_LINES = 64;

/** Groups of words or phrases that mean the same to a team. */
export type Synonyms = readonly (readonly string[])[];

/** Lists of stems. A note holds them if it holds all the stems of any one. */
export type Phrases = string[][];

/** One thing that a search asks for. */
export interface Term {
  /** The word that it comes from, as it was sent. */
  word: string;
  /** Before stemming. */
  text: string;
  stem: string;
  /** A stop word and a compound add to a note's score, but it is no fault to lack one. */
  kind: 'plain' | 'stop' | 'compound';
  /** Its stem, and what else counts as it. */
  phrases: Phrases;
  /** No note holds it, so its phrases are guesses. */
  unknown?: boolean;
}

/** The distinct terms of a search's words. */
export function expandWords(words: readonly string[], synonyms: Synonyms): Term[] {
  const terms = new Map<string, Term>();
  function add(word: string, text: string, kind: Term['kind']): Term {
    const stem = stemWord(text);
    const term = terms.get(stem) ?? { word, text, stem, kind, phrases: [[stem]] };
    terms.set(stem, term);
    return term;
  }

  const pieces = words.map((word) => ({ word, ...splitWord(word) }));
  const sequence = pieces.flatMap(({ word, parts }) =>
    parts.map((text) => ({ text, stem: stemWord(text), term: add(word, text, isStopWord(text) ? 'stop' : 'plain') })),
  );
  for (const { word, compounds } of pieces) for (const text of compounds) add(word, text, 'compound');

  const groups = synonyms.map((group) => group.map(synonymStems).filter(({ length }) => length > 0));
  for (const start of sequence.keys()) {
    // `post mortem` finds "postmortem".
    const pair = sequence.slice(start, start + 2);
    const join = stemWord(joined(pair.map(({ text }) => text)));
    if (!terms.has(join)) for (const { term } of pair) term.phrases.push([join]);

    for (const group of groups) {
      const said = group.find((phrase) => phrase.every((stem, at) => sequence[start + at]?.stem === stem));
      const others = group.filter((phrase) => phrase !== said);
      for (const { term } of sequence.slice(start, start + (said?.length ?? 0))) term.phrases.push(...others);
    }
  }
  return [...terms.values()];
}

/** @param lines the words of each pasted line */
export function termsByLine<Some extends Term>(terms: Some[], lines: readonly (readonly string[])[] = []): Some[][] {
  if (lines.length < 2 || lines.length > MAX_LINES) return [terms];
  const said = lines.map((line) => new Set(expandWords(line, []).map(({ stem }) => stem)));
  return said.map((stems) => terms.filter(({ stem }) => stems.has(stem)));
}

/** All but the stop words, unless there are no others. */
export function tellingTerms<Some extends Term>(terms: Some[]): Some[] {
  return terms.some(({ kind }) => kind !== 'stop') ? terms.filter(({ kind }) => kind !== 'stop') : terms;
}

export function isNumbered({ word }: Term): boolean {
  return /\d/.test(word);
}

function synonymStems(synonym: string): string[] {
  return wordsIn(synonym).flatMap((word) => splitWord(word).parts.map(stemWord));
}
