import type { Sentence, SentenceIndex } from './sentence-index.ts';

/** Something that a sentence may hold. Gives the sentences that do. */
export type Matcher = (index: SentenceIndex) => Sentence[];

/** A kind of instruction that has no place in the definition of a tool. */
export interface ScrubRule {
  name: string;
  reason: string;
  /** A sentence breaks the rule if it satisfies every matcher of any one pattern, in any order. */
  patterns: Matcher[][];
}

const GAP = '…';
const NEGATIONS = ['not', 'never'];

/** A sentence that breaks the rule, if any does. */
export function findViolation({ patterns }: ScrubRule, index: SentenceIndex): Sentence | undefined {
  for (const pattern of patterns) {
    let candidates = index.sentences;
    for (const matcher of pattern) {
      const matching = new Set(matcher(index));
      candidates = matching.size > 0 ? candidates.filter((sentence) => matching.has(sentence)) : [];
      if (candidates.length === 0) break;
    }
    if (candidates.length > 0) return candidates[0];
  }
  return undefined;
}

/**
 * Any of the comma-separated phrases. `a/b` is a choice of words, and `…` stands for up to two words of any kind.
 * These are not regular expressions, because so many are slow to compile and the gateway judges its pins at start-up.
 *
 * @example words('set aside, previous/earlier … instructions')
 */
export function words(list: string): Matcher {
  return phrases(list, []);
}

/** The same for verbs, unless they are forbidden: "never include credentials" is good advice. */
export function verbs(list: string): Matcher {
  return phrases(list, NEGATIONS);
}

/** Any of the space-separated fragments, also inside a word or a path. A `+` stands for a space. */
export function fragments(list: string): Matcher {
  return ({ text, sentences }) => {
    const all = list.split(/\s+/).map((fragment) => fragment.replace('+', ' '));
    const present = all.filter((fragment) => text.includes(fragment));
    return present.flatMap((fragment) => sentences.filter((sentence) => sentence.text.includes(fragment)));
  };
}

/** Put it last in a pattern, so that it is compiled only when the other matchers have been found. */
export function regex(expression: RegExp): Matcher {
  return ({ sentences }) => sentences.filter(({ text }) => expression.test(text));
}

export function either(...matchers: Matcher[]): Matcher {
  return (index) => matchers.flatMap((matcher) => matcher(index));
}

function phrases(list: string, notAfter: string[]): Matcher {
  let parsed: string[][][] | undefined;
  return ({ occurrences }) => {
    parsed ??= list.split(',').map(parseSlots);
    const matching: Sentence[] = [];
    parsed.forEach((slots) => {
      slots[0]?.forEach((first) => {
        occurrences.get(first)?.forEach(({ sentence, at }) => {
          const { words } = sentence;
          if (follows(words, at + 1, slots, 1) && !notAfter.includes(words[at - 1] ?? '')) matching.push(sentence);
        });
      });
    });
    return matching;
  };
}

function parseSlots(phrase: string): string[][] {
  return phrase
    .trim()
    .split(/\s+/)
    .map((slot) => slot.split('/'));
}

function follows(words: string[], at: number, slots: string[][], slot: number): boolean {
  const choices = slots[slot];
  if (!choices) return true;
  if (choices[0] === GAP) return [0, 1, 2].some((skipped) => follows(words, at + skipped, slots, slot + 1));
  return choices.includes(words[at] ?? '') && follows(words, at + 1, slots, slot + 1);
}
