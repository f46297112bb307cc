import { Failure } from '../../../lib/core/failure.ts';
import { DEFAULT_SERVICE } from '../../../lib/core/service.ts';
import type { AuditRecord } from '../../../lib/stores/audit.ts';
import { type AuditFilter, auditTrail, calledService } from '../../../lib/stores/audit-trail.ts';
import { listCallers, listOperators } from '../../../lib/stores/known-callers.ts';
import type { Tables, Target } from '../../project/target.ts';
import { isPrincipalId } from '../callers.ts';
import { isFirstPage } from './gaps.ts';
import { type Period, parsePeriod } from './period.ts';
import { requestOf } from './verdicts.ts';

export const SEARCH_TOOL = 'search_notes_tool';

function isUse(tool: string, record: AuditRecord): boolean {
  return (
    record.tool === tool && calledService(record) === DEFAULT_SERVICE && record.outcome === 'ok' && isFirstPage(record)
  );
}

/** What the counts count. The audit filters by these same tests, so a count opens exactly its own records. */
export const KINDS = {
  calls: (record: AuditRecord): boolean => calledService(record) !== undefined,
  reads: (record: AuditRecord): boolean => isUse('get_note_tool', record),
  searches: (record: AuditRecord): boolean => isUse(SEARCH_TOOL, record),
  approvals: (record: AuditRecord): boolean => requestOf(record) !== undefined,
  actions: (record: AuditRecord): boolean => calledService(record) === undefined && !requestOf(record),
};

/** DynamoDB's limit for a sort key, and more than any value that a record holds. */
const MAX_BYTES = 1024;

/** A filter as it was typed. */
export type FilterText = { [Name in Exclude<keyof AuditFilter, 'operators' | 'ofApprovals'>]?: string | undefined };

function kindNamed(name: string): AuditFilter['only'] {
  if (Object.hasOwn(KINDS, name)) return KINDS[name as keyof typeof KINDS];
  throw new Failure('invalid_input', `only must be one of ${Object.keys(KINDS).join(', ')}`);
}

/** The id of the one who has this name or subject. Operators, and those who have only approved, are in the trail alone. */
async function idNamed({ callers, audit }: Tables, typed: string, period: Period): Promise<string> {
  const plain = (text: string | null): string | undefined => text?.normalize('NFC').toLowerCase();
  const isNamed = (id: string, name: string | null): boolean =>
    [id, id.replace(/^\w+:/, ''), name].map(plain).includes(plain(typed));
  const ids = new Set((await listCallers(callers)).flatMap(({ id, name }) => (isNamed(id, name) ? id : [])));
  if (ids.size === 0) {
    for await (const { principal, name } of auditTrail(audit, period)) if (isNamed(principal, name)) ids.add(principal);
  }
  const [first, ...others] = ids;
  if (first && others.length === 0) return first;
  // "No records match" for a mistyped name would read as "they read nothing".
  const hint = 'Give a whole name, or an id such as person:SUBJECT; "principals list" shows those that have called.';
  if (!first) throw new Failure('not_found', `nobody in this period is named ${typed}`, { hint });
  throw new Failure('invalid_input', `${ids.size} callers are named ${typed}`, {
    hint: `Use ${[...ids].join(' or ')}.`,
  });
}

export async function auditFilter({ tables }: Target, typed: FilterText): Promise<AuditFilter> {
  const { principal, service, tool, outcome, note, request, from, only } = typed;
  const texts = { principal, service, tool, outcome, note: note?.normalize('NFC'), request, from };
  for (const [name, text = ''] of Object.entries(texts)) {
    if (Buffer.byteLength(text) > MAX_BYTES) throw new Failure('invalid_input', `${name} is over ${MAX_BYTES} bytes`);
  }
  const period = parsePeriod(typed);
  const isId = principal === undefined || principal.startsWith('operator:') || isPrincipalId(principal);
  const id = isId ? principal : await idNamed(tables, principal, period);
  return { ...texts, ...period, principal: id, only: only === undefined ? undefined : kindNamed(only) };
}

/** With a caller's own records, it also gives what operators did to that caller. */
export async function filterWithActs(target: Target, typed: FilterText): Promise<AuditFilter> {
  const filter = await auditFilter(target, typed);
  if (!filter.principal || filter.principal.startsWith('operator:')) return filter;
  const operators = new Set([`operator:${await target.operator()}`, ...(await listOperators(target.tables.callers))]);
  return { ...filter, operators: [...operators] };
}
