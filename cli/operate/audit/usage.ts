import type { AuditRecord } from '../../../lib/stores/audit.ts';
import { calledService, outcomeOf } from '../../../lib/stores/audit-trail.ts';
import { KINDS } from './filter.ts';
import { type Gap, Gaps } from './gaps.ts';

/** `calls` counts those that asked for approval, the refused and the failed too. A write whose outcome is unknown counts as an error. */
export interface Counts {
  calls: number;
  asked: number;
  refused: number;
  errors: number;
}

export interface ReadNote {
  id: string;
  reads: number;
  principals: number;
}

export interface Usage extends Counts {
  /** Oldest first, in UTC, as are `hours`. The other lists begin with the most used. */
  days: ({ day: string } & Counts)[];
  hours: ({ hour: string; service: string } & Counts)[];
  tools: ({ service: string; tool: string } & Counts)[];
  principals: ({ principal: string; name: string } & Counts)[];
  notes: ReadNote[];
  /** How many searches ran, and how many of those found nothing or were weak. */
  searches: number;
  unanswered: number;
  gaps: Gap[];
}

function countIn(counts: Counts, record: AuditRecord): void {
  const outcome = outcomeOf(record);
  counts.calls++;
  if (outcome === 'asked') counts.asked++;
  else if (outcome === 'refused') counts.refused++;
  else if (outcome !== 'ok') counts.errors++;
}

export const noCalls = (): Counts => ({ calls: 0, asked: 0, refused: 0, errors: 0 });

/** Counts by key. A row keeps the label of its first record. */
class Tally<Label extends object> {
  readonly #rows = new Map<string, Label & Counts>();

  add(record: AuditRecord, key: string, label: Label): void {
    const row = this.#rows.get(key) ?? { ...label, ...noCalls() };
    this.#rows.set(key, row);
    countIn(row, record);
  }

  lastMetFirst(): (Label & Counts)[] {
    return [...this.#rows.values()].reverse();
  }

  busiestFirst(): (Label & Counts)[] {
    return [...this.#rows.values()].sort((a, b) => b.calls - a.calls);
  }
}

/** Sums up records that come newest first, and keeps none of them. An operator's action is not a call. */
export async function countUsage(records: AsyncIterable<AuditRecord>): Promise<Usage> {
  const total = noCalls();
  const days = new Tally<{ day: string }>();
  const hours = new Tally<{ hour: string; service: string }>();
  const tools = new Tally<{ service: string; tool: string }>();
  const principals = new Tally<{ principal: string; name: string }>();
  const read = new Map<string, { reads: number; by: Set<string> }>();
  const gaps = new Gaps();
  let searches = 0;

  for await (const record of records) {
    const service = calledService(record);
    if (!service) continue;
    const { time, tool, principal, name } = record;
    const [day, hour] = [time.slice(0, 10), time.slice(0, 13)];
    countIn(total, record);
    days.add(record, day, { day });
    hours.add(record, `${hour} ${service}`, { hour, service });
    tools.add(record, `${service} ${tool}`, { service, tool });
    principals.add(record, principal, { principal, name });

    if (KINDS.searches(record)) {
      searches++;
      gaps.add(record);
    }
    for (const id of KINDS.reads(record) ? record.noteIds : []) {
      const { reads, by } = read.get(id) ?? { reads: 0, by: new Set() };
      read.set(id, { reads: reads + 1, by: by.add(principal) });
    }
  }

  const notes = [...read].map(([id, { reads, by }]) => ({ id, reads, principals: by.size }));
  return {
    ...total,
    days: days.lastMetFirst(),
    hours: hours.lastMetFirst(),
    tools: tools.busiestFirst(),
    principals: principals.busiestFirst(),
    notes: notes.sort((a, b) => b.reads - a.reads),
    searches,
    unanswered: gaps.unanswered,
    gaps: gaps.list(),
  };
}
