import { prose } from './passages.ts';
import { MAX_TOKENS } from './vectors.ts';

/** Turns text into a vector, so that texts which mean the same lie close together. */
export interface Model {
  /** A digest of its files. Vectors are compared only with those of the same id. */
  id: string;
  /** It knows no other script. */
  latinOnly?: boolean | undefined;
  /** A vector of length 1 for the first tokens of a text. */
  embed(text: string, maxTokens: number): Promise<Float32Array>;
}

/** Where a model's files are. */
export interface ModelFiles extends Omit<Model, 'embed'> {
  folder: string;
  /** The ONNX file, within the folder. */
  weights: string;
}

export const TOKENIZER_FILES = ['tokenizer.json', 'tokenizer_config.json'];

const LETTER = /\p{L}/gu;
const LATIN = /\p{sc=Latin}/gu;

/** A search's vector, unless the model cannot read it: to a model, all texts in a script that it lacks are alike. */
export async function embedSearch(model: Model, words: readonly string[]): Promise<Float32Array | undefined> {
  const text = prose(words.join(' '));
  const count = (letters: RegExp) => text.match(letters)?.length ?? 0;
  const readable = count(model.latinOnly ? LATIN : LETTER);
  return readable > count(LETTER) / 2 ? model.embed(text, MAX_TOKENS) : undefined;
}
