import { parentPort } from 'node:worker_threads';
import { Failure } from '../../../../lib/core/failure.ts';
import type { Conversion, Job } from './document.ts';

const READERS = {
  PDF: async () => (await import('./pdf.ts')).readPdf,
  Word: async () => (await import('./word.ts')).readWord,
};

parentPort?.on('message', async ({ kind, bytes }: Job) => {
  const read = await READERS[kind]();
  const answer: Conversion = await read(Buffer.from(bytes)).then(
    (page) => ({ page }),
    (error: Error) => ({
      fault: error instanceof Failure ? error.sentence : `it is damaged, or is no ${kind} file (${error.message}).`,
    }),
  );
  parentPort?.postMessage(answer);
});
