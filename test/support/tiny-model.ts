// A real ONNX model that needs no download. It looks each word up in a table, in which the words of one subject share a
// dimension and any other word is zero. So a text with none of these words is close to nothing.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKSUMS_FILE, cacheFolder, DEFAULT_MODEL } from '../../cli/import/model/hub.ts';
import { sha256 } from '../../cli/import/model/model-folder.ts';
import { packagePath } from '../../cli/project/package-root.ts';

export const SUBJECTS = [
  ['chronometer', 'timepiece'],
  ['automobile', 'motorcar'],
  ['physician', 'medic'],
];

/** The tests' `XDG_CACHE_HOME`, in which this model stands in for the default one. */
const TEST_CACHE = packagePath('node_modules/.cache/notes-mcp-tests');

const varint = (number) => (number < 128 ? [number] : [(number & 127) | 128, ...varint(number >> 7)]);
/** A Protocol Buffers message, from pairs of a field's number in onnx.proto and its value. */
const message = (...fields) =>
  Buffer.concat(
    fields.map(([number, value]) => {
      if (typeof value === 'number') return Buffer.from([...varint(number * 8), ...varint(value)]);
      const bytes = Buffer.from(value);
      return Buffer.concat([Buffer.from([...varint(number * 8 + 2), ...varint(bytes.length)]), bytes]);
    }),
  );
const [FLOAT, INT64] = [1, 7];
const variable = (name, type) => message([1, name], [2, message([1, message([1, type])])]);

/** @param built what differs from a model that can be run */
function lookUpModel(rows, { irVersion = 7, opset = 13, input: inputName = 'input_ids' } = {}) {
  const values = Buffer.from(Float32Array.from(rows.flat()).buffer);
  const table = message([1, rows.length], [1, rows[0].length], [2, FLOAT], [8, 'table'], [9, values]);
  const gather = message([1, 'table'], [1, inputName], [2, 'tokens'], [4, 'Gather']);
  const [input, output] = [variable(inputName, INT64), variable('tokens', FLOAT)];
  const graph = message([1, gather], [2, 'tiny'], [5, table], [11, input], [12, output]);
  return message([1, irVersion], [7, graph], [8, message([2, opset])]);
}

/** The model's files, by path. */
export function tinyModel(
  subjects = SUBJECTS,
  { row = (word) => subjects.map((subject) => Number(subject.includes(word))), ...built } = {},
) {
  const words = ['[UNK]', '[CLS]', '[SEP]', ...subjects.flat()];
  const tokenizer = {
    added_tokens: [],
    normalizer: { type: 'BertNormalizer', lowercase: true },
    pre_tokenizer: { type: 'BertPreTokenizer' },
    post_processor: { type: 'BertProcessing', cls: ['[CLS]', 1], sep: ['[SEP]', 2] },
    decoder: null,
    model: {
      type: 'WordPiece',
      unk_token: '[UNK]',
      continuing_subword_prefix: '##',
      vocab: Object.fromEntries(words.map((word, id) => [word, id])),
    },
  };
  return {
    'onnx/model.onnx': lookUpModel(words.map(row), built),
    'tokenizer.json': Buffer.from(JSON.stringify(tokenizer)),
    'tokenizer_config.json': Buffer.from('{}'),
  };
}

export function writeTinyModel(folder, subjects = SUBJECTS, built = {}) {
  mkdirSync(join(folder, 'onnx'), { recursive: true });
  const files = Object.entries(tinyModel(subjects, built));
  for (const [path, bytes] of files) writeFileSync(join(folder, path), bytes);
  const checksums = Object.fromEntries(files.map(([path, bytes]) => [path, sha256(bytes)]));
  writeFileSync(join(folder, CHECKSUMS_FILE), JSON.stringify(checksums));
  return folder;
}

/** Before any test, and for the commands that a test starts too. */
export function setup() {
  Object.assign(process.env, { XDG_CACHE_HOME: TEST_CACHE, HF_HUB_OFFLINE: '1' });
  writeTinyModel(cacheFolder(DEFAULT_MODEL));
}
