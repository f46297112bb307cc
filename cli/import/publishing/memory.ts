import { measureNotes } from '../../../lib/stores/notes/limits.ts';
import type { Note } from '../../../lib/stores/notes/note.ts';
import { readHead } from '../../../lib/stores/notes/read.ts';
import type { ImportTarget } from '../../project/target.ts';
import { warn } from '../../terminal/output.ts';

/** A line on or above every peak that `npm run bench:notes` measures, with the default model and without one. */
const MEGABYTES = { base: 135, model: 100, forEachOfText: 26 };

interface Imported {
  source: string;
  notes: readonly Note[];
  hasModel: boolean;
}

/** Warns if the MCP Lambda may not hold these notes of `source` beside those of the other sources. */
export async function warnOfMemory(target: ImportTarget, { source, notes, hasModel }: Imported): Promise<void> {
  if (target.memoryMb === undefined) return;
  const others = (await readHead(target.tables.notes)).sources.filter(({ name }) => name !== source);
  const textMb = others.reduce((sum, { live }) => sum + (live.size?.bytes ?? 0), measureNotes(notes).bytes) / 2 ** 20;
  const neededMb = Math.ceil(MEGABYTES.base + (hasModel ? MEGABYTES.model : 0) + MEGABYTES.forEachOfText * textMb);
  if (neededMb <= target.memoryMb) return;
  warn(
    `warning: ${textMb.toFixed(1)} MB of notes can take ${neededMb} MB of memory, and this stage's MCP Lambda has ` +
      `${target.memoryMb} MB. Raise functions.mcp.memorySize in serverless.yml to ${Math.ceil(neededMb / 256) * 256}, and deploy.`,
  );
}
