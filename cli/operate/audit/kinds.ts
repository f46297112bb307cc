import { DEFAULT_SERVICE } from '../../../lib/core/service.ts';
import type { AuditRecord } from '../../../lib/stores/audit.ts';
import { calledService } from '../../../lib/stores/audit-trail.ts';
import { isFirstPage } from './gaps.ts';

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
