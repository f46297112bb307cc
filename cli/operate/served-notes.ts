import { clusterSource } from '../../lib/services/notes/cluster/source.ts';
import { type BuiltInOptions, builtInSource } from '../../lib/services/notes/sources/built-in.ts';
import { SAMPLE_NOTES } from '../../lib/services/notes/sources/sample.ts';
import type { NotesSource } from '../../lib/services/notes/sources/source.ts';
import type { Target } from '../project/target.ts';

/** The notes as the stack serves them now. Those of the team's API can be read only as a caller, so there are none. */
export function servedNotes(
  { readsApi, stage, tables, redactKinds, cluster }: Target,
  search: Pick<BuiltInOptions, 'synonyms' | 'model'> = {},
): NotesSource | undefined {
  if (readsApi) return undefined;
  const fallback = stage.name === 'sandbox' ? SAMPLE_NOTES : undefined;
  const stored = { table: tables.notes, fallback, redactKinds, ...search, warn: () => {} };
  return cluster ? clusterSource(cluster.index, stored)(cluster.request) : builtInSource(stored);
}
