import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { AwsError } from '../../../lib/platform/aws/service.ts';
import type { Table } from '../../../lib/platform/aws/table.ts';
import { notesStore, publishNotes } from '../../../lib/services/notes/sources/publish.ts';
import { MAX_NOTES, MAX_SET_MB } from '../../../lib/stores/notes/limits.ts';
import { publishSet } from '../../../lib/stores/notes/publish.ts';
import { FORMER, instance, liveImport, NEXT, RIVAL, served, setOf, straySets, table, useEmptyTable } from './table.ts';

useEmptyTable();

const numbered = (count, prefix) => Array.from({ length: count }, (_, at) => ({ ...FORMER[0], id: `${prefix}${at}` }));
const inTurns =
  (scheduler): Table =>
  (operation, input) =>
    scheduler.schedule(Promise.resolve()).then(() => table(operation, input));

describe('one source', () => {
  it('stores a set that is larger than one item', async () => {
    const noise = (number: number) => createHash('shake256', { outputLength: 9000 }).update(`${number}`).digest('hex');
    const notes = Array.from({ length: 50 }, (_, at) => ({ ...FORMER[0], id: `${100 + at}`, body: noise(at) }));
    await publishNotes(table, notes);
    expect((await liveImport()).parts.notes).toBeGreaterThan(1);
    expect(await served()).toEqual(notes);
  });

  it('is whole wherever its import is killed, and the next import clears the remains', async () => {
    const seen = [];
    for (let steps = 0, killed = true; killed; steps++) {
      await publishNotes(table, setOf(`earlier ${steps}`));
      await publishNotes(table, FORMER);
      expect(await straySets()).toBe(0);
      let left = steps;
      const dying: Table = (operation, input) => (left-- > 0 ? table(operation, input) : Promise.reject(new Error()));
      await publishNotes(dying, NEXT).catch(() => {});
      killed = left < 0;
      const notes = await served();
      expect([FORMER, NEXT]).toContainEqual(notes);
      seen.push(notes[0].body);
    }
    expect(seen.join(' ')).toMatch(/^(former )+(next ?)+$/);
  });

  it('tells each of three racing imports what it really replaced, and shows a reader one whole set', async () => {
    const sets = [numbered(1, 'a'), numbered(2, 'b'), numbered(3, 'c')];
    const first = numbered(8, 'first');
    await fc.assert(
      fc.asyncProperty(fc.scheduler(), async (scheduler) => {
        const { to } = await publishNotes(table, first);
        const racing = inTurns(scheduler);
        const [read, ...changes] = await scheduler.waitFor(
          Promise.all([served(instance({ table: racing })), ...sets.map((set) => publishNotes(racing, set))]),
        );
        expect([first, ...sets]).toContainEqual(read);
        const imported = new Map([[to, first], ...changes.map((change, at) => [change.to, sets[at]])]);
        for (const change of changes) expect(change.removed).toEqual(imported.get(change.to - 1).map(({ id }) => id));
        expect(await served()).toEqual(imported.get(to + 3));
        expect(await straySets()).toBe(0);
      }),
      { seed: 4, numRuns: 8 },
    );
  });

  it('succeeds when only the answer to its last write is lost', async () => {
    const lossy: Table = async (operation, input) => {
      const output = await table(operation, input);
      if (input.ConditionExpression) throw new Error('connection reset');
      return output;
    };
    expect(await publishNotes(lossy, NEXT)).toMatchObject({ to: 1 });
    expect(await served()).toEqual(NEXT);
  });

  it('waits out throttling', async () => {
    let calls = 0;
    const busy: Table = (operation, input) =>
      ++calls === 2 ? Promise.reject(new AwsError('ThrottlingException', 'slow', 400)) : table(operation, input);
    await publishNotes(busy, RIVAL);
    expect(await served()).toEqual(RIVAL);
  });
});

describe('several sources', () => {
  it('are all published however their imports interleave, and a reader sees each one whole', async () => {
    const names = ['a', 'b', 'c'];
    const publishAll = (to, body) => names.map((source) => publishNotes(to, setOf(body, `${source}/`), { source }));
    await fc.assert(
      fc.asyncProperty(fc.scheduler(), async (scheduler) => {
        await Promise.all(publishAll(table, 'former'));
        const racing = inTurns(scheduler);
        const [read] = await scheduler.waitFor(
          Promise.all([served(instance({ table: racing })), ...publishAll(racing, 'next')]),
        );
        expect(read.map(({ body }) => body).join(' ')).toMatch(/^((former former|next next) ?){3}$/);
        expect(await served()).toEqual(names.flatMap((name) => setOf('next', `${name}/`)));
        expect(await straySets()).toBe(0);
      }),
      { seed: 4, numRuns: 8 },
    );
  });

  it.each([
    ['default', 'oncall'],
    ['oncall', 'default'],
  ])('%s keeps its id when %s would take it', async (holder, taker) => {
    await publishNotes(table, [FORMER[0]], { source: holder });
    await expect(publishNotes(table, [NEXT[0]], { source: taker })).rejects.toThrow(
      `the id "oncall/a" is taken by the source ${holder}`,
    );
    expect(await served()).toEqual([FORMER[0]]);
  });

  it.each([
    [`${MAX_NOTES} notes`, (prefix) => numbered(MAX_NOTES / 2 + 1, prefix)],
    [`${MAX_SET_MB} MB`, (prefix) => setOf('鍵'.repeat((MAX_SET_MB * 2 ** 20) / 11), prefix)],
  ])('share the limit of %s, even when they race', async (limit, overHalf) => {
    const store = notesStore(table);
    // Indexing is slow at this size, and has no say here.
    store.engine.pack = async () => ({ indexVersion: 0, texts: { notes: '[]' } });
    const results = await Promise.allSettled(
      ['a', 'b'].map((source) => publishSet(store, overHalf(`${source}/`), { source })),
    );
    const refusals = results.flatMap(({ reason }) => reason?.sentence ?? []);
    expect(refusals).toEqual([expect.stringMatching(`at most ${limit}.*The other sources hold`)]);
  });

  it.each(['', 'Team', 'a/b', '..', 'a'.repeat(41)])('cannot include one named "%s"', async (source) => {
    await expect(publishNotes(table, FORMER, { source })).rejects.toThrow('cannot be the name of a source');
  });
});
