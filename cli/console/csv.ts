import { stringify } from 'csv-stringify/sync';
import type { AuditRecord } from '../../lib/stores/audit.ts';
import { calledService } from '../../lib/stores/audit-trail.ts';
import { printable } from '../terminal/output.ts';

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
