import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { AwsError } from '../../platform/aws/service.ts';
import { allItems, type Table } from '../../platform/aws/table.ts';
import { BLOBS, type Blob, type Head, partKey, type Source, sourceIn, storedImports } from './format.ts';
import type { OwnerNotes } from './owner-notes.ts';
import { DEFAULT_SOURCE } from './source-name.ts';

/** An item holds at most 400 KB. */
const PART_BYTES = 350_000;

export type Parts = Record<Blob, Buffer[]>;

/** `indexes` and `vectors` have a line for each owner. */
export function packParts(groups: readonly OwnerNotes[], indexes: string[], vectors: string[] | undefined): Parts {
  return {
    notes: pack(JSON.stringify(groups)),
    index: pack(indexes.join('\n')),
    vectors: vectors ? pack(vectors.join('\n')) : [],
  };
}

function pack(text: string): Buffer[] {
  const bytes = gzipSync(text);
  const length = Math.ceil(bytes.length / PART_BYTES);
  return Array.from({ length }, (_, part) => bytes.subarray(part * PART_BYTES, (part + 1) * PART_BYTES));
}

/** Stores the set that is to be live at this revision of its source. */
export async function writeParts(table: Table, { name, revision, live }: Source, parts: Parts): Promise<void> {
  const label = { set: { S: live.set }, source: { S: name }, sourceRevision: { N: String(revision) } };
  for (const blob of BLOBS) {
    for (const [part, bytes] of parts[blob].entries()) {
      const data = { B: bytes.toString('base64') };
      await table('PutItem', { Item: { ...partKey(live.set, blob, part), ...label, data } });
    }
  }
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
    const source = sourceIn(head, part.source?.S ?? DEFAULT_SOURCE);
    const hasPassed = source && Number((part.sourceRevision ?? part.revision)?.N) <= source.revision;
    if (sk?.S === 'part' && hasPassed && !storedImports(source).some((kept) => kept.set === set?.S)) {
      await table('DeleteItem', { Key: { pk, sk } });
    }
  }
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
