import { Failure } from '../core/failure.ts';
import { isObject, type JsonObject } from '../core/json.ts';
import { DEFAULT_SERVICE } from '../core/service.ts';
import { NOTES_TOOL_NAMES } from '../core/shared-names.ts';
import type { Item, Table } from '../platform/aws/table.ts';
import { AUDIT_FORMAT, AUDIT_SHARDS, type AuditRecord } from './audit.ts';

/** A reader's batches start small and double, so that a short page costs little and a long read few requests. */
const FIRST_BATCH = 4;
const LARGEST_BATCH = 256;
/** It sorts after every position and, after a time, after every position of that time. */
const END_OF_TIME = '~';

export interface AuditFilter {
  principal?: string | undefined;
  /** With `principal`: what these operators did to it is given too. */
  operators?: readonly string[] | undefined;
  service?: string | undefined;
  /** By its own name, as `SERVICE/TOOL`, or by its name at `/mcp`. */
  tool?: string | undefined;
  /** Only the records that name a request for approval. */
  ofApprovals?: boolean | undefined;
  /** One outcome as `outcomeOf` gives it, or several with commas between them. */
  outcome?: string | undefined;
  /** The id of a note that the call returned. */
  note?: string | undefined;
  /** The id of a request, of a trace or of a request for approval. */
  request?: string | undefined;
  only?: ((record: AuditRecord) => boolean) | undefined;
  since?: Date | undefined;
  until?: Date | undefined;
  /** The position of the newest record to give, as a page's `next` names it. */
  from?: string | undefined;
}

function isAction(record: AuditRecord): boolean {
  return record.principal.startsWith('operator:') || record.isAction === true;
}

/** A call whose record names no service went to the notes. An action of an operator or a person went to none. */
export function calledService(record: AuditRecord): string | undefined {
  return record.service ?? (isAction(record) ? undefined : DEFAULT_SERVICE);
}

/** A call that waits for a person is stored as refused, though nobody has refused it. */
export function outcomeOf({
  outcome,
  reason,
}: Pick<AuditRecord, 'outcome' | 'reason'>): AuditRecord['outcome'] | 'asked' {
  return outcome === 'refused' && reason === 'approval needed' ? 'asked' : outcome;
}

/** What a record is about: its call, and for an action also the caller, the call or the request that it names. */
function subjects(record: AuditRecord): JsonObject[] {
  const own = { ...record, service: calledService(record) };
  return isAction(record) && isObject(record.arguments) ? [own, record.arguments] : [own];
}

function namesOfTool({ service, tool }: JsonObject): unknown[] {
  return service ? [tool, `${service}/${tool}`, `${service}_${tool}`.replaceAll('.', '_')] : [tool];
}

function matches(record: AuditRecord, filter: AuditFilter): boolean {
  const { principal, service, tool, outcome, note, request, only } = filter;
  const about = subjects(record);
  return (
    (!principal || about.some((one) => one.principal === principal)) &&
    (!only || only(record)) &&
    (!service || about.some((one) => one.service === service)) &&
    (!tool || about.flatMap(namesOfTool).includes(tool)) &&
    (!outcome || outcome.split(',').includes(outcomeOf(record))) &&
    (!note || record.noteIds.includes(note)) &&
    (!request || about.some((one) => [one.requestId, one.traceId, one.approvalId].includes(request)))
  );
}

/**
 * What a matching record's JSON must hold. The table then sends little else, and `matches` has the last word.
 * The outcome is not among them, or the table could send a revision without the one that replaces it.
 */
function telltales({ service, tool, note, request, ofApprovals }: AuditFilter): string[] {
  const values = [service === DEFAULT_SERVICE ? undefined : service, note, request, ofApprovals && 'approvalId'];
  // All the names of a tool end alike.
  const ending = tool && (NOTES_TOOL_NAMES.includes(tool) ? tool : /[a-z\d-]*$/i.exec(tool)?.[0]);
  return [...values.flatMap((value) => (value ? JSON.stringify(value) : [])), ...(ending ? [`${ending}"`] : [])];
}

async function* newestFirst(audit: Table, key: string, value: string, filter: AuditFilter): AsyncGenerator<Item> {
  const oldest = (filter.since ?? new Date(0)).toISOString();
  const end = `${filter.until?.toISOString() ?? ''}${END_OF_TIME}`;
  const newest = filter.from && filter.from < end ? filter.from : end;
  if (newest < oldest) return;
  const texts = telltales(filter);
  const query = {
    ...(key === 'principal' ? { IndexName: 'byPrincipal' } : { ConsistentRead: true }),
    KeyConditionExpression: '#key = :key AND sk BETWEEN :oldest AND :newest',
    // DynamoDB can take days to delete what has expired.
    FilterExpression: ['expires > :now', ...texts.map((_, at) => `contains(#record, :text${at})`)].join(' AND '),
    ExpressionAttributeNames: { '#key': key, ...(texts.length > 0 && { '#record': 'record' }) },
    ExpressionAttributeValues: {
      ':key': { S: value },
      ':oldest': { S: oldest },
      ':newest': { S: newest },
      ':now': { N: String(Math.floor(Date.now() / 1000)) },
      ...Object.fromEntries(texts.map((text, at) => [`:text${at}`, { S: text }])),
    },
    ScanIndexForward: false,
  };
  let start: Item | undefined;
  for (let Limit = FIRST_BATCH; ; Limit = Math.min(Limit * 2, LARGEST_BATCH)) {
    const { Items = [], LastEvaluatedKey } = await audit('Query', { ...query, Limit, ExclusiveStartKey: start });
    yield* Items;
    start = LastEvaluatedKey;
    if (!start) return;
  }
}

function parseRecord(item: Item): AuditRecord {
  if (Number(item.format?.N) <= AUDIT_FORMAT) return JSON.parse(item.record?.S ?? '');
  throw new Failure('unavailable', 'an audit record is in a newer format', { hint: 'Upgrade notes-mcp.' });
}

const sortKey = (item: Item | undefined): string => item?.sk?.S ?? '';

/** One principal's records from its index, or else every shard's, merged. Never a scan. */
async function* positioned(audit: Table, filter: AuditFilter): AsyncGenerator<[string, AuditRecord]> {
  const streams = filter.principal
    ? [filter.principal, ...(filter.operators ?? [])].map((id) => newestFirst(audit, 'principal', id, filter))
    : Array.from({ length: AUDIT_SHARDS }, (_, shard) => newestFirst(audit, 'pk', `shard#${shard}`, filter));
  const heads = await Promise.all(
    streams.map(async (stream) => ({ stream, item: (await stream.next()).value as Item | undefined })),
  );
  for (let last: string | undefined; ; ) {
    const newest = heads.reduce((a, b) => (sortKey(a.item) >= sortKey(b.item) ? a : b));
    if (!newest.item) return;
    const record = parseRecord(newest.item);
    // A record's revisions follow each other, the latest first.
    const id = sortKey(newest.item).split('#', 2).join('#');
    if (id !== last && matches(record, filter)) yield [sortKey(newest.item), record];
    last = id;
    newest.item = (await newest.stream.next()).value;
  }
}

/** The matching records, newest first. */
export async function* auditTrail(audit: Table, filter: AuditFilter): AsyncGenerator<AuditRecord> {
  for await (const [, record] of positioned(audit, filter)) yield record;
}

export interface RecordPage {
  records: AuditRecord[];
  /** The `from` of the next page, if there is one. */
  next?: string;
}

export async function auditPage(audit: Table, filter: AuditFilter, size: number): Promise<RecordPage> {
  const records: AuditRecord[] = [];
  for await (const [position, record] of positioned(audit, filter)) {
    if (records.length === size) return { records, next: position };
    records.push(record);
  }
  return { records };
}
