import { stringify } from 'csv-stringify/sync';
import type { AuditRecord } from '../../../lib/stores/audit.ts';
import { auditPage, calledService, outcomeOf, type RecordPage } from '../../../lib/stores/audit-trail.ts';
import { type KnownCaller, listCallers } from '../../../lib/stores/known-callers.ts';
import { type FilterText, filterWithActs } from '../../operate/audit/filter.ts';
import { verdictIn, wholeStories } from '../../operate/audit/verdicts.ts';
import type { Target } from '../../project/target.ts';
import { printable } from '../../terminal/output.ts';

const PAGE_SIZE = 50;

export interface AuditView extends RecordPage {
  /** The one whose records these are. */
  caller: KnownCaller | undefined;
  /** What became of each request for approval on this page, by its id. */
  verdicts: Record<string, string[]>;
}

export async function auditView(target: Target, typed: FilterText): Promise<AuditView> {
  const { audit, callers } = target.tables;
  const filter = await filterWithActs(target, typed);
  const known = filter.operators ? await listCallers(callers) : [];
  const page = await auditPage(audit, filter, PAGE_SIZE);
  const stories = await wholeStories(
    audit,
    page.records.filter((record) => outcomeOf(record) === 'asked'),
  );
  const verdicts = [...stories].map(([id, records]) => [id, records.flatMap((record) => verdictIn(record) ?? [])]);
  return { ...page, caller: known.find(({ id }) => id === filter.principal), verdicts: Object.fromEntries(verdicts) };
}

const COLUMNS = [
  ...['time', 'principal', 'name', 'client', 'service', 'tool', 'arguments', 'outcome', 'reason', 'noteIds'],
  ...['hits', 'weak', 'missing', 'durationMs', 'requestId', 'traceId', 'rule', 'approval', 'result'],
];

/** Every cell is quoted and on one line, and one that a spreadsheet would take for a formula begins with `'`. */
export function csvLine(values: unknown[]): string {
  const cells = values.map((value) => printable(typeof value === 'string' ? value : JSON.stringify(value)).trimStart());
  return stringify([cells], { quoted: true, escape_formulas: true, record_delimiter: 'windows' });
}

export async function* writeCsv(records: AsyncIterable<AuditRecord>): AsyncGenerator<string> {
  // Without a byte-order mark, Excel does not read the file as UTF-8.
  yield `\uFEFF${csvLine(COLUMNS)}`;
  for await (const record of records) {
    yield csvLine(COLUMNS.map((column) => (column === 'service' ? calledService(record) : record[column]) ?? ''));
  }
}
