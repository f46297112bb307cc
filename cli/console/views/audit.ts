import { stringify } from 'csv-stringify/sync';
import { Failure } from '../../../lib/core/failure.ts';
import type { Table } from '../../../lib/platform/aws/table.ts';
import type { AuditRecord } from '../../../lib/stores/audit.ts';
import { type AuditFilter, auditPage, calledService, type RecordPage } from '../../../lib/stores/audit-trail.ts';
import { type KnownCaller, listCallers, listOperators } from '../../../lib/stores/known-callers.ts';
import { auditFilter, type FilterText } from '../../operate/audit/filter.ts';
import { isPrincipalId } from '../../operate/callers.ts';
import type { Target } from '../../project/target.ts';
import { printable } from '../../terminal/output.ts';

const PAGE_SIZE = 50;

export interface AuditView extends RecordPage {
  /** The one whose records these are. */
  caller: KnownCaller | undefined;
}

/** The id of the one caller who has this name or subject. */
async function idNamed(callers: Table, typed: string): Promise<string> {
  const plain = (text: string | null): string | undefined => text?.normalize('NFC').toLowerCase();
  const ids = (await listCallers(callers))
    .filter(({ id, name }) => [id, id.replace(/^\w+:/, ''), name].map(plain).includes(plain(typed)))
    .map(({ id }) => id);
  if (ids[0] && ids.length === 1) return ids[0];
  if (ids.length === 0) {
    throw new Failure('not_found', `no caller is named ${typed}`, { hint: 'The Callers page lists them all.' });
  }
  throw new Failure('invalid_input', `${ids.length} callers are named ${typed}`, { hint: `Use ${ids.join(' or ')}.` });
}

/** Beyond what `audit` does, it takes a caller's name for its id, and adds what operators did to that caller. */
export async function consoleFilter(target: Target, typed: FilterText): Promise<AuditFilter> {
  const { callers } = target.tables;
  if (typed.principal === undefined || typed.principal.startsWith('operator:')) return auditFilter(typed);
  const principal = isPrincipalId(typed.principal) ? typed.principal : await idNamed(callers, typed.principal);
  const filter = auditFilter({ ...typed, principal });
  const operators = new Set([`operator:${await target.operator()}`, ...(await listOperators(callers))]);
  return { ...filter, operators: [...operators] };
}

export async function auditView(target: Target, typed: FilterText): Promise<AuditView> {
  const { audit, callers } = target.tables;
  const filter = await consoleFilter(target, typed);
  const known = filter.operators ? await listCallers(callers) : [];
  return { ...(await auditPage(audit, filter, PAGE_SIZE)), caller: known.find(({ id }) => id === filter.principal) };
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
