import { Validator } from '@cfworker/json-schema';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { valueSchema } from '../../../cli/project/openapi/arguments.ts';
import { listKinds } from '../../../cli/project/openapi/document.ts';
import { compiled, INTEGER, json, listOf, objectOf, STRING } from '../../support/openapi.ts';
import { SEEDED } from '../../support/use.ts';

const portableSchema = (schema) => valueSchema({ place: { in: 'body' }, schema }, true);
const closed = (...args) => ({ ...objectOf(...args), additionalProperties: false });
const NULL = { type: 'null' };
const tree = objectOf({});
tree.properties.children = listOf(tree);
const pet = objectOf({ kind: STRING }, ['kind']);
pet.oneOf = [{ allOf: [pet, objectOf({ lives: INTEGER })] }, { allOf: [pet, objectOf({ bark: STRING })] }];

test.each([
  [{ ...STRING, title: 'A', example: 'b', format: 'uri', 'x-go-name': 'C' }, STRING],
  [
    { ...STRING, description: 'A [b](https://c).\n\nMore.', default: 'd' },
    { ...STRING, description: 'A b. (default: d)' },
  ],
  [{ ...STRING, nullable: true }, { anyOf: [STRING, NULL] }],
  [
    { type: ['integer', 'null'], minimum: 1, exclusiveMinimum: true },
    { anyOf: [{ ...INTEGER, exclusiveMinimum: 1 }, NULL] },
  ],
  [{ const: 'a' }, { ...STRING, enum: ['a'] }],
  [{ type: 'array' }, listOf({})],
  [{ oneOf: [STRING, { anyOf: [STRING, INTEGER] }] }, { anyOf: [STRING, INTEGER] }],
  [{ allOf: [objectOf({ a: STRING }, ['a']), objectOf({ b: INTEGER })] }, closed({ a: STRING, b: INTEGER }, ['a'])],
  [
    { ...STRING, pattern: '^[A-Z]+$' },
    { ...STRING, pattern: '^[A-Z]+$' },
  ],
  [{ ...STRING, pattern: '^([a-z]+)*$' }, STRING],
  [{ ...STRING, pattern: '(?i)a' }, STRING],
  [{ ...objectOf({ a: STRING }), patternProperties: { '^x-': STRING } }, objectOf({ a: STRING })],
  [{ ...objectOf({ a: STRING }), discriminator: 'a' }, objectOf({ a: STRING })],
  [tree, closed({ children: listOf({ type: 'object' }) })],
  [pet, closed({ kind: STRING, lives: INTEGER, bark: STRING }, ['kind'])],
])("a document's schema becomes one that every client accepts (%#)", (schema, portable) => {
  expect(portableSchema(schema)).toEqual(portable);
});

test.each([
  ['OpenAPI 3', { propertyName: 'type' }, (schemas) => ({ components: { schemas } })],
  ['Swagger 2', 'type', (definitions) => ({ definitions })],
])('in %s, a schema with a discriminator takes the fields of all that extend it', (_, discriminator, document) => {
  const Party = { ...objectOf({ type: STRING }, ['type']), discriminator };
  const Person = { allOf: [Party, objectOf({ login: STRING }, ['login'])] };
  const Admin = { allOf: [Person, objectOf({ level: INTEGER })] };
  const Bot = { allOf: [Party, objectOf({ app: STRING })] };
  listKinds(document({ Admin, Party, Person, Bot }));
  expect(portableSchema(Party)).toEqual(closed({ type: STRING, login: STRING, level: INTEGER, app: STRING }, ['type']));
  expect(portableSchema(Person)).toEqual(closed({ type: STRING, login: STRING, level: INTEGER }, ['type', 'login']));
  expect(portableSchema(Bot)).toEqual(closed({ type: STRING, app: STRING }, ['type']));
  const tool = compiled('POST /a', { requestBody: json(Party) }, { arguments: ['type', 'login'] });
  expect(tool.definition.inputSchema.required).toEqual(['type']);
});

test('a body with branches at its root gives plain arguments', () => {
  const oneOf = [objectOf({ a: STRING, b: STRING }, ['a', 'b']), objectOf({ a: STRING }, ['a']), listOf(STRING)];
  const { definition } = compiled('POST /a', { requestBody: json({ oneOf }) }, { arguments: ['a', 'b'] });
  expect(definition.inputSchema).toEqual(closed({ a: STRING, b: STRING }, ['a']));
});

test.each([
  ['allOf', (parts) => ({ allOf: parts })],
  ['oneOf', (parts) => ({ oneOf: parts })],
  ['properties', (parts) => objectOf({ ...parts })],
])('a schema that grows tenfold at each of 30 levels of %s stays small', (_, around) => {
  let schema = objectOf({ a: STRING });
  for (let level = 0; level < 30; level++) schema = around(Array(10).fill(schema));
  expect(JSON.stringify(portableSchema(schema)).length).toBeLessThanOrEqual(6000);
});

test('whatever a document holds, the result has only portable keywords and can validate', () => {
  const type = fc.constantFrom('string', 'integer', 'array', 'object', 'file', ['object', 'null']);
  const { schema } = fc.letrec((tie) => {
    const inner = fc.oneof({ maxDepth: 3 }, fc.boolean(), tie('schema'));
    const few = fc.array(inner, { maxLength: 2 });
    const any = fc.jsonValue({ maxDepth: 1 });
    const properties = fc.dictionary(fc.constantFrom('a', 'b[]', 'toString'), inner, { maxKeys: 2 });
    const keywords = {
      type,
      properties,
      items: inner,
      allOf: few,
      oneOf: few,
      not: inner,
      enum: any,
      required: any,
      pattern: any,
      maximum: any,
      nullable: any,
    };
    return { schema: fc.record(keywords, { requiredKeys: [] }) };
  });
  const holds = (declared) => {
    const portable = portableSchema(declared);
    expect(JSON.stringify(portable)).not.toMatch(/"(?:allOf|oneOf|not|nullable|b\[\])":|"type":(?:\[|"file")/);
    new Validator(portable).validate({ a: [1] });
  };
  fc.assert(fc.property(schema, holds), SEEDED);
});
