import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { startDynamoDb } from '../../cli/local/dynamodb.ts';
import { localTables } from '../../cli/local/tables.ts';
import { revisableRecord } from '../../lib/stores/audit.ts';
import { auditPage } from '../../lib/stores/audit-trail.ts';
import { oldRecord, storeAll } from '../support/records.ts';
import { startTableProxy } from '../support/table-proxy.ts';
import { own, SEEDED, shared } from '../support/use.ts';

const NOTES = ['db', 'db/restore', 'say "hi" \\ 日本'];
const dynamodb = shared(() => startDynamoDb(0));

/** Each with the service that it counts for. Every note's id also stands in the arguments, where it must not match. */
const trail = Array.from({ length: 400 }, (_, n) => {
  const fields = { principal: `person:${n % 2}`, noteIds: [NOTES[n % 3]], arguments: [...NOTES, 'rota'] };
  const record = oldRecord(n * 10, { ...fields, outcome: n % 7 ? 'ok' : 'refused' });
  if (n % 5 === 0) return [{ ...record, principal: 'operator:o', tool: 'revoke', noteIds: [] }, undefined];
  if (n % 5 === 1) return [record, 'notes'];
  return n % 5 === 2 ? [{ ...record, service: 'rota' }, 'rota'] : [{ ...record, service: 'notes' }, 'notes'];
});
beforeAll(() =>
  storeAll(
    dynamodb.tables,
    trail.map(([record]) => record),
  ),
);

test('the pages of any filter hold each matching record once, newest first', async () => {
  const filters = fc.record(
    {
      principal: fc.constantFrom('person:0', 'operator:o'),
      service: fc.constantFrom('notes', 'rota'),
      note: fc.constantFrom(...NOTES),
      outcome: fc.constantFrom('ok', 'refused'),
    },
    { requiredKeys: [] },
  );
  const recent = trail.slice(0, 60);
  const since = new Date(recent.at(-1)[0].time);
  const property = fc.asyncProperty(filters, fc.integer({ min: 5, max: 40 }), async (filter, size) => {
    const found = [];
    let page = {};
    do {
      page = await auditPage(dynamodb.tables.audit, { ...filter, since, from: page.next }, size);
      found.push(...page.records);
    } while (page.next);
    const wanted = recent.filter(([{ principal, noteIds, outcome }, service]) =>
      Object.entries(filter).every(
        ([name, value]) => ({ principal, service, note: noteIds[0], outcome })[name] === value,
      ),
    );
    expect(found).toEqual(wanted.map(([record]) => record));
  });
  await fc.assert(property, { ...SEEDED, numRuns: 20 });
});

test('a page reads little more than it shows, however deep it is', async () => {
  const proxy = await own(startTableProxy(dynamodb.url));
  const { records } = await auditPage(localTables(proxy.url).audit, { from: trail[100][0].time }, 10);
  expect(records).toEqual(trail.slice(101, 111).map(([record]) => record));
  expect(proxy.calls.reduce((sum, { scanned }) => sum + scanned, 0)).toBeLessThan(100);
});

test("a write's intent is not found by its outcome, once the real one is stored", async () => {
  const { tables } = await own(startDynamoDb(0));
  const store = revisableRecord(tables.audit, 90);
  const record = oldRecord(1);
  await store({ ...record, outcome: 'unknown' });
  await store(record);
  expect(await auditPage(tables.audit, { outcome: 'unknown' }, 1)).toEqual({ records: [] });
  expect(await auditPage(tables.audit, {}, 1)).toEqual({ records: [record] });
});

test('a page that begins before the period is empty', async () => {
  expect(await auditPage(dynamodb.tables.audit, { since: new Date(), from: '2020' }, 1)).toEqual({ records: [] });
});
