import { wordsIn } from '../../../safety/query-guard.ts';
import { isStopWord, joined, splitWord, stemWord } from './words.ts';

/** Groups of words or phrases that mean the same to a team. */
export type Synonyms = readonly (readonly string[])[];

/** One thing that a search asks for. */
export interface Term {
  /** The word that it comes from, as it was sent. */
  word: string;
  /** Before stemming. */
  text: string;
  /** A stop word and a compound add to a note's score, but it is no fault to lack one. */
  kind: 'plain' | 'stop' | 'compound';
  /** What else counts as it. A note must hold all the stems of one. */
  alternatives: string[][];
}

/** The distinct terms of a search's words, by stem. */
export function expandWords(words: readonly string[], synonyms: Synonyms): Map<string, Term> {
  const terms = new Map<string, Term>();
  function add(word: string, text: string, kind: Term['kind']): Term {
    const term = terms.get(stemWord(text)) ?? { word, text, kind, alternatives: [] };
    terms.set(stemWord(text), term);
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
    if (!terms.has(join)) for (const { term } of pair) term.alternatives.push([join]);

    for (const group of groups) {
      const said = group.find((phrase) => phrase.every((stem, at) => sequence[start + at]?.stem === stem));
      const others = group.filter((phrase) => phrase !== said);
      for (const { term } of sequence.slice(start, start + (said?.length ?? 0))) term.alternatives.push(...others);
    }
  }
  return terms;
}

function synonymStems(synonym: string): string[] {
  return wordsIn(synonym).flatMap((word) => splitWord(word).parts.map(stemWord));
}
