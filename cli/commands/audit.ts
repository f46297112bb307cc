import { clip } from '../../lib/core/clip.ts';
import { Failure } from '../../lib/core/failure.ts';
import type { AuditRecord } from '../../lib/stores/audit.ts';
import { auditTrail, calledService, outcomeOf } from '../../lib/stores/audit-trail.ts';
import { auditFilter, type FilterText } from '../operate/audit/filter.ts';
import type { TimelineText } from '../operate/audit/timeline.ts';
import type { Target } from '../project/target.ts';
import { print, printJson, printTable, warn } from '../terminal/output.ts';

const TABLE_ROWS = 50;
const HEADING = ['TIME', 'PRINCIPAL', 'CLIENT', 'SERVICE', 'TOOL', 'ARGUMENTS', 'OUTCOME', 'NOTES OR REASON'];

interface AuditOptions extends FilterText {
  limit?: number;
  json?: boolean;
}

function auditRow(record: AuditRecord): string[] {
  const { time, principal, client, tool, reason, noteIds, approval } = record;
  const args = clip(JSON.stringify(record.arguments), 60);
  return [
    time,
    principal,
    client,
    calledService(record) ?? '-',
    tool,
    args,
    outcomeOf(record),
    clip(reason ?? (approval ? `${approval.decision} by ${approval.name}` : noteIds.join(', ')), 60),
  ];
}

/** An empty answer may come of a name that was mistyped. */
function hintAtNames({ service, tool, note }: AuditOptions, services: readonly string[]): void {
  if (tool) warn('note: --tool takes a whole name, such as search_notes_tool or revoke.');
  if (note) warn("note: --note takes a note's whole id, as a search gives it.");
  if (service && !services.includes(service)) warn(`note: this stack's services are ${services.join(', ')}.`);
}

export async function audit(target: Target, options: AuditOptions): Promise<void> {
  const { tables, services } = target;
  const { json, limit = json ? Number.POSITIVE_INFINITY : TABLE_ROWS } = options;
  const filter = await auditFilter(target, options);
  if (limit < 1) throw new Failure('invalid_input', '--limit must be at least 1');
  const rows: string[][] = [];
  let count = 0;
  for await (const record of auditTrail(tables.audit, filter)) {
    if (++count > limit) break;
    if (json) printJson(record);
    else rows.push(auditRow(record));
  }
  if (rows.length > 0) printTable(HEADING, rows);
  else if (!json) print('No records match.');
  if (count === 0) hintAtNames(options, services);
  if (count > limit) warn(`These are the newest ${limit}. For more, raise --limit.`);
}

export async function timeline(target: Target, options: TimelineText & { json?: boolean }): Promise<void> {
  const { buildTimeline } = await import('../operate/audit/timeline.ts');
  const { entries, markdown } = await buildTimeline(target, options);
  if (options.json) for (const entry of entries) printJson(entry);
  else for (const line of markdown) print(line);
}
