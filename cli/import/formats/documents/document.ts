import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { Failure } from '../../../../lib/core/failure.ts';
import { packagePath } from '../../../project/package-root.ts';
import { checkTextSize, readBytes } from '../../files/text.ts';
import type { Page } from '../page.ts';

export interface Job {
  kind: 'PDF' | 'Word' | 'HTML';
  content: Uint8Array | string;
}

export type Conversion = { page: Page } | { fault: string };

const LIMITS = { seconds: 60, megabytes: 1024 };
const WATCH_EVERY_MS = 50;

/** It is kept between files, since loading a library takes longer than reading most of them. */
let idle: Worker | undefined;
/** One job runs at a time, so that the memory which the process gains is that job's. */
let queue: Promise<unknown> = Promise.resolve();

export async function readDocument(kind: 'PDF' | 'Word', file: string, limits = LIMITS): Promise<Page> {
  const page = await readInThread(kind, readBytes(file), limits);
  checkTextSize(page.markdown);
  return page;
}

/** Reads in a thread that can be stopped: these formats are compressed or nested, so their size does not bound their cost. */
export function readInThread(kind: Job['kind'], content: Job['content'], limits = LIMITS): Promise<Page> {
  const page = queue.then(() => run({ kind, content }, limits));
  queue = page.catch(() => {});
  return page;
}

async function run(job: Job, limits: typeof LIMITS): Promise<Page> {
  const worker = idle ?? new Worker(packagePath('build/cli/import/formats/documents/worker.js'), { execArgv: [] });
  idle = undefined;
  const stop = new AbortController();
  const deadline = performance.now() + limits.seconds * 1000;
  // A thread's own memory limit does not count buffers.
  const ceiling = process.memoryUsage.rss() + limits.megabytes * 2 ** 20;
  const watch = setInterval(() => {
    if (performance.now() > deadline) stop.abort(`${limits.seconds} s`);
    else if (process.memoryUsage.rss() > ceiling) stop.abort(`${limits.megabytes} MB of memory`);
  }, WATCH_EVERY_MS);

  worker.postMessage(job);
  const [answer] = (await once(worker, 'message', { signal: stop.signal })
    .catch(async (error: unknown) => {
      await worker.terminate();
      if (!stop.signal.aborted) throw error;
      const hint = 'Split it, or leave it out with --exclude.';
      throw new Failure('too_large', `reading it takes over ${stop.signal.reason}`, { hint });
    })
    .finally(() => clearInterval(watch))) as [Conversion];
  worker.unref();
  idle = worker;

  if ('fault' in answer) throw new Failure('invalid_input', answer.fault);
  return { ...answer.page, markdown: answer.page.markdown.replaceAll('\0', '') };
}
