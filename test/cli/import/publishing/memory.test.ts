import { expect, test } from 'vitest';
import { rollback } from '../../../../cli/commands/history.ts';
import { importNotes } from '../../../../cli/import/import.ts';
import { startDynamoDb } from '../../../../cli/local/dynamodb.ts';
import { importHistory } from '../../../../lib/stores/notes/history.ts';
import { checkMemory } from '../../../../lib/stores/notes/limits.ts';
import { printed } from '../../../support/printed.ts';
import { own } from '../../../support/use.ts';
import { folderOf } from '../files/folders.ts';

const sized = (megabytes, model?) => ({ size: { notes: 1, bytes: megabytes * 2 ** 20 }, model });

test('an import or a rollback that may not fit the stage beside the other sources is refused, with the size to set', async () => {
  const { tables } = await own(startDynamoDb(0));
  const target = { tables, allowlist: ['oncall'], redactKinds: [], auditDays: 1, operator: () => 'ci', memoryMb: 137 };
  const large = folderOf({ 'oncall/a.md': 'Restart the broker.\n\n'.repeat(3000) });
  const small = folderOf({ 'oncall/a.md': 'Restart the broker.' });
  const importAs = (source, folder, dryRun?) =>
    printed(() => importNotes(folder, { source, dryRun, model: null }, target));
  const refusal = {
    sentence: expect.stringMatching(/can take 139 MB.* has 137 MB.*functions.mcp.memorySize in serverless.yml to 256/),
  };

  await importAs('one', large);
  await expect(importAs('two', large, true)).rejects.toMatchObject(refusal);
  await expect(importAs('two', large)).rejects.toMatchObject(refusal);
  expect(await importHistory(tables.notes)).toHaveLength(1);
  await importAs('one', small);
  await importAs('two', large);
  await expect(printed(() => rollback(target, { source: 'one' }))).rejects.toMatchObject(refusal);
});

test('12 MB of notes fit in 512 MB, but not beside a model', () => {
  checkMemory(sized(12), undefined, [], 512);
  expect(() => checkMemory(sized(12, 'model'), undefined, [], 512)).toThrow('can take 547 MB');
});

test('a stage that holds too much already takes an import that needs less', () => {
  checkMemory(sized(18), sized(19), [], 512);
  expect(() => checkMemory(sized(19), sized(18), [], 512)).toThrow('nothing was published');
});

test('the estimate covers the 634 MB that 19.4 MB of Chinese notes were measured to take', () => {
  expect(() => checkMemory(sized(19.4), undefined, [], 633)).toThrow('nothing was published');
});
