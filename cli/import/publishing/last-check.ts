import type { Table } from '../../../lib/platform/aws/table.ts';
import { readCheck, recordCheck } from '../../../lib/stores/notes/checks.ts';
import type { NotesStore } from '../../../lib/stores/notes/engine.ts';
import { idsOf } from '../../../lib/stores/notes/entries.ts';
import { sourceIn } from '../../../lib/stores/notes/format.ts';
import { readEntries, readHead } from '../../../lib/stores/notes/read.ts';
import { readKept } from '../../../lib/stores/notes/withheld.ts';
import { warn } from '../../terminal/output.ts';
import { type Former, NEVER_IMPORTED } from '../files/reading.ts';
import { tableFault } from './changes.ts';
import type { ChosenSource } from './choose.ts';

/** A folder is imported when it changes, but a wiki is only as fresh as its schedule. */
const WIKI_OVERDUE_HOURS = 24;

export async function formerImport(store: NotesStore, name: string): Promise<Former> {
  const { table } = store;
  const source = sourceIn(await readHead(table), name);
  if (!source) return NEVER_IMPORTED;
  const { live, narrowings = 0 } = source;
  const served = (await readEntries(table, live)) ?? [];
  const kept = await readKept(table, source);
  const open = kept.flatMap(({ entries = [], withheld }) => entries.filter((entry) => !withheld.has(entry)));
  return {
    served,
    known: [...idsOf([...served, ...open])],
    narrowings,
    notes: async () => (await store.engineOf(live).read(live).catch(tableFault)) ?? [],
    fingerprints: (await readCheck(table, name))?.fingerprints ?? [],
  };
}

/** The notes are live by now, so a fault here is only a warning. */
export async function noteChecked(
  table: Table,
  { name, kind, overdueHours = kind && WIKI_OVERDUE_HOURS }: Pick<ChosenSource, 'name' | 'kind' | 'overdueHours'>,
  fingerprints: string[] = [],
): Promise<void> {
  await recordCheck(table, name, { time: new Date().toISOString(), overdueHours, fingerprints }).catch((error: Error) =>
    warn(`warning: the time of this check could not be stored (${error.message})`),
  );
}
