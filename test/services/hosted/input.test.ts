import { expect, it } from 'vitest';
import * as z from 'zod';
import { parseInput } from '../../../lib/services/hosted/input.ts';
import { shownSchema } from '../../../lib/services/hosted/listing.ts';

const named = z.object({ name: z.string() }).meta({ id: 'Named' });
const numbered = z.object({ number: z.int() });

it('shows the arguments of a schema that has an id', () => {
  expect(shownSchema(named)).toMatchObject({ properties: { name: { type: 'string' } }, required: ['name'] });
  expect(Object.keys(shownSchema(z.union([named, numbered])).properties)).toEqual(['name', 'number']);
});

it.each([1000, 8080, '2024-01-01', 'deadbeef', false, ['a'], { at: 1999 }])('shows the fixed default %j', (value) => {
  const { a, b } = shownSchema(
    z.object({ a: z.any().default(value).describe('A'), b: z.any().prefault(value) }),
  ).properties;
  expect([a.default, b.default]).toEqual([value, value]);
});

it.each([
  Date.now,
  () => new Date().getDay(),
  () => Math.random() < 0.5,
  () => ({ key: crypto.randomUUID() }),
  () => process.env.HOME,
])('shows no default that may change (%#)', (compute) => {
  const any = z.any();
  const input = z.object({ a: any.default(compute).describe('A'), b: any.prefault(compute), c: any.catch(compute) });
  expect(JSON.stringify(shownSchema(input))).not.toContain('default');
});

it('lists a pattern only if JSON Schema would read it as zod does', () => {
  const listed = (pattern) => shownSchema(z.object({ a: z.string().regex(pattern) })).properties.a.pattern;
  expect([/^a+$/, /^a+$/i, /^[\w-.]+$/].map(listed)).toEqual(['^a+$', undefined, undefined]);
});

it('names the wrong argument of a union', async () => {
  await expect(parseInput(z.union([named, numbered]), { number: 'one' })).rejects.toThrow(/^number: .*expected number/);
});
