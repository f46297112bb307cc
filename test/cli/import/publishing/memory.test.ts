import { expect, test } from 'vitest';
import { importNotes } from '../../../../cli/import/import.ts';
import { warnOfMemory } from '../../../../cli/import/publishing/memory.ts';
import { startDynamoDb } from '../../../../cli/local/dynamodb.ts';
import { printed } from '../../../support/printed.ts';
import { own } from '../../../support/use.ts';
import { folderOf } from '../files/folders.ts';

test('import warns when all sources together may not fit the stage, and names what to raise', async () => {
  const { tables } = await own(startDynamoDb(0));
  const target = { tables, allowlist: ['oncall'], redactKinds: [], auditDays: 1, operator: () => 'ci', memoryMb: 137 };
  const folder = folderOf({ 'oncall/a.md': 'Restart the broker.\n\n'.repeat(3000) });
  const importAs = async (source, dryRun) =>
    (await printed(() => importNotes(folder, { source, dryRun, model: null }, target))).err;

  expect(await importAs('one')).not.toContain('memory');
  expect(await importAs('one')).not.toContain('memory');
  const warning = /can take 139 MB of memory.* has 137 MB. Raise functions.mcp.memorySize in serverless.yml to 256/;
  expect(await importAs('two', true)).toMatch(warning);
  expect(await importAs('two')).toMatch(warning);
});

test('12 MB of notes fit in 512 MB, but not beside a model', async () => {
  const { tables } = await own(startDynamoDb(0));
  const notes = [{ id: 'a', title: 'A', body: 'x'.repeat(12 * 2 ** 20) }];
  const warning = async (hasModel) =>
    (await printed(() => warnOfMemory({ tables, memoryMb: 512 }, { source: 'one', notes, hasModel }))).err;
  expect(await warning(false)).toBe('');
  expect(await warning(true)).toContain('memorySize in serverless.yml to 768');
});

test('the estimate covers the 634 MB that 19.4 MB of Chinese notes were measured to take', async () => {
  const { tables } = await own(startDynamoDb(0));
  const notes = [{ id: 'a', title: 'A', body: 'x'.repeat(19.4 * 2 ** 20) }];
  const { err } = await printed(() =>
    warnOfMemory({ tables, memoryMb: 633 }, { source: 'one', notes, hasModel: false }),
  );
  expect(err).toContain('memorySize in serverless.yml to 768');
});
