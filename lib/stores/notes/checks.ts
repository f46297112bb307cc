import type { Item, Table } from '../../platform/aws/table.ts';
import { retryingThrottled } from './parts.ts';

/** The last time that a source was read and found to be as it is published, whether or not anything had changed. */
export interface Check {
  time: string;
  /** How long after it the next one is overdue. */
  overdueHours?: number | undefined;
  /** Of a wiki: one for each page whose published note can serve again while the page is unchanged. */
  fingerprints: string[];
}

/** An item of its own, so that a check that finds nothing makes no reader load the notes again. */
function checkKey(source: string): Item {
  return { pk: { S: `check#${source}` }, sk: { S: 'check' } };
}

export async function recordCheck(table: Table, source: string, check: Check): Promise<void> {
  await retryingThrottled(table)('PutItem', { Item: { ...checkKey(source), check: { S: JSON.stringify(check) } } });
}

export async function readCheck(table: Table, source: string): Promise<Check | undefined> {
  const { Item } = await table('GetItem', { Key: checkKey(source), ConsistentRead: true });
  return Item?.check?.S ? JSON.parse(Item.check.S) : undefined;
}

export async function forgetCheck(table: Table, source: string): Promise<void> {
  await table('DeleteItem', { Key: checkKey(source) });
}
