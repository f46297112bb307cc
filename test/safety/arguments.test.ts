import { expect, test } from 'vitest';
import { settleArguments } from '../../lib/safety/arguments.ts';
import { refuseLookalikes } from '../../lib/safety/lookalikes.ts';
import { schemaFaults } from '../../lib/safety/schema-faults.ts';
import { shortenTimeout } from '../support/use.ts';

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
    'value[0].größe: must be one of ["s","m"]',
  ],
  [{ anyOf: [{ type: 'integer' }, { type: 'null' }] }, 'a', 'value: must be integer or null, not string'],
  [{ const: 'a' }, 'b', 'value: must be "a"'],
  [{ required: ['a/b'] }, {}, 'value.a/b: is required'],
  [{ properties: { a: {} }, additionalProperties: false }, { a: 1, b: 2 }, 'value.b: is not allowed'],
])('a fault is named by its path alone (%#)', (schema, value, message) => {
  expect(settling(schema, value)).toThrow(expect.objectContaining({ message }));
});

test('a pattern that would never end lets no call through', () => {
  shortenTimeout('validation');
  expect(settling({ pattern: '^(a+)+$' }, `${'a'.repeat(60)}!`)).toThrow('could not be checked');
});

test.each([
  [{ $ref: 'https://schemas.example/id.json' }, 1],
  [{ minimum: 0, exclusiveMinimum: true }, 1, 0],
  [{ minimum: 0, exclusiveMinimum: false }, 0, -1],
  [{ items: { type: 'string', enum: ['a'], nullable: true } }, [null], ['b']],
  [{ type: 'object', properties: null, required: null }, {}, 1],
  [{ properties: { a: { type: 'any', required: true } } }, { a: 1 }],
  [{ pattern: '\\A[\\w-.]+\\Z' }, 'a-b', 'a b'],
  [{ dependentRequired: { type: ['id'] } }, { type: 'a', id: 1, pattern: 'b' }, { type: 'a' }],
  [{ enum: ['a', null] }, null, 'b'],
])('the schema %j is read as its author means it', (schema, right, wrong = undefined) => {
  expect(settling(schema, right)()).toEqual({ value: right });
  if (wrong !== undefined) expect(settling(schema, wrong)).toThrow(/^value/);
});

test('a lookalike is refused in the values of a map', () => {
  const schema = { additionalProperties: { properties: { env: {} } } };
  expect(() => refuseLookalikes({ db: { env: 'test', ENV: 'prod' } }, schema)).toThrow('unknown argument ENV');
});
