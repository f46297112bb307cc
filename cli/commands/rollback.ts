import { rollBackSource } from '../../lib/stores/notes/rollback.ts';
import { auditedAs } from '../import/publishing/audited.ts';
import { type ReportOptions, reportChange, tableFault } from '../import/publishing/changes.ts';
import type { ImportTarget } from '../project/target.ts';
import { warn } from '../terminal/output.ts';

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
