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
