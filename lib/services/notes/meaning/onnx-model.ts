import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import { remember } from '../../../core/remember.ts';
import { type Model, type ModelFiles, TOKENIZER_FILES } from './model.ts';

/** More threads would spin while they wait, and a Lambda below 1,769 MB has less than one core. */
const SESSION_OPTIONS = { intraOpNumThreads: 1, interOpNumThreads: 1 };

/** A sentence model on ONNX Runtime, which is loaded by the first text. A text's vector is the mean of its tokens'. */
export function onnxModel({ folder, weights, ...about }: ModelFiles): Model {
  const load = remember(async () => {
    // Held at 1.17.0: read why in docs/architecture.md before you raise it.
    const { InferenceSession, Tensor } = await import('onnxruntime-node');
    const [rules, config] = TOKENIZER_FILES.map((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')));
    const session = await InferenceSession.create(join(folder, weights), SESSION_OPTIONS);
    return { tokenizer: new Tokenizer(rules, config), session, Tensor };
  });

  async function embed(text: string, maxTokens: number): Promise<Float32Array> {
    const { tokenizer, session, Tensor } = await load();
    const { ids } = tokenizer.encode(text);
    // The last token marks the end, so it stays.
    ids.splice(maxTokens - 1, ids.length - maxTokens);
    const inputs: Record<string, number[]> = {
      input_ids: ids,
      attention_mask: ids.map(() => 1),
      token_type_ids: ids.map(() => 0),
    };
    // One text a run: a quantized model scales a whole batch together, so a text's vector would depend on the others.
    const feeds = session.inputNames.map((name) => [
      name,
      new Tensor('int64', BigInt64Array.from(inputs[name] ?? [], BigInt), [1, ids.length]),
    ]);
    const [output] = Object.values(await session.run(Object.fromEntries(feeds)));
    if (!output?.dims[2] || output.dims[1] !== ids.length) throw new Error('it does not give a vector for each token');
    return unitMean(output.data as Float32Array, output.dims[2]);
  }

  return { ...about, embed };
}

function unitMean(tokens: Float32Array, dimensions: number): Float32Array {
  const sum = new Float32Array(dimensions);
  for (let at = 0; at < tokens.length; at++) sum[at % dimensions] = (sum[at % dimensions] ?? 0) + (tokens[at] ?? 0);
  const length = Math.hypot(...sum) || 1;
  return sum.map((value) => value / length);
}
