import { clip } from '../../lib/core/clip.ts';
import { auditTrail } from '../../lib/stores/audit-trail.ts';
import { MAX_GAPS } from '../operate/audit/gaps.ts';
import { type PeriodText, parsePeriod } from '../operate/audit/period.ts';
import { type Counts, countUsage } from '../operate/audit/usage.ts';
import type { Target } from '../project/target.ts';
import { count, print, printJson, printTable, warn } from '../terminal/output.ts';

const TOP_ROWS = 20;
const COUNTS = ['CALLS', 'ASKED', 'REFUSED', 'ERRORS'];

const countCells = ({ calls, asked, refused, errors }: Counts): number[] => [calls, asked, refused, errors];

function section(heading: string[], rows: (string | number)[][], limit = TOP_ROWS): void {
  if (rows.length === 0) return;
  print();
  const shown = rows.slice(0, limit).map((row) => row.map(String));
  printTable(heading, shown);
  if (rows.length > limit) print(`… and ${rows.length - limit} more, which --json gives`);
}

export async function usage({ tables }: Target, options: PeriodText & { json?: boolean }): Promise<void> {
  const { since, until } = parsePeriod(options);
  const { hours: _, ...used } = await countUsage(auditTrail(tables.audit, { since, until }));
  if (used.gaps.length === MAX_GAPS) warn(`note: only the ${MAX_GAPS} gaps that were last searched for are kept.`);
  if (options.json) return printJson({ since, until, ...used });

  const { calls, asked, refused, errors } = used;
  const period = `since ${since.toISOString()}${until ? `, until ${until.toISOString()}` : ''}`;
  print(
    `${count(calls, 'call')} ${period}: ${asked} asked for approval, ${refused} refused, ${count(errors, 'error')}.`,
  );
  const days = used.days.map((row) => [row.day, ...countCells(row)]);
  const tools = used.tools.map((row) => [row.service, row.tool, ...countCells(row)]);
  const principals = used.principals.map((row) => [row.principal, row.name, ...countCells(row)]);
  const notes = used.notes.map((note) => [note.id, note.reads, note.principals]);
  const gaps = used.gaps.map(({ query, pasted = '', owner, searches, nothing, principals, missing }) => {
    const words = clip(`${query} ${pasted}`.trim(), 64) + (owner ? ` (owner: ${clip(owner, 32)})` : '');
    return [words, searches, nothing, searches - nothing, principals, clip(missing.join(', '), 40)];
  });
  section(['DAY (UTC)', ...COUNTS], days, days.length);
  section(['SERVICE', 'TOOL', ...COUNTS], tools);
  section(['PRINCIPAL', 'NAME', ...COUNTS], principals);
  section(['MOST READ NOTE', 'READS', 'PRINCIPALS'], notes);
  section(['UNANSWERED SEARCH', 'TIMES', 'NOTHING', 'WEAK', 'PRINCIPALS', 'WORDS IN NO NOTE'], gaps);
}
