import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readCursor, writeCursor } from '../../../../lib/services/notes/replies/cursor.ts';
import { SEEDED } from '../../../support/use.ts';

const request = fc.tuple(fc.string(), fc.jsonValue({ maxDepth: 2 }));
const offset = fc.nat(10_000_000);

test('a cursor gives its offset back, for its own request and version alone', () => {
  const property = fc.property(request, offset, fc.string(), (asked, at, version) => {
    const cursor = writeCursor(asked, at, version);
    const position = readCursor(asked, cursor);
    expect(position.offset).toBe(at);
    expect(() => position.confirm(version)).not.toThrow();
    expect(() => position.confirm(`${version}x`)).toThrow('out of date');
    expect(() => readCursor([`${asked[0]}x`, asked[1]], cursor)).toThrow('not valid');
  });
  fc.assert(property, SEEDED);
});

test('a cursor with any byte changed is refused', () => {
  const property = fc.property(
    request,
    offset,
    fc.nat(15),
    fc.integer({ min: 1, max: 255 }),
    (asked, at, index, mask) => {
      const bytes = Buffer.from(writeCursor(asked, at, 'v'), 'base64url');
      bytes[index] ^= mask;
      expect(() => readCursor(asked, bytes.toString('base64url')).confirm('v')).toThrow(/^cursor is/);
    },
  );
  fc.assert(property, SEEDED);
});

test('made-up text is refused as a cursor', () => {
  const property = fc.property(fc.oneof(fc.string({ unit: 'binary' }), fc.base64String()), (text) => {
    expect(() => readCursor('request', text)).toThrow('not valid');
  });
  fc.assert(property, SEEDED);
});
