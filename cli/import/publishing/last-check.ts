import type { Table } from '../../../lib/platform/aws/table.ts';
import { readCheck, recordCheck } from '../../../lib/stores/notes/checks.ts';
import { sourceIn } from '../../../lib/stores/notes/format.ts';
import { readHead, readNotes } from '../../../lib/stores/notes/read.ts';
import { warn } from '../../terminal/output.ts';
import type { Former } from '../wikis/read-wiki.ts';
import type { ChosenSource } from './choose.ts';

/** A folder is imported when it changes, but a wiki is only as fresh as its schedule. */
const WIKI_OVERDUE_HOURS = 24;

export const NEVER_IMPORTED: Former = { notes: [], fingerprints: [] };

export async function formerImport(table: Table, name: string): Promise<Former> {
  const source = sourceIn(await readHead(table), name);
  if (!source) return NEVER_IMPORTED;
  const [notes = [], check] = await Promise.all([readNotes(table, source.live), readCheck(table, name)]);
  return { notes, fingerprints: check?.fingerprints ?? [] };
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
