import { expect, test } from 'vitest';
import { guarded } from '../../../lib/services/openapi/word-guard.ts';
import { compiled, json, listOf, objectOf, STRING } from '../../support/openapi.ts';

const requestBody = json(
  objectOf({
    jql: STRING,
    text: STRING,
    promql: STRING,
    query: { type: 'object' },
    panels: listOf(objectOf({ title: STRING, where: STRING })),
  }),
);
const [READ, WRITE] = [{ writes: false }, { writes: true }];
const SYNTAX = 'project = HR OR text ~ "salary*"';

function send(options, name, value) {
  const {
    arguments: [argument],
    definition,
  } = compiled('POST /search', { requestBody }, { arguments: [name], ...options });
  return guarded(argument, value, definition.inputSchema.properties[name]);
}

test.each([
  ['jql', SYNTAX],
  ['promql', 'up{job=~".+"}'],
  ['query', { query_string: { query: SYNTAX } }],
  ['panels', [{ title: 'Pay', where: SYNTAX }]],
])('query syntax in the field %s of a body is refused, unless it is raw', (name, value) => {
  for (const options of [READ, WRITE]) {
    expect(() => send(options, name, value)).toThrow(`${name} must be plain words`);
    expect(send({ ...options, raw: [name] }, name, value)).toEqual(value);
  }
});

test("a search in a read's body is reduced to words, as in a query", () => {
  expect([send(READ, 'jql', 'disk, full?'), send(READ, 'text', 'disk, full?')]).toEqual(['disk full', 'disk full']);
});

test("nothing in a write's body is reduced, and its prose is not guarded", () => {
  const panels = [{ title: SYNTAX, where: '' }];
  expect([send(WRITE, 'jql', 'disk,full'), send(WRITE, 'text', SYNTAX), send(WRITE, 'panels', panels)]).toEqual([
    'disk,full',
    SYNTAX,
    panels,
  ]);
});

test('a setting that is named for a search product is no query, unless it says so', () => {
  const values = [{ elasticsearch: { url: 'http://es:9200' }, OPENSEARCH: 'http://os:9200' }];
  expect(send(WRITE, 'panels', values)).toEqual(values);
  for (const name of ['elasticsearchQuery', 'opensearch_text', 'savedSearch']) {
    expect(() => send(WRITE, 'panels', [{ [name]: SYNTAX }])).toThrow('must be plain words');
  }
});
