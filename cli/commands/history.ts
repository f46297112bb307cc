import { rollBackSource } from '../../lib/stores/notes/rollback.ts';
import { auditedAs } from '../import/publishing/audited.ts';
import { type ReportOptions, reportChange, tableFault } from '../import/publishing/changes.ts';
import { type CheckedEntry, checkedHistory } from '../import/publishing/checked-history.ts';
import type { ImportTarget } from '../project/target.ts';
import { print, printJson, printTable, warn } from '../terminal/output.ts';

const HEADING = ['SOURCE', 'IMPORT', 'TIME', 'NOTES', 'ADDED', 'CHANGED', 'REMOVED', 'COMMIT', 'BY'];

function row({ source, number, current, time, notes, added, changed, removed, commit, by }: CheckedEntry): string[] {
  const cells = [time, notes, added, changed, removed, commit?.slice(0, 12), by];
  return [source, `${number}${current ? ' (current)' : ''}`, ...cells.map((cell) => String(cell ?? '-'))];
}

export async function history({ tables }: ImportTarget, options: { source?: string; json?: boolean }): Promise<void> {
  const entries = await checkedHistory(tables.notes, options.source).catch(tableFault);
  if (options.json) return printJson(entries);
  if (entries.length === 0) return print('Nothing has been imported yet.');
  printTable(HEADING, entries.map(row));
  print();
  for (const { source, checked, overdue } of entries.filter(({ current, checked }) => current && checked)) {
    print(`Last checked ${checked}: ${source}${overdue ? ' (overdue)' : ''}`);
  }
}

interface RollbackOptions extends ReportOptions {
  source?: string;
  to?: number;
}

export async function rollback(target: ImportTarget, options: RollbackOptions): Promise<void> {
  const { source, to, dryRun } = options;
  const audited = auditedAs('rollback', await target.operator(), target);
  const request = { source, to, dryRun, audited, progress: warn };
  const change = await rollBackSource(target.tables.notes, request).catch(tableFault);
  reportChange(change, options);
  if (!dryRun) warn(`The source ${change.source} now serves import ${change.to}.`);
}
