import { parentPort } from 'node:worker_threads';
import { Failure } from '../../../../lib/core/failure.ts';
import type { Page } from '../page.ts';
import type { Conversion, Job } from './document.ts';

async function read({ kind, content }: Job): Promise<Page> {
  if (typeof content === 'string') return (await import('../html.ts')).readHtml(content);
  const bytes = Buffer.from(content);
  return kind === 'PDF'
    ? (await import('./pdf/pdf.ts')).readPdf(bytes)
    : (await import('./word/word.ts')).readWord(bytes);
}

parentPort?.on('message', async (job: Job) => {
  const answer: Conversion = await read(job).then(
    (page) => ({ page }),
    (error: Error) => ({
      fault: error instanceof Failure ? error.sentence : `it is damaged, or is no ${job.kind} file (${error.message}).`,
    }),
  );
  parentPort?.postMessage(answer);
});
