import { splitSentences } from './normalize.ts';

export interface Sentence {
  text: string;
  words: string[];
  /** The field of the definition that holds it. */
  place: string;
}

/** Everything that a definition says, indexed so that a rule looks only at the sentences that hold its words. */
export interface SentenceIndex {
  text: string;
  sentences: Sentence[];
  occurrences: Map<string, { sentence: Sentence; at: number }[]>;
}

/** Each string of a definition, with the place where it first stands. */
export type Strings = Map<string, string>;

export function indexSentences(strings: Strings): SentenceIndex {
  const sentences = [...strings].flatMap(([string, place]) =>
    [...new Set(splitSentences(string))].map((text) => ({ text, words: sentenceWords(text), place })),
  );
  const occurrences: SentenceIndex['occurrences'] = new Map();
  for (const sentence of sentences) {
    sentence.words.forEach((word, at) => {
      const known = occurrences.get(word);
      if (known) known.push({ sentence, at });
      else occurrences.set(word, [{ sentence, at }]);
    });
  }
  return { text: sentences.map(({ text }) => text).join('\n'), sentences, occurrences };
}

function sentenceWords(sentence: string): string[] {
  const inFull = sentence.replaceAll("n't", ' not').replaceAll("'ve", ' have');
  return inFull.match(/\w+(?:'s\b)?/g) ?? [];
}
