import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import { remember } from '../../../core/remember.ts';
import { type Model, type ModelFiles, type Recipe, type TextRole, TOKENIZER_FILES } from './model.ts';

/** More threads would spin while they wait, and a Lambda below 1,769 MB has less than one core. */
const SESSION_OPTIONS = { intraOpNumThreads: 1, interOpNumThreads: 1 };
/** Of a passage or a search. Few passages of prose have more, and time grows with it. */
const MAX_TOKENS = 160;

/** A sentence model on ONNX Runtime, which is loaded by the first text. */
export function onnxModel({ folder, weights, recipe, ...about }: ModelFiles): Model {
  const load = remember(async () => {
    // Held at 1.17.0: read why in docs/architecture.md before you raise it.
    const { InferenceSession, Tensor } = await import('onnxruntime-node');
    const [rules, config] = TOKENIZER_FILES.map((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')));
    const session = await InferenceSession.create(join(folder, weights), SESSION_OPTIONS);
    return { tokenizer: new Tokenizer(rules, config), session, Tensor };
  });

  async function embed(text: string, role: TextRole): Promise<Float32Array> {
    const { tokenizer, session, Tensor } = await load();
    const prompt = recipe.prompts[role];
    const ids: number[] = tokenizer.encode(prompt + text).ids;
    // The last token marks the end, so it stays.
    ids.splice(MAX_TOKENS - 1, ids.length - MAX_TOKENS);
    const inputs: Record<string, number[]> = {
      input_ids: ids,
      attention_mask: ids.map(() => 1),
      token_type_ids: ids.map(() => 0),
    };
    const unknown = session.inputNames.find((name) => !inputs[name]);
    if (unknown) throw new Error(`it wants the input ${unknown}, which is none of ${Object.keys(inputs).join(', ')}`);
    // One text a run: a quantized model scales a whole batch together, so a text's vector would depend on the others.
    const feeds = session.inputNames.map((name) => [
      name,
      new Tensor('int64', BigInt64Array.from(inputs[name] ?? [], BigInt), [1, ids.length]),
    ]);
    const [output] = Object.values(await session.run(Object.fromEntries(feeds)));
    if (!output?.dims[2] || output.dims[1] !== ids.length) throw new Error('it does not give a vector for each token');
    const [values, size] = [output.data as Float32Array, output.dims[2]];
    const tokens = ids.map((_, at) => values.subarray(at * size, (at + 1) * size));
    const skipped = prompt && !recipe.poolsPrompt ? tokenizer.encode(prompt).ids.length - 1 : 0;
    const vector = POOL[recipe.pooling](tokens.slice(Math.min(skipped, tokens.length - 1)));
    const length = Math.hypot(...vector) || 1;
    return vector.map((value) => value / length);
  }

  return { ...about, embed };
}

const folding = (step: (soFar: number, value: number) => number) => (tokens: Float32Array[]) =>
  tokens.reduce((pooled, token) => {
    for (let at = 0; at < token.length; at++) pooled[at] = step(pooled[at] as number, token[at] as number);
    return pooled;
  });

/** The result is scaled afterwards, so a sum does for the mean. */
const POOL: Record<Recipe['pooling'], (tokens: Float32Array[]) => Float32Array> = {
  mean: folding((sum, value) => sum + value),
  max: folding(Math.max),
  cls: (tokens) => tokens[0] as Float32Array,
  lasttoken: (tokens) => tokens.at(-1) as Float32Array,
};
