import { prose } from './passages.ts';

/** Some models want a different prompt before each. */
export type TextRole = 'query' | 'passage';

/** Turns text into a vector, so that texts which mean the same lie close together. */
export interface Model {
  /** A digest of its files. Vectors are compared only with those of the same id. */
  id: string;
  /** It knows no other script. */
  latinOnly?: boolean | undefined;
  /** The cosine that it gives texts which have nothing in common. By default 0, though for some models it is 0.7. */
  unrelated?: number | undefined;
  /** How many passages it should be given at a time, if more than one. */
  atOnce?: number | undefined;
  /** A vector of length 1 for the first tokens of a text. */
  embed(text: string, role: TextRole): Promise<Float32Array>;
}

export const POOLINGS = ['mean', 'cls', 'max', 'lasttoken'] as const;

/** How a model's makers say that it is to be used. */
export interface Recipe {
  /** How the tokens' vectors become one. */
  pooling: (typeof POOLINGS)[number];
  prompts: Record<TextRole, string>;
  poolsPrompt: boolean;
}

/** Where a model's files are. */
export interface ModelFiles extends Omit<Model, 'embed'> {
  folder: string;
  /** The ONNX file, within the folder. */
  weights: string;
  recipe: Recipe;
}

export const TOKENIZER_FILES = ['tokenizer.json', 'tokenizer_config.json'];

/** A search as a model sees it. */
export interface SearchVector {
  /** The model's id. */
  model: string;
  vector: Float32Array;
  unrelated?: number | undefined;
}

const LETTER = /\p{L}/gu;
const LATIN = /\p{sc=Latin}/gu;

/** A search's vector, unless the model cannot read it: to a model, all texts in a script that it lacks are alike. */
export async function embedSearch(model: Model, words: readonly string[]): Promise<SearchVector | undefined> {
  const text = prose(words.join(' '));
  const count = (letters: RegExp) => text.match(letters)?.length ?? 0;
  if (count(model.latinOnly ? LATIN : LETTER) <= count(LETTER) / 2) return undefined;
  return { model: model.id, vector: await model.embed(text, 'query'), unrelated: model.unrelated };
}
