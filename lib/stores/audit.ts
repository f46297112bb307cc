import { createHash, randomInt, randomUUID } from 'node:crypto';
import type { ShownPreview } from '../core/approval.ts';
import type { JsonObject } from '../core/json.ts';
import type { Principal } from '../core/principal.ts';
import type { Report } from '../core/rpc/private-hop.ts';
import { type Item, type Table, writeIf } from '../platform/aws/table.ts';
import type { ApprovalRequest, Notified, Verdict } from './approvals/approval.ts';

export const AUDIT_FORMAT = 1;

/** Writes spread at random over this many partition keys. Readers look in all of them, so it may grow, never shrink. */
export const AUDIT_SHARDS = 16;

/** What the record of a call says of the request for approval that it met. */
export interface ApprovalAudit {
  approvalId: string;
  /** If this call opened the request. */
  asked?:
    | {
        lapsesAt: string;
        preview?: ShownPreview | undefined;
        notified?: Notified | undefined;
        earlier?: ApprovalRequest['earlier'];
      }
    | undefined;
  /** Who approved, denied or withdrew it, and when. */
  approval?: (Verdict & { id: string }) | undefined;
}

/** Who did what, and how it ended. */
interface Facts extends Omit<Report, 'details'>, Partial<ApprovalAudit> {
  time: string;
  principal: string;
  name: string;
  client: string;
  /** An action has none. A call that has none was to the notes. */
  service?: string;
  tool: string;
  arguments: unknown;
  durationMs: number;
  requestId: string;
  traceId?: string;
}

/** The facts, with what the service added to them. */
export interface AuditRecord extends Facts {
  noteIds: string[];
  [detail: string]: unknown;
}

/** A detail cannot replace a fact. */
export function auditRecord(facts: Facts, details: JsonObject = {}): AuditRecord {
  return { ...facts, noteIds: [], ...details, ...facts };
}

/** The record of what an operator or a person did by hand, which is no tool call. */
export function actionRecord(
  { id, name }: Pick<Principal, 'id' | 'name'>,
  action: string,
  details: JsonObject,
): AuditRecord {
  return auditRecord({
    time: new Date().toISOString(),
    principal: id,
    name,
    client: 'notes-mcp',
    tool: action,
    arguments: details,
    outcome: 'ok',
    reason: null,
    durationMs: 0,
    requestId: randomUUID(),
  });
}

function itemAttributes(record: AuditRecord, keepDays: number): Item {
  return {
    format: { N: String(AUDIT_FORMAT) },
    principal: { S: record.principal },
    tool: { S: record.tool },
    expires: { N: String(Math.floor(Date.parse(record.time) / 1000) + keepDays * 86_400) },
    record: { S: JSON.stringify(record) },
  };
}

export type StoreRevision = (record: AuditRecord) => Promise<void>;

/**
 * For a record that may be stored before its action, and again with the outcome. Nothing is overwritten: a revision is
 * one more item, under the first one's key and `#001` to `#999`, and readers take the last.
 */
export function revisableRecord(audit: Table, keepDays: number): StoreRevision {
  const [shard, id] = [randomInt(AUDIT_SHARDS), randomUUID()];
  const keys: string[] = [];
  return async (record) => {
    const key = keys.length === 0 ? `${record.time}#${id}` : `${keys[0]}#${String(keys.length).padStart(3, '0')}`;
    keys.push(key);
    const Item = { pk: { S: `shard#${shard}` }, sk: { S: key }, ...itemAttributes(record, keepDays) };
    await audit('PutItem', { Item, ConditionExpression: 'attribute_not_exists(pk)' });
  };
}

export function storeRecord(audit: Table, record: AuditRecord, keepDays: number): Promise<void> {
  return revisableRecord(audit, keepDays)(record);
}

/** For a record that several may try to store. Its key comes of `id` and its time, so only the first is kept. */
export async function storeOnce(audit: Table, record: AuditRecord, id: string, keepDays: number): Promise<void> {
  const shard = createHash('sha256').update(id).digest().readUInt32BE() % AUDIT_SHARDS;
  const Item = { pk: { S: `shard#${shard}` }, sk: { S: `${record.time}#${id}` }, ...itemAttributes(record, keepDays) };
  await writeIf(audit, 'PutItem', { Item, ConditionExpression: 'attribute_not_exists(pk)' });
}
