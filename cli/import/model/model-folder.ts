import { createHash } from 'node:crypto';
import { TOKENIZER_FILES } from '../../../lib/services/notes/meaning/model.ts';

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
