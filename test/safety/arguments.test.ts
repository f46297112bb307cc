import { expect, test } from 'vitest';
import { settleArguments } from '../../lib/safety/arguments.ts';
import { schemaFaults } from '../../lib/safety/schema-faults.ts';

const settling = (schema, value) => () =>
  settleArguments(
    { value },
    { type: 'object', properties: { value: schema } },
    { policy: { writes: false } },
    schemaFaults,
  );

test.each([
  [
    { items: { properties: { größe: { enum: ['s', 'm'] } } } },
    [{ größe: 'x' }],
    'value[0].größe: Instance does not match any of ["s","m"]',
  ],
  [{ required: ['a/b'] }, {}, 'value.a/b: is required'],
  [{ properties: { a: {} }, additionalProperties: false }, { a: 1, b: 2 }, 'value.b: is not allowed'],
])('a fault is named by its path alone (%#)', (schema, value, message) => {
  expect(settling(schema, value)).toThrow(expect.objectContaining({ message }));
});

test.each([
  ['a reference to another host', { $ref: 'https://schemas.example/id.json' }, 1],
  ['a pattern that would never end', { pattern: '^(a+)+$' }, `${'a'.repeat(60)}!`],
])('%s lets no call through', (_, schema, value) => {
  expect(settling(schema, value)).toThrow('could not be checked');
});
