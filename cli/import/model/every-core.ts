// Embeds on every core, by processes and not by threads: ONNX Runtime crashes when a thread that has loaded it ends.
import { fork } from 'node:child_process';
import { statSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { join } from 'node:path';
import type { Model, ModelFiles } from '../../../lib/services/notes/meaning/model.ts';
import { packagePath } from '../../project/package-root.ts';

/** A helper costs about as much to start as this many passages do to embed. */
const PASSAGES_FOR_A_HELPER = 50;
/** So many are sent ahead, so that a helper has work while this process embeds one of its own. */
const SENT_AHEAD = 4;
const HELPER_BYTES = 120 * 2 ** 20;
const IDLE_MS = 30_000;

/** One for each other core, if they fit in a quarter of the memory. */
function helpersAllowed({ folder, weights }: ModelFiles): number {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  const each = HELPER_BYTES + 2 * statSync(join(folder, weights)).size;
  return Math.min(availableParallelism() - 1, Math.floor(memory / 4 / each));
}

/** The same model, sharing its passages with helper processes once there are enough to pay for them. */
export function onEveryCore(model: Model, files: ModelFiles, allowed = helpersAllowed(files)): Model {
  let helpers: Helper[] = [];
  let passages = 0;
  const idle = setTimeout(() => {
    for (const helper of helpers) helper.dismiss();
    [helpers, passages] = [[], 0];
  }, IDLE_MS).unref();

  const embed: Model['embed'] = async (text, role) => {
    if (role === 'query') return model.embed(text, role);
    idle.refresh();
    if (++passages % PASSAGES_FOR_A_HELPER === 0 && helpers.length < allowed) helpers.push(startHelper(files));
    // What a helper leaves undone, because it was killed or could not start, is done here.
    return (await helpers.find((helper) => helper.hasRoom())?.embed(text)) ?? model.embed(text, role);
  };
  return { ...model, embed, atOnce: allowed * SENT_AHEAD + 1 };
}

interface Helper {
  hasRoom(): boolean;
  embed(text: string): Promise<Float32Array | undefined>;
  dismiss(): void;
}

function startHelper(files: ModelFiles): Helper {
  const child = fork(packagePath('build/cli/import/model/helper-process.js'), [JSON.stringify(files)], {
    execArgv: [],
    serialization: 'advanced',
    stdio: 'ignore',
  });
  const waiting: ((vector?: Float32Array) => void)[] = [];
  let isGone = false;
  function dismiss(): void {
    isGone = true;
    for (const answer of waiting.splice(0)) answer();
    if (child.connected) child.disconnect();
  }
  // Only a helper that has work keeps this process alive.
  child.on('message', (vector: Float32Array) => {
    waiting.shift()?.(vector);
    if (waiting.length === 0) child.channel?.unref();
  });
  child.on('error', dismiss).on('disconnect', dismiss).unref();
  child.channel?.unref();

  return {
    hasRoom: () => !isGone && child.connected && waiting.length < SENT_AHEAD,
    embed: (text) =>
      new Promise((resolve) => {
        waiting.push(resolve);
        child.channel?.ref();
        child.send(text);
      }),
    dismiss,
  };
}
