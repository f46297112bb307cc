import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringifyJson, withExactNumbers } from '../../lib/core/json.ts';
import { SEEDED } from '../support/use.ts';

const through = (text) => stringifyJson(withExactNumbers(JSON.parse(text), text));

test.each(['1234567890123456789', '-9007199254740993', '0.1234567890123456789', '12345678901234567.89', '1e400'])(
  'the number %s keeps its digits, and the same in quotes stays a string',
  (digits) => {
    const text = `{"a":[${digits}],"b":"${digits}","__proto__":${digits}}`;
    expect(through(text)).toBe(text);
  },
);

test('any other JSON is written as it was read', () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.bigInt(), (value, id) => {
      const text = `[${JSON.stringify(value)},${id}]`;
      expect(through(text)).toBe(text);
    }),
    SEEDED,
  );
});
