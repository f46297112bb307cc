import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { AwsError } from '../../platform/aws/service.ts';
import { allItems, type Table, writeIf } from '../../platform/aws/table.ts';
import type { Packed, SetLabel } from './engine.ts';
import {
  BLOBS,
  type Head,
  type Indexing,
  keptSets,
  partKey,
  revisionOf,
  type StoredImport,
  sourceIn,
} from './format.ts';
import { DEFAULT_SOURCE } from './source-name.ts';

/** An item holds at most 400 KB. */
const PART_BYTES = 350_000;

/** Stores a set, and gives what the head must say of it. */
export async function writeParts(
  table: Table,
  { set, source, revision }: SetLabel,
  { texts, ...indexing }: Packed,
): Promise<Indexing & Pick<StoredImport, 'set' | 'parts'>> {
  const label = { set: { S: set }, source: { S: source }, sourceRevision: { N: String(revision) } };
  const parts: StoredImport['parts'] = {};
  for (const blob of BLOBS.filter((name) => name in texts)) {
    const bytes = gzipSync(texts[blob] ?? '');
    parts[blob] = Math.ceil(bytes.length / PART_BYTES);
    for (let part = 0; part < parts[blob]; part++) {
      const data = { B: bytes.toString('base64', part * PART_BYTES, (part + 1) * PART_BYTES) };
      await table('PutItem', { Item: { ...partKey(set, blob, part), ...label, data } });
    }
  }
  return { set, parts, ...indexing };
}

/**
 * Deletes the sets that have left their source's history, and those that were abandoned. A set is written for one
 * revision of its source, and can never be published once that has passed: so this needs neither a clock nor a lock.
 */
export async function clearOldSets(table: Table, head: Head): Promise<void> {
  const parts = allItems(table, 'Scan', {
    ConsistentRead: true,
    ProjectionExpression: 'pk, sk, #set, #source, sourceRevision, revision',
    ExpressionAttributeNames: { '#set': 'set', '#source': 'source' },
  });
  for await (const { pk, sk, set, ...part } of parts) {
    // Format 1's parts name no source, and have a `revision`.
    const name = part.source?.S ?? DEFAULT_SOURCE;
    const hasPassed = Number((part.sourceRevision ?? part.revision)?.N) <= revisionOf(head, name);
    if (sk?.S === 'part' && hasPassed && !keptSets(sourceIn(head, name)).some((kept) => kept.set === set?.S)) {
      await table('DeleteItem', { Key: { pk, sk } });
    }
  }
}

/**
 * The name of this table's index in OpenSearch. Its random end is drawn once for the table, so that two stages, or a
 * laptop with the same config, never clear away each other's notes.
 */
export async function indexName(table: Table, prefix: string): Promise<string> {
  const Key = { pk: { S: 'cluster' }, sk: { S: 'cluster' } };
  const { Item } = await table('GetItem', { Key, ConsistentRead: true });
  if (Item?.suffix?.S) return `${prefix}-${Item.suffix.S}`;
  const drawn = { ...Key, suffix: { S: randomBytes(4).toString('hex') } };
  await writeIf(table, 'PutItem', { Item: drawn, ConditionExpression: 'attribute_not_exists(pk)' });
  return indexName(table, prefix);
}

const THROTTLED = ['ProvisionedThroughputExceededException', 'ThrottlingException', 'RequestLimitExceeded'];

/** Waits out throttling. DynamoDB has then said that it did nothing, so the repeat is not blind. */
export function retryingThrottled(table: Table): Table {
  return async (operation, input) => {
    for (let wait = 100; ; wait *= 2) {
      try {
        return await table(operation, input);
      } catch (error) {
        if (!(error instanceof AwsError && THROTTLED.includes(error.type)) || wait > 10_000) throw error;
        await sleep(wait);
      }
    }
  };
}
