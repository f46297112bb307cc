import { clip } from '../../../lib/core/clip.ts';
import { Failure } from '../../../lib/core/failure.ts';
import { isObject, type JsonObject } from '../../../lib/core/json.ts';
import { DEFAULT_SERVICE } from '../../../lib/core/service.ts';
import { redactJson } from '../../../lib/safety/redact/json.ts';
import { createRedactor } from '../../../lib/safety/redact/redactor.ts';
import type { AuditRecord } from '../../../lib/stores/audit.ts';
import { auditTrail, calledService, outcomeOf } from '../../../lib/stores/audit-trail.ts';
import type { Target } from '../../project/target.ts';
import { printable } from '../../terminal/output.ts';
import { servedNotes } from '../served-notes.ts';
import { type FilterText, filterWithActs, KINDS } from './filter.ts';
import { isFirstPage } from './gaps.ts';
import { requestOf, verdictIn, wholeStories } from './verdicts.ts';

const MAX_RECORDS = 5000;
const MAX_VALUE = 300;

export type TimelineText = Pick<FilterText, 'since' | 'until' | 'principal'>;

/** One item of the Markdown list. */
export interface TimelineEntry {
  time: string;
  text: string;
  details: string[];
}

/** A code span. In it nothing is markup, a link or a mention, wherever the Markdown is pasted. */
function quoted(text: string): string {
  const plain = printable(text.replace(/\s*\n\s*/g, ' ⏎ ')).trim() || '""';
  const fence = '`'.repeat(1 + Math.max(0, ...(plain.match(/`+/g) ?? []).map((run) => run.length)));
  return fence.length > 1 ? `${fence} ${plain} ${fence}` : `${fence}${plain}${fence}`;
}

const fieldsOf = ({ arguments: sent }: AuditRecord): JsonObject => (isObject(sent) ? sent : {});

/** The words for records. What a record holds is redacted once more, by today's rules. */
function wording({ redactKinds }: Target, titles: ReadonlyMap<string, string>) {
  const redact = createRedactor(redactKinds);
  const said = (value: unknown): string =>
    quoted(clip(typeof value === 'string' ? redact(value) : JSON.stringify(redactJson(value, redact)), MAX_VALUE));
  const withArguments = ({ arguments: sent }: AuditRecord): string =>
    isObject(sent) && Object.keys(sent).length === 0 ? '' : ` with ${said(sent)}`;
  const note = (id: string): string => (titles.has(id) ? `${said(titles.get(id))} (${said(id)})` : said(id));
  const call = (record: AuditRecord): string =>
    quoted(`${calledService(record)}/${record.tool}`) + withArguments(record);

  function ending({ outcome, reason, result }: AuditRecord): string {
    if (outcome === 'ok') return result === undefined ? 'It ran.' : `It ran, and gave ${said(result)}.`;
    const how = { refused: 'It was refused', error: 'It failed', unknown: 'It is not known whether it ran' }[outcome];
    return reason ? `${how}: ${said(reason)}.` : `${how}.`;
  }

  function deed(record: AuditRecord): string {
    const { query, pasted } = { ...fieldsOf(record), ...record };
    if (!calledService(record)) return `did ${quoted(record.tool)}${withArguments(record)}.`;
    if (KINDS.reads(record)) return `read the note ${record.noteIds.map(note).join(', ')}.`;
    if (KINDS.searches(record)) {
      const [first] = record.noteIds;
      const found = first ? `${record.weak ? 'a weak match, ' : ''}${note(first)}` : 'nothing';
      return `searched the notes for ${said([query, pasted].filter(Boolean).join(' '))}, and found ${found}.`;
    }
    // Only the record of a write holds the start of its result.
    if (record.outcome === 'ok' && record.result === undefined) return `looked at ${call(record)}.`;
    return `called ${call(record)}. ${ending(record)}`;
  }

  function single(record: AuditRecord): TimelineEntry {
    const who = `${record.principal.startsWith('operator:') ? 'The operator ' : ''}${quoted(record.name)}`;
    return { time: record.time, text: `${who} ${deed(record)}`, details: [] };
  }

  /** A call that was asked for, answered and repeated. */
  function story(opening: AuditRecord, records: AuditRecord[]): TimelineEntry {
    const { preview, lapsesAt } = opening.asked ?? {};
    const steps = records.flatMap((record) => {
      const when = record.time.startsWith(opening.time.slice(0, 10)) ? '' : `${record.time.slice(0, 10)} `;
      const step = (text: string): string[] => [`${when}${record.time.slice(11, 19)} ${text}`];
      const verdict = verdictIn(record, quoted);
      const { reason } = fieldsOf(record);
      if (verdict)
        return step(
          `The request ${record.tool === 'lapse' ? '' : 'was '}${verdict}${reason ? `: ${said(reason)}` : ''}.`,
        );
      const onlyTold = record.outcome === 'refused' && record.reason?.startsWith('approval ');
      return onlyTold ? [] : step(ending(record));
    });
    const isWaiting = lapsesAt !== undefined && Date.parse(lapsesAt) > Date.now();
    const last = records.findLast((record) => outcomeOf(record) !== 'asked');
    if (!last) steps.push(isWaiting ? 'Nobody has answered yet.' : 'Nobody answered, and it did not run.');
    else if (['approve', 'break-glass'].includes(last.tool) && !calledService(last)) steps.push('It has not run.');
    const changes = (preview?.changes ?? []).map(
      ({ name, from, to }) =>
        `${said(name)}${from === undefined ? '' : ` from ${said(from)}`}${to === undefined ? ' goes' : ` to ${said(to)}`}`,
    );
    return {
      time: opening.time,
      text: `${quoted(opening.name)} asked for ${preview ? said(preview.summary) : call(opening)}.`,
      details: [
        ...(preview ? [`The call: ${call(opening)}`] : []),
        ...changes.map((one) => `Change: ${one}`),
        ...steps,
      ],
    };
  }

  return { single, story };
}

async function noteTitles(target: Target, records: AuditRecord[]): Promise<Map<string, string>> {
  const ids = records.flatMap((record) => (calledService(record) === DEFAULT_SERVICE && record.noteIds[0]) || []);
  const [served, titles] = [servedNotes(target), new Map<string, string>()];
  for (const id of new Set(ids)) {
    // The ids are worth giving even while the notes cannot be read.
    const note = await served?.get(id, target.allowlist).catch(() => undefined);
    if (note?.id === id) titles.set(id, note.title);
  }
  return titles;
}

export interface Timeline {
  entries: TimelineEntry[];
  /** The lines of the whole document. */
  markdown: string[];
}

/** What happened in a period, by default the last 24 hours, oldest first. */
export async function buildTimeline(target: Target, { until, since, principal }: TimelineText): Promise<Timeline> {
  const filter = await filterWithActs(target, { since, until, principal });
  const end = filter.until ?? new Date();
  const start = since && filter.since ? filter.since : new Date(end.getTime() - 86_400_000);
  const records: AuditRecord[] = [];
  for await (const record of auditTrail(target.tables.audit, { ...filter, since: start })) {
    if (records.push(record) <= MAX_RECORDS) continue;
    throw new Failure('too_large', `the period has over ${MAX_RECORDS} records`, {
      hint: 'Choose a shorter one, or one principal.',
    });
  }
  records.reverse();
  const [stories, titles] = await Promise.all([
    wholeStories(target.tables.audit, records),
    noteTitles(target, records),
  ]);
  const { single, story } = wording(target, titles);

  const told = new Set<AuditRecord[]>();
  const entries = records.flatMap((record) => {
    const whole = stories.get(requestOf(record) ?? '');
    const opening = whole?.find(calledService);
    if (!whole || !opening) {
      const isLaterPage = calledService(record) === DEFAULT_SERVICE && record.outcome === 'ok' && !isFirstPage(record);
      return isLaterPage ? [] : [single(record)];
    }
    return told.has(whole) ? [] : told.add(whole) && [story(opening, whole)];
  });
  entries.sort((a, b) => a.time.localeCompare(b.time));

  const moment = (time: Date): string => time.toISOString().slice(0, 19).replace('T', ' ');
  const whose = principal === undefined ? '' : `, for ${quoted(principal)}`;
  const lines = entries.flatMap(({ time, text, details }, at) => [
    ...(entries[at - 1]?.time.startsWith(time.slice(0, 10)) ? [] : ['', `## ${time.slice(0, 10)}`, '']),
    `- **${time.slice(11, 19)}** ${text}`,
    ...details.map((detail) => `  - ${detail}`),
  ]);
  const heading = ['# Timeline', '', `From ${moment(start)} to ${moment(end)}${whose}. All times are UTC.`];
  return { entries, markdown: [...heading, ...(lines.length > 0 ? lines : ['', 'Nothing is on record.'])] };
}
