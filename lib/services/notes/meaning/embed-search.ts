import type { Model } from './model.ts';
import { prose } from './passages.ts';
import { MAX_TOKENS } from './vectors.ts';

const LETTER = /\p{L}/gu;
const LATIN = /\p{sc=Latin}/gu;

/** A search's vector, unless the model cannot read it: to a model, all texts in a script that it lacks are alike. */
export async function embedSearch(model: Model, words: readonly string[]): Promise<Float32Array | undefined> {
  const text = prose(words.join(' '));
  const count = (letters: RegExp) => text.match(letters)?.length ?? 0;
  const readable = count(model.latinOnly ? LATIN : LETTER);
  return readable > count(LETTER) / 2 ? model.embed(text, MAX_TOKENS) : undefined;
}
