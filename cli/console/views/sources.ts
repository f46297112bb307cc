import { Failure } from '../../../lib/core/failure.ts';
import type { Table } from '../../../lib/platform/aws/table.ts';
import { knownSource } from '../../../lib/stores/notes/history.ts';
import { readEntries, readHead } from '../../../lib/stores/notes/read.ts';
import { type CheckedEntry, checkedHistory } from '../../import/publishing/checked-history.ts';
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

/** An import. Of the live one, `served` counts the notes whose owner is on the stack's allowlist. */
export type ImportView = CheckedEntry & { served?: number | undefined };

/** It is `null` if the notes come from the team's API. */
export async function sourcesView({ tables, readsApi, allowlist }: Target): Promise<ImportView[] | null> {
  if (readsApi) return null;
  const [head, history] = await Promise.all([readHead(tables.notes), checkedHistory(tables.notes)]);
  const withServed = history.map(async (entry) => {
    const entries = entry.current ? await readEntries(tables.notes, knownSource(head, entry.source).live) : undefined;
    return { ...entry, served: entries?.filter(({ owner }) => allowlist.includes(owner)).length };
  });
  return Promise.all(withServed);
}
