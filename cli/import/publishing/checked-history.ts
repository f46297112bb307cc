import type { Table } from '../../../lib/platform/aws/table.ts';
import { readCheck } from '../../../lib/stores/notes/checks.ts';
import { type HistoryEntry, importHistory } from '../../../lib/stores/notes/history.ts';

const HOUR_MS = 3_600_000;

/** An import, with what holds for its whole source. */
export interface CheckedEntry extends HistoryEntry {
  /** When an import last read the source, even if it found no change. */
  checked: string | null;
  overdue: boolean;
}

export async function checkedHistory(table: Table, name?: string): Promise<CheckedEntry[]> {
  const entries = await importHistory(table, name);
  const sources = [...new Set(entries.map(({ source }) => source))].map(async (source) => {
    const imports = entries.filter((entry) => entry.source === source);
    const { time = imports[0]?.time ?? null, overdueHours = Infinity } = (await readCheck(table, source)) ?? {};
    const overdue = time !== null && Date.now() - Date.parse(time) > overdueHours * HOUR_MS;
    return imports.map((entry) => ({ ...entry, checked: time, overdue }));
  });
  return (await Promise.all(sources)).flat();
}
