import { beforeEach, expect, it } from 'vitest';
import { guardQuery } from '../../../lib/safety/query-guard.ts';
import { publishNotes } from '../../../lib/services/notes/sources/publish.ts';
import { FORMAT, HEAD_KEY, partKey } from '../../../lib/stores/notes/format.ts';
import { importHistory } from '../../../lib/stores/notes/history.ts';
import formatOne from './format-1.json' with { type: 'json' };
import { ALL, goBack, instance, NEXT, served, setOf, straySets, table, useEmptyTable } from './table.ts';

useEmptyTable();

// Never write this fixture again: it is what the first release left in its users' tables.
beforeEach(() => Promise.all(formatOne.items.map((Item) => table('PutItem', { Item }))));
const found = async (source) => (await source.search(guardQuery('failover', 'words'), ALL)).notes;

function setInHead(attribute: string, value: number) {
  const names = {
    ExpressionAttributeNames: { '#a': attribute },
    ExpressionAttributeValues: { ':v': { N: `${value}` } },
  };
  return table('UpdateItem', { Key: HEAD_KEY, UpdateExpression: 'SET #a = :v', ...names });
}

it('opens a format 1 table as the source "default", and reading it writes nothing', async () => {
  const before = await table('Scan', {});
  expect(await served()).toEqual(formatOne.notes);
  expect(await found(instance())).toEqual([formatOne.notes[1]]);
  expect(await importHistory(table)).toMatchObject([
    { source: 'default', number: 1, current: true, notes: 2, by: null },
  ]);
  expect(await table('Scan', {})).toEqual(before);
});

it('keeps format 1 notes beside a new source', async () => {
  await publishNotes(table, setOf('next', 'team/'), { source: 'team' });
  expect(await served()).toEqual([...formatOne.notes, ...setOf('next', 'team/')]);
});

it('goes back to format 1 notes that an import replaced, and clears them once they leave the history', async () => {
  await publishNotes(table, NEXT);
  expect(await served()).toEqual(NEXT);
  await goBack();
  expect(await served()).toEqual(formatOne.notes);
  for (const body of 'abcde') await publishNotes(table, setOf(body));
  expect(await straySets()).toBe(0);
  expect(JSON.stringify(await table('Scan', {}))).not.toContain(formatOne.items[0].set.S);
});

it("indexes notes anew, with a warning, when their index is another release's", async () => {
  await setInHead('indexVersion', 0);
  await table('DeleteItem', { Key: partKey(formatOne.items[0].set.S, 'index', 0) });
  const warnings = [];
  expect(await found(instance({ warn: (line) => warnings.push(line) }))).toEqual([formatOne.notes[1]]);
  expect(warnings).toContainEqual(expect.stringContaining('indexed by another release'));
});

it("neither reads nor overwrites a later release's format", async () => {
  await setInHead('format', FORMAT + 1);
  await expect(served()).rejects.toThrow(`stored in format ${FORMAT + 1}`);
  await expect(publishNotes(table, NEXT)).rejects.toThrow(`stored in format ${FORMAT + 1}`);
});
