import { expect, test } from 'vitest';
import { createRedactor } from '../../../lib/safety/redact/redactor.ts';
import { keepFields } from '../../../lib/services/openapi/fields.ts';
import { nextPage } from '../../../lib/services/openapi/next-page.ts';
import { pageSigns } from '../../../lib/services/openapi/page-signs.ts';
import { buildRequest } from '../../../lib/services/openapi/request.ts';
import { compiled, INTEGER, inQuery, json, listOf, objectOf, STRING } from '../../support/openapi.ts';

const TWO = [{ id: 'a' }, { id: 'b' }];
const link = (query, rest = 'rel="next"') => ({
  link: `<https://inner.example/a?page=1>; rel="first", <https://inner.example/a?${query}>; ${rest}`,
});
const NUMBERS = { page: INTEGER, limit: INTEGER };
const OFFSETS = { offset: INTEGER, limit: INTEGER };

test.each([
  ['a Link', NUMBERS, { limit: 2 }, link('limit=2&page=2'), TWO, '{"page":2}'],
  ['a Link with no next page', NUMBERS, { limit: 2 }, link('page=1', 'rel="prev"'), TWO, undefined],
  ['a Link to no results', { cursor: STRING }, {}, link('cursor=0:2:0', 'rel="next"; results="false"'), TWO, undefined],
  ['a Link by an unusual name', { since: INTEGER }, {}, link('since=46'), TWO, '{"since":46}'],
  ['a URL', { page: INTEGER }, {}, {}, { next: 'https://inner.example/a?page=2', results: TWO }, '{"page":2}'],
  ['a link object', { page: INTEGER }, {}, {}, { _links: { next: { href: '/a?page=2' } }, rows: TWO }, '{"page":2}'],
  [
    'a nested cursor',
    { cursor: STRING },
    {},
    {},
    { data: TWO, response_metadata: { next_cursor: 'dX=' } },
    '{"cursor":"dX="}',
  ],
  ['an empty cursor', { cursor: STRING, limit: INTEGER }, { limit: 2 }, {}, { data: TWO, next_cursor: '' }, undefined],
  ['an echoed cursor', { cursor: STRING }, { cursor: 'x' }, {}, { data: TWO, cursor: 'x' }, undefined],
  [
    'a flag and an offset',
    OFFSETS,
    { offset: 4 },
    {},
    { incidents: TWO, more: true, offset: 4, total: null },
    '{"offset":6}',
  ],
  [
    'a flag and the last id',
    { starting_after: STRING },
    {},
    {},
    { data: TWO, has_more: true },
    '{"starting_after":"b"}',
  ],
  ['a flag that says no', OFFSETS, { limit: 2 }, {}, { incidents: TWO, more: false }, undefined],
  ['a total that is not reached', { startAt: INTEGER }, {}, {}, { issues: TWO, total: 3 }, '{"startAt":2}'],
  ['a total that is reached', NUMBERS, { page: 2, limit: 2 }, { 'x-total-count': '4' }, TWO, undefined],
  ['a full page and no total', OFFSETS, { limit: 2 }, {}, { rows: TWO, total: null }, '{"offset":2}'],
  [
    'a full page, counted from 0',
    { page: { ...INTEGER, default: 0 }, size: { ...INTEGER, default: 2 } },
    {},
    {},
    TWO,
    '{"page":1}',
  ],
  ...[
    { description: 'Which page you want. Starts at zero.' },
    { description: 'The page to access (base 0).' },
    { description: 'Set it to a number, with `0` being the first page.' },
    { description: 'Zero-based page index.' },
    { minimum: 0 },
    { example: 0 },
  ].map((said) => [
    `a full page, and ${JSON.stringify(said)}`,
    { page_number: { ...INTEGER, ...said }, limit: INTEGER },
    { limit: 2 },
    {},
    TWO,
    '{"page_number":1}',
  ]),
  ['a reply that calls itself page 0', NUMBERS, {}, {}, { rows: TWO, meta: { page: 0, total: 5 } }, '{"page":1}'],
  ['a page 0 that was asked for', NUMBERS, { page: 0 }, {}, { rows: TWO, total: 3 }, '{"page":1}'],
  ['the object that holds the records', NUMBERS, {}, {}, { found: { rows: TWO, paging: { pages: 3 } } }, '{"page":2}'],
  ['the id of the next log', { startAt: STRING }, {}, {}, { logs: TWO, nextLogId: 'c' }, '{"startAt":"c"}'],
  ['a header', { cursor: STRING }, {}, { 'x-next-cursor': 'c' }, TWO, '{"cursor":"c"}'],
  ['a header left empty', NUMBERS, { limit: 2 }, { 'x-next-page': '' }, TWO, undefined],
  ['a wrapped token', { next: STRING }, {}, {}, { data: { rows: TWO, next_token: 'dX=' } }, '{"next":"dX="}'],
  ['a count of pages', NUMBERS, {}, {}, { errors: [], rows: TWO, total_pages: 2 }, '{"page":2}'],
  ['a count of pages that is reached', NUMBERS, { page: 2, limit: 2 }, {}, { rows: TWO, total_pages: 2 }, undefined],
  ['a short page', NUMBERS, { limit: 3 }, {}, TWO, undefined],
  ['a record with a field named next', {}, {}, {}, { next: 'review', steps: TWO }, undefined],
])('the next page is known from %s', (_, schemas, args, headers, reply, change) => {
  const parameters = Object.entries(schemas).map(([name, schema]) => inQuery(name, schema));
  const tool = compiled('GET /a', { parameters }, { arguments: Object.keys(schemas) });
  const said = nextPage(tool, args, buildRequest(tool, args).target, pageSigns(headers, reply));
  expect(said).toBe(change && `For the next page, repeat the call with ${change}.`);
});

test.each(['cursor', 'next_token', 'pagingToken', 'startToken', '$skiptoken'])('redaction spares a %s', (name) => {
  const tool = compiled('GET /a', { parameters: [inQuery(name)] }, { arguments: [name] });
  const next = 'CiAKGjBpNDd2Nmp2Zml2cXRwYjBpOXA4Zm9vYmFy==';
  expect(createRedactor([])(nextPage(tool, {}, '/a', pageSigns({}, { rows: TWO, next })))).toContain(next);
});

test('a long id keeps its digits in the call for the next page', () => {
  const tool = compiled('GET /a', { parameters: [inQuery('since', INTEGER)] }, { arguments: ['since'] });
  const signs = pageSigns({ link: '</a?since=1234567890123456789>; rel="next"' }, TWO);
  expect(nextPage(tool, {}, '/a', signs)).toContain('{"since":"1234567890123456789"}');
});

test('a tool that has no argument for the next page says that there is more', () => {
  const tool = compiled(
    'GET /a',
    { parameters: [inQuery('page', INTEGER), inQuery('state')] },
    { arguments: ['state'] },
  );
  expect(nextPage(tool, {}, '/a', pageSigns(link('page=2&state=open'), TWO))).toMatch(/^There is more, but/);
});

const RECORD = { id: 1, name: 'a', key: 'k', tags: [{ id: 2, name: 't' }] };
const record = objectOf({
  id: INTEGER,
  name: STRING,
  key: STRING,
  tags: listOf(objectOf({ id: INTEGER, name: STRING })),
});

test.each([
  ['a record', record, ['id', 'tags.name'], RECORD, { id: 1, tags: [{ name: 't' }] }],
  ['a list', listOf(record), ['name'], [RECORD], [{ name: 'a' }]],
  ['a wrapped record', objectOf({ item: record }), ['id'], { item: RECORD }, { item: { id: 1 } }],
  [
    'a wrapped list',
    objectOf({ name: STRING, total: INTEGER, rows: listOf(record) }),
    ['id', 'name', 'total'],
    { name: 'list', total: 1, rows: [RECORD] },
    { total: 1, rows: [{ id: 1, name: 'a' }] },
  ],
  [
    'a wrapped list with no schema',
    undefined,
    ['id'],
    { ok: true, meta: { key: 'k' }, rows: [RECORD] },
    { rows: [{ id: 1 }] },
  ],
  [
    'a wrapper that has one of them, with no schema',
    undefined,
    ['id'],
    { id: 7, ok: true, items: [RECORD] },
    { id: 7, items: [{ id: 1 }] },
  ],
  [
    'a list wrapped twice, with no schema',
    undefined,
    ['id'],
    { data: { n: 1, items: [RECORD] } },
    { data: { items: [{ id: 1 }] } },
  ],
  ['a described record that holds a list', record, ['name'], RECORD, { name: 'a' }],
  ['a value where an object was promised', undefined, ['id', 'key.part'], { id: 1, key: 'k' }, { id: 1 }],
])('only `fields` are kept of %s', (_, schema, fields, reply, kept) => {
  expect(keepFields(reply, compiled('GET /a', { responses: { 200: json(schema) } }, { fields }).fields)).toEqual(kept);
});

test('`fields` do not hide that the data is incomplete', () => {
  const { fields } = compiled('GET /a', {}, { fields: ['data.name'] });
  expect(keepFields({ data: [RECORD], warnings: ['a shard is down'], errors: [] }, fields)).toEqual({
    data: [{ name: 'a' }],
    warnings: ['a shard is down'],
  });
});

test.each([
  { errcode: 40001, errmsg: 'invalid credential' },
  { result: 'error', msg: 'no such stream' },
  { code: 403, message: 'no access', data: [] },
  { Error: 'no such host' },
])('`fields` do not hide why %j has none of them', (reply) => {
  const { fields } = compiled('GET /a', {}, { fields: ['name'] });
  expect(keepFields({ ...reply, owner: 'ana' }, fields)).toEqual(reply);
  expect(keepFields({ ...reply, name: 'a' }, fields)).toEqual({ name: 'a' });
});
