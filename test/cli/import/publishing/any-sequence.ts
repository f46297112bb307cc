import fc from 'fast-check';
import { expect } from 'vitest';
import { forget } from '../../../../cli/import/publishing/undo.ts';
import { guardQuery } from '../../../../lib/safety/query-guard.ts';
import { importHistory } from '../../../../lib/stores/notes/history.ts';
import { type Document, OWNERS, WORDS } from './played-sources.ts';

const edit = fc.record({
  word: fc.constantFrom(...WORDS),
  owner: fc.constantFrom(...OWNERS),
  state: fc.constantFrom('open', 'open', 'faulty', 'restricted', 'hidden', 'deleted'),
});
const step = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.record({
      edits: fc.array(edit, { minLength: 1, maxLength: 3 }),
      way: fc.constantFrom('plain', 'skipping', 'limited', 'unaudited', 'outage'),
    }),
  },
  { weight: 2, arbitrary: fc.record({ back: fc.nat(4) }) },
  { weight: 1, arbitrary: fc.record({ forgotten: fc.nat(3) }) },
);
const FLAGS = { skipping: { skipBad: true }, limited: { maxRemoved: 0 } };

/** The words of the documents that an owner can read. For every other word, a search must be as if it were unheard of. */
async function wordsServed(reader, owner: string): Promise<string[]> {
  const selection = { owners: [owner], offset: 0, limit: 100 };
  const text = JSON.stringify((await reader.list(selection)).notes);
  const served = WORDS.filter((word) => text.includes(word));
  for (const word of WORDS) {
    // With a slip in it, which only a note that holds the word could correct.
    const { total, match } = await reader.search(guardQuery(`${word} ${word}x`, 'words'), selection);
    if (served.includes(word)) expect(total).toBe(1);
    else expect({ total, ...match }).toMatchObject({ total: 0, missing: [word, `${word}x`], stems: [] });
  }
  return served;
}

/**
 * Plays imports that succeed and fail, restrictions, moves, rollbacks and forgetting. After each step, nobody has a note
 * that the latest reading keeps from them; and nobody has lost one for any other reason than a published removal.
 */
export function playAnySequence(target, start, newReader, options: { seed: number; numRuns: number }): Promise<void> {
  let isAuditDown = false;
  const audit = (...call) => (isAuditDown ? Promise.reject(new Error('denied')) : target.tables.audit(...call));

  async function play(steps): Promise<void> {
    const played = await start({ ...target, tables: { ...target.tables, audit } });
    const documents: Record<string, Document> = {};
    for (const [at, word] of WORDS.entries()) documents[word] = { owner: OWNERS[at >> 1], edition: 0, state: 'open' };
    /** Whom the latest reading that met each document gave it to. */
    const reader = {};
    /** By import: each word with its owner, until a reading takes it from that owner. */
    const restorable = new Map<number, Set<string>>();
    const imports = () => importHistory(target.tables.notes, played.source);
    async function held(): Promise<string[]> {
      const notes = newReader();
      const pairs = [];
      for (const owner of OWNERS) pairs.push(...(await wordsServed(notes, owner)).map((word) => `${word} ${owner}`));
      return pairs;
    }
    const isAllowed = (pair) => reader[pair.split(' ')[0]] === pair.split(' ')[1];
    let before: string[] = [];

    for (const { edits, way, back, forgotten } of [{ edits: [], way: 'plain' }, ...steps]) {
      let mustHave = before;
      let isPublished = false;
      if (edits) {
        for (const { word, ...next } of edits) documents[word] = { ...next, edition: documents[word].edition + 1 };
        played.set(documents);
        if (way === 'outage') played.outage();
        isAuditDown = way === 'unaudited';
        isPublished = await played.publish(FLAGS[way]).then(Boolean, (error) => {
          if (!error.sentence) throw error;
          return false;
        });
        isAuditDown = false;
        const met = way === 'outage' ? [] : Object.entries(documents).filter(([, { state }]) => state !== 'deleted');
        for (const [word, { owner, state }] of met) reader[word] = ['open', 'faulty'].includes(state) && owner;
        for (const pairs of restorable.values()) for (const pair of pairs) if (!isAllowed(pair)) pairs.delete(pair);
        const open = met.filter(([, { state }]) => state === 'open').map(([word, { owner }]) => `${word} ${owner}`);
        mustHave = isPublished ? open : before.filter(isAllowed);
      } else if (back !== undefined) {
        const { number, current } = (await imports()).at(back % (await imports()).length);
        await played.rollback({ to: number });
        if (!current) mustHave = [...restorable.get(number)];
      } else {
        const other = (await imports()).filter(({ current }) => !current)[forgotten];
        if (other) await played.history({ forget: other.number });
      }
      before = await held();
      expect(before.filter((pair) => !isAllowed(pair))).toEqual([]);
      expect(before).toEqual(expect.arrayContaining(mustHave));
      const [newest] = await imports();
      if (isPublished && !restorable.has(newest.number)) restorable.set(newest.number, new Set(before));
    }
    await forget(target, played.source, 'all');
  }
  const steps = fc.array(step, { minLength: 6, maxLength: 10 });
  return fc.assert(fc.asyncProperty(steps, play), { ...options, endOnFailure: true });
}
