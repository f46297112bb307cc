import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cutText, cutToFit, MAX_RESULT_LENGTH } from '../../lib/safety/cut.ts';
import { markIn } from '../../lib/safety/marks.ts';

const SEEDED = { seed: 33, numRuns: 100 };
const lines = Array.from(
  { length: 500 },
  (_, at) => `2026-03-06T03:00:00Z INFO request ${at} served ${'.'.repeat(80)}`,
);
const log = [...lines, 'panic: nil map'].join('\n');

test('a log keeps its first and last lines whole, with the gap marked between', () => {
  const shown = cutText(log, MAX_RESULT_LENGTH).split('\n');
  expect([shown[0], shown.at(-1)]).toEqual([lines[0], 'panic: nil map']);
  expect(shown.filter((line) => !lines.includes(line))).toEqual([
    expect.stringMatching(/^\[cut: [\d,]+ of 62,904 characters\]$/),
    'panic: nil map',
  ]);
});

test('a text inside JSON keeps both ends too', () => {
  expect(cutToFit({ log }).log).toMatch(/^2026.*request 0 .*\n\[cut: .*panic: nil map$/s);
});

test('each series of a disk that fills keeps its oldest and newest points, and counts the others in the list', () => {
  const values = Array.from({ length: 359 }, (_, at) => [1772766000 + at * 60, String(24e9 - at * 58e6)]);
  const { result } = cutToFit({ result: Array(16).fill({ metric: { device: 'sda' }, values }) });
  expect(result).toHaveLength(16);
  for (const { values: shown } of result) {
    expect([shown[0], shown.at(-1)]).toEqual([values[0], values.at(-1)]);
    expect(shown.filter((point) => !Array.isArray(point))).toEqual([`[cut: ${360 - shown.length} of 359 items]`]);
  }
});

test('an object of many fields keeps both ends, and a short list beside long ones stays whole', () => {
  const hosts = Object.fromEntries(Array.from({ length: 5000 }, (_, at) => [`host${at}`, [1, 2, 3]]));
  const shown = cutToFit(hosts);
  expect(shown).toMatchObject({ host0: [1, 2, 3], host4999: [1, 2, 3] });
  expect(Object.keys(shown).filter(markIn)).toHaveLength(1);
});

test('a cut text fits, counts what is missing, and splits no mark and no character', () => {
  const piece = fc.constantFrom('word', ' ', '\n', '🚀', '[redacted: aws-key]', 'x'.repeat(70));
  fc.assert(
    fc.property(
      fc.array(piece, { minLength: 200, maxLength: 400 }),
      fc.integer({ min: 200, max: 900 }),
      (all, room) => {
        const text = all.join('');
        const shown = cutText(text, room);
        const [, head, missing, tail] = /^(.*)\[cut: ([\d,]+) of [\d,]+ characters\](.*)$/s.exec(shown);
        const end = head.endsWith('\n') ? tail.slice(1) : tail;
        expect(shown.length).toBeLessThanOrEqual(room);
        expect(text).toBe(head + text.substr(head.length, Number(missing.replace(',', ''))) + end);
        expect(shown.isWellFormed()).toBe(true);
        expect((head + end).replaceAll('[redacted: aws-key]', '')).not.toMatch(/[[\]]/);
      },
    ),
    SEEDED,
  );
});

test('whatever is cut holds a mark, and what fits is given back as it is', () => {
  fc.assert(
    fc.property(fc.array(fc.jsonValue({ maxDepth: 3 }), { maxLength: 60, size: 'max' }), (value) => {
      const shown = cutToFit(value, 1500);
      if (JSON.stringify(value).length <= 1500) expect(shown).toBe(value);
      else expect(markIn(JSON.stringify(shown))).toMatch(/^\[cut: /);
    }),
    SEEDED,
  );
});
