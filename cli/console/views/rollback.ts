import { Failure } from '../../../lib/core/failure.ts';
import type { Table } from '../../../lib/platform/aws/table.ts';
import { knownSource } from '../../../lib/stores/notes/history.ts';
import { readHead } from '../../../lib/stores/notes/read.ts';
import { rollBack } from '../../import/publishing/undo.ts';
import { importTarget, type Target } from '../../project/target.ts';

export interface ImportPair {
  source: string;
  /** By default, the import that is live. */
  from?: number | undefined;
  to: number;
}

export async function liveImport(notes: Table, source: string): Promise<number> {
  return knownSource(await readHead(notes), source).live.number;
}

/** Rolls back only from the import that the preview was made against, so that it does what the preview showed. */
export async function rollBackAsShown(target: Target, { source, from, to }: ImportPair): Promise<void> {
  const { notes } = target.tables;
  async function approve(): Promise<void> {
    const live = await liveImport(notes, source);
    if (live === (from ?? live)) return;
    throw new Failure('invalid_input', `import ${live} went live after this preview was made, so nothing was changed`, {
      hint: 'Choose Cancel, and then Roll back again for a fresh preview.',
    });
  }
  await rollBack(importTarget(target), { source, to, approve });
}
