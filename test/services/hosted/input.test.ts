import { Validator } from '@cfworker/json-schema';
import { expect, it } from 'vitest';
import * as z from 'zod';
import { parseInput } from '../../../lib/services/hosted/input.ts';
import { inputSchemaOf } from '../../../lib/services/hosted/listing.ts';

const named = z.object({ name: z.string() }).meta({ id: 'Named' });
const numbered = z.object({ number: z.int() });

it('shows the arguments of a schema that has an id', () => {
  expect(inputSchemaOf(named)).toMatchObject({ properties: { name: { type: 'string' } }, required: ['name'] });
  expect(Object.keys(inputSchemaOf(z.union([named, numbered])).properties)).toEqual(['name', 'number']);
});

it.each([1000, 8080, '2024-01-01', 'deadbeef', false, ['a'], { at: 1999 }])('shows the fixed default %j', (value) => {
  const { a, b } = inputSchemaOf(
    z.object({ a: z.any().default(value).describe('A'), b: z.any().prefault(value) }),
  ).properties;
  expect([a.default, b.default]).toEqual([value, value]);
});

it.each([Date.now, () => new Date().getDay(), () => Math.random() < 0.5, () => ({ key: crypto.randomUUID() })])(
  'shows no default that a function gives (%#)',
  (compute) => {
    const any = z.any();
    const input = z.object({ a: any.default(compute).describe('A'), b: any.prefault(compute), c: any.catch(compute) });
    expect(JSON.stringify(inputSchemaOf(input))).not.toContain('default');
  },
);

it.each([
  [z.coerce.number().int().max(9).describe('A').default(1), '5', 10],
  [z.coerce.string(), 5, []],
  [z.enum(['a']).catch('a'), 'b'],
  [z.preprocess((text) => String(text).split(','), z.array(z.string())), 'a,b'],
  [z.string().regex(/^inc-\d+$/i), 'INC-1', 1],
  [z.string().regex(/^[\w-.]+_$/), 'a.b_', 1],
  [
    z
      .string()
      .trim()
      .toLowerCase()
      .regex(/^[a-z]+$/),
    ' Ab ',
    1,
  ],
  [
    z
      .string()
      .regex(/^[a-z]+$/)
      .trim(),
    'ab',
    'A',
  ],
  [z.email(), 'a@example.com', 'a'],
])('the listed schema allows what zod does (%#)', (a, good, bad) => {
  const input = z.object({ a });
  const validator = new Validator(inputSchemaOf(input), '2020-12');
  expect([input.safeParse({ a: good }).success, validator.validate({ a: good }).valid]).toEqual([true, true]);
  if (bad !== undefined) expect(validator.validate({ a: bad }).valid).toBe(false);
});

it('names the wrong argument of a union', async () => {
  await expect(parseInput(z.union([named, numbered]), { number: 'one' })).rejects.toThrow(/^number: .*expected number/);
});
