import { Failure } from '../../lib/core/failure.ts';
import { DEFAULT_SOURCE } from '../../lib/stores/notes/source-name.ts';
import { type ReportOptions, reportChange, tableFault } from '../import/publishing/changes.ts';
import { type CheckedEntry, checkedHistory } from '../import/publishing/checked-history.ts';
import { forget, rollBack } from '../import/publishing/undo.ts';
import type { ImportTarget } from '../project/target.ts';
import { print, printJson, printTable, warn } from '../terminal/output.ts';

const HEADING = ['SOURCE', 'IMPORT', 'TIME', 'NOTES', 'ADDED', 'CHANGED', 'REMOVED', 'COMMIT', 'BY'];

function row({ source, number, current, time, notes, added, changed, removed, commit, by }: CheckedEntry): string[] {
  const cells = [time, notes, added, changed, removed, commit?.slice(0, 12), by];
  return [source, `${number}${current ? ' (current)' : ''}`, ...cells.map((cell) => String(cell ?? '-'))];
}

interface HistoryOptions {
  source?: string;
  forget?: number | 'all';
  json?: boolean;
}

export async function history(target: ImportTarget, options: HistoryOptions): Promise<void> {
  if (options.forget !== undefined) return forgetNamed(target, options.forget, options);
  const entries = await checkedHistory(target.tables.notes, options.source).catch(tableFault);
  if (options.json) return printJson(entries);
  if (entries.length === 0) return print('Nothing has been imported yet.');
  printTable(HEADING, entries.map(row));
  print();
  for (const { source, checked, overdue } of entries.filter(({ current, checked }) => current && checked)) {
    print(`Last checked ${checked}: ${source}${overdue ? ' (overdue)' : ''}`);
  }
}

async function forgetNamed(target: ImportTarget, which: number | 'all', options: HistoryOptions): Promise<void> {
  // Every source counts its imports from 1, and this cannot be undone.
  const names = new Set((await checkedHistory(target.tables.notes).catch(tableFault)).map(({ source }) => source));
  if (options.source === undefined && (which === 'all' || names.size > 1)) {
    const hint = `Name one with --source: ${[...names].join(', ')}.`;
    throw new Failure('invalid_input', '--forget deletes for good, so it needs to know the source', { hint });
  }
  const [source = DEFAULT_SOURCE] = options.source === undefined ? names : [options.source];
  const { removed } = await forget(target, source, which);
  if (options.json) return printJson({ source, forgot: which, removed });
  const what = which === 'all' ? `the source ${source}, with its notes and history` : `import ${which} of ${source}`;
  print(`Deleted ${what}.`);
}

interface RollbackOptions extends ReportOptions {
  source?: string;
  to?: number;
}

export async function rollback(target: ImportTarget, options: RollbackOptions): Promise<void> {
  const { source = DEFAULT_SOURCE, to, dryRun } = options;
  const change = await rollBack(target, { source, to, dryRun, progress: warn });
  reportChange(change, options);
  if (!dryRun) warn(`The source ${change.source} now serves import ${change.to}.`);
}
