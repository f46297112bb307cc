import { allItems } from '../../lib/platform/aws/table.ts';
import { auditTrail } from '../../lib/stores/audit-trail.ts';

/** Answers the query of each shard from one scan, since most tests read the trail and sixteen queries add up. */
async function scanned(table) {
  const items = [];
  for await (const item of allItems(table, 'Scan', {})) items.push(item);
  items.sort((a, b) => (a.sk.S < b.sk.S ? 1 : -1));
  return async (_, { ExpressionAttributeValues: asked }) => ({
    Items: items.filter(({ pk, expires }) => pk.S === asked[':key'].S && Number(expires.N) > Number(asked[':now'].N)),
  });
}

/** The matching records, newest first. */
export async function auditedIn(table, filter = {}) {
  const needsKeys = filter.principal || filter.since || filter.until;
  const records = [];
  for await (const record of auditTrail(needsKeys ? table : await scanned(table), filter)) records.push(record);
  return records;
}
