import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { POOLINGS, type Recipe, TOKENIZER_FILES } from '../../../lib/services/notes/meaning/model.ts';

/** Where exports put the weights. The quantized ones come first, as they take a quarter of the memory. */
const WEIGHTS = ['onnx/model_quantized.onnx', 'model_quantized.onnx', 'onnx/model.onnx', 'model.onnx'];

/** The files that a model needs, of those that it has: first its weights, then its tokenizer's. */
export function neededFiles(has: (path: string) => boolean): [weights: string, ...tokenizer: string[]] {
  const weights = WEIGHTS.find(has);
  if (!weights) throw new Error('it has no onnx/model.onnx, so it must be exported to ONNX first');
  const lacking = TOKENIZER_FILES.find((path) => !has(path));
  if (lacking) throw new Error(`it has no ${lacking}`);
  return [weights, ...TOKENIZER_FILES];
}

/** Where Sentence Transformers keeps a model's steps, its pooling and its prompts. A model may have none of them. */
export const RECIPE_FILES = ['modules.json', '1_Pooling/config.json', 'config_sentence_transformers.json'] as const;
export const PLAIN_RECIPE: Recipe = { pooling: 'mean', prompts: { query: '', passage: '' }, poolsPrompt: true };

const stepsFile = z.array(z.object({ type: z.string() })).default([]);
const poolingFile = z
  .looseObject({
    pooling_mode: z.string().or(z.array(z.string())).optional(),
    include_prompt: z.boolean().default(true),
  })
  .prefault({});
const promptsFile = z
  .object({ prompts: z.record(z.string(), z.string().nullable()).nullish(), default_prompt_name: z.string().nullish() })
  .prefault({});

/** Refuses a model whose vectors we would make otherwise than its makers do. */
export function readRecipe(folder: string): Recipe {
  function read<Value>(path: string, schema: z.ZodType<Value>): Value {
    const file = join(folder, path);
    try {
      return schema.parse(existsSync(file) ? JSON.parse(new TextDecoder().decode(readFileSync(file))) : undefined);
    } catch (error) {
      throw new Error(`its ${path} cannot be read: ${error instanceof z.ZodError ? z.prettifyError(error) : error}`);
    }
  }
  const steps = read(RECIPE_FILES[0], stepsFile).map(({ type }) => type.slice(type.lastIndexOf('.') + 1));
  const extra = steps.find((step) => !['Transformer', 'Pooling', 'Normalize'].includes(step));
  if (extra) throw new Error(`its ${RECIPE_FILES[0]} has a ${extra} step, and only pooling can follow the ONNX file`);

  const stated = read(RECIPE_FILES[1], poolingFile);
  // Most files have a flag for each mode, such as `pooling_mode_cls_token`.
  const flagged = Object.keys(stated).flatMap(
    (key) => (stated[key] === true && /^pooling_mode_(.+)/.exec(key)?.[1]) || [],
  );
  const modes = [stated.pooling_mode ?? flagged].flat().map((mode) => mode.replace(/(?:_sqrt_len)?_tokens?$/, ''));
  const pooling = POOLINGS.find((known) => known === (modes.join() || 'mean'));
  if (!pooling)
    throw new Error(`it pools by ${modes.join(' and ')}, and only one of ${POOLINGS.join(', ')} can be run`);

  const { prompts, default_prompt_name: fallback } = read(RECIPE_FILES[2], promptsFile);
  const prompt = (...names: string[]) => [...names, fallback ?? ''].map((name) => prompts?.[name]).find(Boolean) ?? '';
  const [query, passage] = [prompt('query'), prompt('document', 'passage', 'corpus')];
  return { pooling, prompts: { query, passage }, poolsPrompt: stated.include_prompt };
}

/** By file. The hub gives a large file's SHA-256, and a small one's id in git, which is shorter. */
export type Checksums = Record<string, string>;

const GIT_ID_LENGTH = 40;

export function sha256(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('hex');
}

export function hasChecksum(bytes: Uint8Array, checksum: string): boolean {
  if (checksum.length !== GIT_ID_LENGTH) return sha256(bytes) === checksum;
  return createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex') === checksum;
}
