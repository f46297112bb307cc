import fc from 'fast-check';
import { expect, it } from 'vitest';
import { lookUp, writeTable } from '../../../../lib/services/notes/search/note-index.ts';
import { SEEDED } from '../../../support/use.ts';

it('gives back what was written under a key, and nothing under any other', () => {
  const key = fc.string({ unit: fc.constantFrom(...'ab1.~#é磁𠀀'), minLength: 1, maxLength: 3 });
  const rows = fc.array(fc.tuple(key, fc.array(fc.nat(), { minLength: 1 }))).map((pairs) => new Map(pairs));
  const property = fc.property(rows, key, (written, other) => {
    const table = writeTable(written);
    for (const it of [...written.keys(), other]) expect(lookUp(table, it)).toBe(written.get(it)?.join() ?? '');
  });
  fc.assert(property, SEEDED);
});
