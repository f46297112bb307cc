import { Failure } from '../../../lib/core/failure.ts';
import { DEFAULT_SERVICE } from '../../../lib/core/service.ts';
import type { AuditRecord } from '../../../lib/stores/audit.ts';
import { type AuditFilter, calledService } from '../../../lib/stores/audit-trail.ts';
import { checkedId } from '../callers.ts';
import { isFirstPage } from './gaps.ts';
import { parsePeriod } from './period.ts';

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
  actions: (record: AuditRecord): boolean => calledService(record) === undefined,
};

/** DynamoDB's limit for a sort key, and more than any value that a record holds. */
const MAX_BYTES = 1024;

/** A filter as it was typed. */
export type FilterText = { [Name in Exclude<keyof AuditFilter, 'operators'>]?: string | undefined };

function kindNamed(name: string): AuditFilter['only'] {
  if (Object.hasOwn(KINDS, name)) return KINDS[name as keyof typeof KINDS];
  throw new Failure('invalid_input', `only must be one of ${Object.keys(KINDS).join(', ')}`);
}

export function auditFilter(typed: FilterText): AuditFilter {
  const { principal, service, tool, outcome, note, request, from, only } = typed;
  const texts = { principal, service, tool, outcome, note: note?.normalize('NFC'), request, from };
  for (const [name, text = ''] of Object.entries(texts)) {
    if (Buffer.byteLength(text) > MAX_BYTES) throw new Failure('invalid_input', `${name} is over ${MAX_BYTES} bytes`);
  }
  // "No records match" for a mistyped id would read as "they read nothing".
  if (principal !== undefined && !principal.startsWith('operator:')) checkedId(principal);
  return { ...texts, ...parsePeriod(typed), only: only === undefined ? undefined : kindNamed(only) };
}
