import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileTool } from '../../../cli/project/openapi/compile-service.ts';
import { listOperations } from '../../../cli/project/openapi/operations.ts';
import { Failure } from '../../../lib/core/failure.ts';
import { schemaFaults } from '../../../lib/safety/schema-faults.ts';
import { buildRequest } from '../../../lib/services/openapi/request.ts';
import { guarded } from '../../../lib/services/openapi/word-guard.ts';
import { compiled, INTEGER, inPath, inQuery, json, listOf, objectOf, STRING } from '../../support/openapi.ts';
import { SEEDED } from '../../support/use.ts';

const RGB = objectOf({ R: INTEGER, G: INTEGER });
const [LIST, OBJECT] = [['blue', 'black'], { R: 100, G: 200 }];
const PIECES = [
  '.',
  '..',
  '/',
  '\\',
  '%2e',
  '%',
  '?',
  '#',
  '&',
  '=',
  ';',
  ',',
  '+',
  ' ',
  '\n',
  '[',
  ']',
  '．',
  ':',
  '*',
  '"',
  '(',
  '-',
  'OR',
  'ab',
  'é',
  '$&',
  '{id}',
];
const text = fc.oneof(fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 4 }), fc.string({ unit: 'grapheme' }));

/** What `work` gives, or `undefined` if it refuses its input. */
function unlessRefused(work) {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
  }
}
const urlOf = (tool, args) => unlessRefused(() => new URL(`https://api.example/v1${buildRequest(tool, args).target}`));

test.each([
  [{ schema: listOf(STRING) }, LIST, 'c=blue&c=black'],
  [{ schema: listOf(STRING), explode: false }, LIST, 'c=blue,black'],
  [{ schema: listOf(STRING), explode: false }, [], undefined],
  [{ schema: listOf(STRING), style: 'spaceDelimited' }, LIST, 'c=blue%20black'],
  [{ schema: listOf(STRING), style: 'pipeDelimited' }, LIST, 'c=blue%7Cblack'],
  [{ schema: RGB }, OBJECT, 'R=100&G=200'],
  [{ schema: RGB, explode: false }, OBJECT, 'c=R,100,G,200'],
  [{ schema: RGB, style: 'deepObject' }, OBJECT, 'c%5BR%5D=100&c%5BG%5D=200'],
  [json(RGB), { R: 1 }, 'c=%7B%22R%22%3A1%7D'],
  [{ schema: { type: 'boolean' } }, false, 'c=false'],
  [listOf(STRING), LIST, 'c=blue,black'],
  [{ ...listOf(STRING), collectionFormat: 'multi' }, LIST, 'c=blue&c=black'],
  [{ ...listOf(STRING), collectionFormat: 'tsv' }, LIST, 'c=blue%09black'],
])('a query parameter is written as its document says (%#)', (declared, c, query) => {
  const tool = compiled('GET /a', { parameters: [{ name: 'c', in: 'query', ...declared }] }, { arguments: ['c'] });
  expect(buildRequest(tool, { c }).target.split('?')[1]).toBe(query);
});

test.each([
  ['/projects/{id}/', '/projects/a%3Ab/'],
  ['/jobs/{id}:cancel', '/jobs/a%3Ab:cancel'],
  ['/pulls/{id}.json#second', '/pulls/a%3Ab.json'],
])('%s keeps its own characters, and encodes those of an argument', (path, target) => {
  expect(buildRequest(compiled(`GET ${path}`, {}, { arguments: ['id'] }), { id: 'a:b' }).target).toBe(target);
});

test('a fixed value may hold a slash, and is still one segment', () => {
  expect(buildRequest(compiled('GET /p/{id}', {}, { fixed: { id: 'acme/ops' } }), { id: 'acme/ops' }).target).toBe(
    '/p/acme%2Fops',
  );
});

test('a path argument arrives whole as one segment, or is refused', () => {
  const tool = compiled('GET /a/{id}/b/{other}', {}, { arguments: ['id', 'other'] });
  let sent = 0;
  const holds = (id, other) => {
    const url = urlOf(tool, { id, other });
    if (!url) return;
    sent++;
    expect(url.search + url.hash).toBe('');
    // As a server that decodes before it splits would read it.
    expect(decodeURIComponent(url.pathname).split(/[/\\]/)).toEqual(['', 'v1', 'a', id, 'b', other]);
  };
  fc.assert(fc.property(text, text, holds), SEEDED);
  expect(sent).toBeGreaterThan(30);
});

test('query arguments arrive as they were given, and never add a parameter or change a fixed one', () => {
  const parameters = [
    inQuery('where[team]'),
    inQuery('one'),
    inQuery('many', listOf(STRING)),
    inQuery('csv', listOf(STRING), { explode: false }),
    inQuery('where', { type: 'object' }, { style: 'deepObject' }),
  ];
  const tool = compiled(
    'GET /a',
    { parameters },
    { fixed: { 'where[team]': 'ops' }, arguments: ['one', 'many', 'csv', 'where'] },
  );
  const few = fc.array(text, { minLength: 1, maxLength: 2 });
  let sent = 0;
  const holds = (one, many, csv, key) => {
    const url = urlOf(tool, { where_team: 'ops', one, many, csv, where: { [key]: one } });
    expect(url === undefined).toBe(key === 'team' || /[[\]]/.test(key) || csv.some((item) => item.includes(',')));
    if (!url) return;
    sent++;
    const expected = [
      ['where[team]', 'ops'],
      ['one', one],
      ...many.map((item) => ['many', item]),
      ['csv', csv.join()],
      [`where[${key}]`, one],
    ];
    expect([...url.searchParams]).toEqual(expected);
  };
  fc.assert(fc.property(text, few, few, fc.oneof(text, fc.constant('team')), holds), SEEDED);
  expect(sent).toBeGreaterThan(30);
});

test.each(['terms', 'names'])('what passes the guard for %s holds no query syntax', (guard) => {
  const holds = (value) => {
    const passed = unlessRefused(() => guarded({ name: 'q', guard }, value, STRING)) ?? '';
    expect(passed).not.toMatch(/[*":()[\]&=;\\\n]|(?:^| )-(?!\d)| OR |^OR | OR$/);
  };
  fc.assert(fc.property(text, holds), { ...SEEDED, numRuns: 1000 });
});

test.each([
  '7',
  'v1.2',
  'kind/bug,ops',
  'a+b@c.example',
  'good first issue',
  '-1h',
  '09:30',
  '2026-01-05T09:00:00+01:00',
])('the name %j passes the guard unchanged', (name) =>
  expect(guarded({ name: 'by', guard: 'names' }, [name], {})).toEqual([name]),
);

test.each(['-created', '+name,-id', 'name:desc'])('%j passes as an order, and as nothing else', (order) => {
  for (const name of ['sort', 'ordering', 'orderBy']) expect(guarded({ name, guard: 'names' }, order, {})).toBe(order);
  expect(() => guarded({ name: 'author', guard: 'names' }, order, {})).toThrow('plain words');
});

test.each([[['a', 'b*']], [{ a: { b: 'c OR d' } }], [{ $ne: 1 }]])('the guard reaches inside %j', (value) => {
  expect(() => guarded({ name: 'by', guard: 'names' }, value, {})).toThrow('by must be plain words');
});

test.each(['terms', 'names'])('a refusal by the guard for %s points to raw', (guard) => {
  const refusal = expect.objectContaining({ hint: expect.stringContaining('list filter under "raw"') });
  expect(() => guarded({ name: 'filter', guard }, 'team="oncall"', STRING)).toThrow(refusal);
});

test('an argument cannot make the path of another operation', () => {
  const format = inPath('format', { ...STRING, enum: ['patch', 'zip'] });
  const paths = {
    '/things/{id}': { get: {} },
    '/things/{id}.diff': { get: {} },
    '/things/{id}:purge': { post: {} },
    '/things/{id}.{format}': { get: { parameters: [format] } },
    '/things/{from}...{to}': { get: {} },
    '/things/by-{name}': { get: {} },
    '/things/mine/': { get: {} },
  };
  const operations = listOperations({ root: { paths } });
  const [thing, diff] = operations
    .slice(0, 2)
    .map((one) => compileTool('t', { arguments: ['id'] }, one, { operations, maxDescription: 280 }));
  for (const id of ['1.diff', '1.DIFF', '1:purge', 'a.b.zip', 'a...b', 'by-me', 'mine']) {
    expect(() => buildRequest(thing, { id }), id).toThrow('the path of another operation');
  }
  for (const id of ['1', 'v1.2', 'diff', 'a:b', '1.diffs']) expect(urlOf(thing, { id }), id).toBeDefined();
  expect(buildRequest(diff, { id: '1' }).target).toBe('/things/1.diff');
});

test('a route that a document spells twice is not another operation', () => {
  const operations = listOperations({
    root: { paths: { '/{basehead}': { get: {} }, '/{base}...{head}': { get: {} } } },
  });
  const tool = compileTool('t', { arguments: ['basehead'] }, operations[0], { operations, maxDescription: 280 });
  expect(buildRequest(tool, { basehead: 'main...dev' }).target).toBe('/main...dev');
});

test('a header is one line', () => {
  const tool = compiled(
    'GET /a',
    { parameters: [{ name: 'From', in: 'header', schema: STRING }] },
    { arguments: ['From'] },
  );
  expect(buildRequest(tool, { From: 'a@b.example' }).headers.from).toBe('a@b.example');
  expect(() => buildRequest(tool, { From: 'a\r\nSudo: root' })).toThrow('one line');
});

test('fixed and chosen fields of one object meet in the body', () => {
  const requestBody = json(objectOf({ incident: objectOf({ type: STRING, title: STRING }, ['type', 'title']) }));
  const tool = compiled(
    'POST /a',
    { requestBody },
    { fixed: { 'incident.type': 'page' }, arguments: ['incident.title'] },
  );
  expect(JSON.parse(buildRequest(tool, { 'incident.type': 'page', 'incident.title': 'Down' }).body.text)).toEqual({
    incident: { type: 'page', title: 'Down' },
  });
});

test('a body that is not an object is the argument `body`', () => {
  const tool = compiled('PUT /a', { requestBody: json(listOf(INTEGER)) }, { arguments: ['body'] });
  expect(buildRequest(tool, { body: [1] }).body.text).toBe('[1]');
  expect(buildRequest(tool, {}).body).toBeUndefined();
});

test('a form is written by its encoding', () => {
  const type = 'application/x-www-form-urlencoded';
  const form = { schema: objectOf({ name: STRING, c: RGB }), encoding: { c: { style: 'deepObject' } } };
  const tool = compiled('POST /a', { requestBody: { content: { [type]: form } } }, { arguments: ['name', 'c'] });
  expect(buildRequest(tool, { name: 'a&b', c: { R: 1 } }).body).toEqual({ type, text: 'name=a%26b&c%5BR%5D=1' });
});

const patching = (types, schema, names = ['body']) => {
  const content = Object.fromEntries(types.map((type) => [`application/${type}`, { schema }]));
  return compiled('PATCH /a', { requestBody: { content } }, { arguments: names });
};
const [JSON_PATCH, MERGE, STRATEGIC] = ['json-patch+json', 'merge-patch+json', 'strategic-merge-patch+json'];
const STEPS = [{ op: 'replace', path: '/size', value: 2 }];

test.each([
  [[JSON_PATCH, MERGE], { size: 2 }, MERGE],
  [[JSON_PATCH, MERGE], STEPS, JSON_PATCH],
  [['apply-patch+yaml', JSON_PATCH, MERGE, STRATEGIC], { size: 2 }, STRATEGIC],
  [[JSON_PATCH, 'json'], { size: 2 }, 'json'],
  [[JSON_PATCH], STEPS, JSON_PATCH],
])('a PATCH that offers %j takes %j, and sends it as %s', (types, body, type) => {
  for (const schema of [{ type: 'object' }, { properties: { size: { type: 'integer' } } }]) {
    const tool = patching(types, schema);
    expect(schemaFaults(tool.definition.inputSchema, { body })).toEqual([]);
    expect(buildRequest(tool, { body }).body).toEqual({ type: `application/${type}`, text: JSON.stringify(body) });
  }
});

test('the named fields of a PATCH go as a merge patch', () => {
  const tool = patching([JSON_PATCH, MERGE], { properties: { size: { type: 'integer' } } }, ['size']);
  expect(buildRequest(tool, { size: 2 }).body).toEqual({ type: `application/${MERGE}`, text: '{"size":2}' });
});

test("a credential that the document lists as a parameter is left to the service's own", () => {
  const token = { name: 'token', in: 'query', required: true, description: 'Authentication token. Requires a scope.' };
  expect(buildRequest(compiled('GET /a', { parameters: [token] }), {}).target).toBe('/a');
  expect(() => compiled('GET /a', { parameters: [{ ...token, description: 'The invite.' }] })).toThrow('needs token');
});
