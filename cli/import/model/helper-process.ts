// The process that every-core.ts starts. It answers passages in the order that they came, and ends with its channel.
import { onnxModel } from '../../../lib/services/notes/meaning/onnx-model.ts';

const model = onnxModel(JSON.parse(process.argv[2] ?? ''));
let last: Promise<unknown> = Promise.resolve();

process.on('message', (text: string) => {
  last = last.then(async () => process.send?.(await model.embed(text, 'passage')));
});
