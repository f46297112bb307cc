import fc from 'fast-check';
import { expect, it } from 'vitest';
import { notesStore, publishNotes } from '../../../lib/services/notes/sources/publish.ts';
import { partKey } from '../../../lib/stores/notes/format.ts';
import { compareImports, importHistory } from '../../../lib/stores/notes/history.ts';
import { FORMER, goBack, liveImport, NEXT, RIVAL, served, setOf, straySets, table, useEmptyTable } from './table.ts';

useEmptyTable();

it("lists a source's last five imports, newest first, with who ran each and its commit", async () => {
  for (const body of 'abcdefg') await publishNotes(table, setOf(body), { by: `by ${body}`, commit: body });
  const history = await importHistory(table);
  expect(history.map(({ number }) => number)).toEqual([7, 6, 5, 4, 3]);
  expect(history[0]).toMatchObject({ current: true, by: 'by g', commit: 'g', notes: 2, changed: 2 });
  await expect(goBack({ to: 2 })).rejects.toThrow('no import 2 in its history');
});

it('compares two imports', async () => {
  await publishNotes(table, FORMER);
  await publishNotes(table, [NEXT[0]]);
  expect(await compareImports(notesStore(table), { source: 'default', from: 1, to: 2 })).toEqual({
    ...{ added: [], changed: ['oncall/a'], removed: ['platform/a'], unchanged: 0 },
    ...{ before: FORMER, after: [NEXT[0]] },
  });
});

it('can always undo the last import, whatever imports and rollbacks came before', async () => {
  let count = 0;
  await publishNotes(table, FORMER);
  await fc.assert(
    fc.asyncProperty(fc.array(fc.option(fc.nat(4), { freq: 2 }), { maxLength: 4 }), async (steps) => {
      for (const position of steps) {
        const history = await importHistory(table);
        if (position === null) await publishNotes(table, setOf(`${count++}`));
        else await goBack({ to: history[position % history.length].number });
      }
      const before = await served();
      await publishNotes(table, setOf(`${count++}`));
      await goBack();
      expect(await served()).toEqual(before);
      expect(await straySets()).toBe(0);
    }),
    { seed: 4, numRuns: 12 },
  );
});

it('goes back one import when two people undo it at once', async () => {
  for (const notes of [FORMER, NEXT, RIVAL]) await publishNotes(table, notes);
  const changes = await Promise.all([goBack(), goBack()]);
  expect(changes.map(({ due }) => due).sort()).toEqual([false, true]);
  expect(await served()).toEqual(NEXT);
});

it('refuses a rollback to nothing, to a damaged import, or of a source that there is not', async () => {
  await publishNotes(table, FORMER);
  await expect(goBack()).rejects.toThrow('no import before number 1');
  await expect(goBack({ source: 'team' })).rejects.toThrow('there is no source team');
  const { set } = await liveImport();
  await publishNotes(table, NEXT);
  await table('DeleteItem', { Key: partKey(set, 'index', 0) });
  await expect(goBack()).rejects.toThrow('part of import 1 is missing');
  expect(await served()).toEqual(NEXT);
});
