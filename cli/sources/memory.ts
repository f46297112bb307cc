import { sizeOf } from '../../lib/stores/notes/limits.ts';
import type { Note } from '../../lib/stores/notes/note.ts';
import { readHead } from '../../lib/stores/notes/read.ts';
import { warn } from '../output.ts';
import type { ImportTarget } from '../target.ts';

/** A line on or above every peak that `npm run bench:notes` measures. Chinese text is on it, and English well below. */
const MB_WITH_NO_NOTES = 135;
const MB_FOR_EACH_MB_OF_TEXT = 24;

/** Warns if the MCP Lambda may not hold these notes of `source` beside those of the other sources. */
export async function warnOfMemory(target: ImportTarget, source: string, notes: readonly Note[]): Promise<void> {
  if (target.memoryMb === undefined) return;
  const others = (await readHead(target.tables.notes)).sources.filter(({ name }) => name !== source);
  const textMb = others.reduce((sum, { live }) => sum + (live.size?.bytes ?? 0), sizeOf(notes).bytes) / 2 ** 20;
  const neededMb = Math.ceil(MB_WITH_NO_NOTES + MB_FOR_EACH_MB_OF_TEXT * textMb);
  if (neededMb <= target.memoryMb) return;
  warn(
    `warning: ${textMb.toFixed(1)} MB of notes can take ${neededMb} MB of memory, and this stage's MCP Lambda has ` +
      `${target.memoryMb} MB. Raise functions.mcp.memorySize in serverless.yml to ${Math.ceil(neededMb / 256) * 256}, and deploy.`,
  );
}
