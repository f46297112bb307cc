// What the commands and the console do to a source without reading it.
import { notesStore, type StoreOptions } from '../../../lib/services/notes/sources/publish.ts';
import type { Change } from '../../../lib/stores/notes/change.ts';
import type { NotesStore } from '../../../lib/stores/notes/engine.ts';
import { forgetImports } from '../../../lib/stores/notes/forget.ts';
import { type RollbackOptions, rollBackSource } from '../../../lib/stores/notes/rollback.ts';
import type { ImportTarget } from '../../project/target.ts';
import { auditedAs } from './audited.ts';
import { tableFault } from './changes.ts';

export function storeOf({ tables, cluster, memoryMb }: ImportTarget, options: StoreOptions = {}): NotesStore {
  return notesStore(tables.notes, { ...options, cluster, memoryMb });
}

export async function rollBack(target: ImportTarget, options: RollbackOptions): Promise<Change> {
  const audited = auditedAs('rollback', await target.operator(), target);
  return rollBackSource(storeOf(target), { ...options, audited }).catch(tableFault);
}

/** Deletes an import for good or, with `all`, takes the source out with all of its imports. */
export async function forget(target: ImportTarget, source: string, which: number | 'all'): Promise<Change> {
  const record = auditedAs('forget', await target.operator(), target);
  const audited: typeof record = ({ removed }, write) => record({ source, import: which, removed }, write);
  return forgetImports(storeOf(target), which, { source, audited }).catch(tableFault);
}
