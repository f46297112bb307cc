import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Failure } from '../../../lib/core/failure.ts';
import { guardQuery } from '../../../lib/safety/query-guard.ts';
import { ids, ownStack, SEEDED, sharedStack } from '../../support/use.ts';

const QUERY_ERROR = 'query must be 1-64 letters, numbers, spaces, or hyphens';
const stack = sharedStack({ settings: { NOTES_RATE_LIMIT: '1000' } });
const search = (args, on = stack) => on.call('search_notes_tool', args);
const refusal = (error) => ({ isError: true, value: { error, hint: expect.stringMatching(/\w/) } });

test('a search gives the note whole', async () => {
  const { value, structuredContent, _meta } = await search({ query: 'deploy', owner: 'oncall', limit: 5 });
  expect(value).toEqual([{ id: 'n2', owner: 'oncall', title: 'deploy window', body: 'Fridays are frozen' }]);
  expect(structuredContent.total).toBe(1);
  expect(_meta).toBeUndefined();
});

test.each(
  [
    ...['title:* OR body:*', 'owner=oncall; DROP TABLE notes', '', 'a'.repeat(65), ' ', '-', 'OR', 'a', 'deploy\n'],
    ...[
      '"deploy"',
      'dep*',
      'a:b',
      'deploy\u0000',
      'deploy\t',
      '(deploy)',
      'NOT OR',
      'ＯＲ',
      7,
      null,
      ['deploy'],
      { $ne: 1 },
    ],
  ].map((query) => [query]),
)('the query %j is refused', async (query) => {
  expect(await search({ query })).toMatchObject(refusal(QUERY_ERROR));
});

test.each([
  ...["who's on call?", 'who’s on call?', 'alertmanager.yaml', 'node_filesystem_free_bytes', 'Bergström'],
  ...['error: disk full', '#ops', '@oncall', 'ci/cd', '障', 'сбой', 'a'.repeat(64), '𠀀'.repeat(64)],
])('the query %j is accepted', async (query) => {
  expect((await search({ query })).isError).toBeUndefined();
});

test.each(['NOT deploy', '-deploy', 'deploy OR', 'DEPLOY'])('%j finds the same as deploy', async (query) => {
  expect(ids(await search({ query }))).toEqual(['n2']);
});

test('the strict rule takes ASCII words alone, and its hint says so', async () => {
  const strict = await ownStack({ settings: { NOTES_QUERY_RULE: 'strict' } });
  expect(ids(await search({ query: 'on-call pager' }, strict))).toEqual(['n1']);
  for (const query of ['Bergström', 'a.b c', "who's"]) {
    expect((await search({ query }, strict)).value).toEqual({
      error: QUERY_ERROR,
      hint: expect.stringContaining('ASCII'),
    });
  }
});

test('an owner is read in any letter case, and null or empty is no filter', async () => {
  const list = async (owner) => ids(await stack.call('list_notes_tool', { owner, limit: null, cursor: null }));
  expect(await list('OnCall')).toEqual(['n1', 'n2']);
  expect(await list(null)).toEqual(['n1', 'n2', 'n3']);
  expect(await list('')).toEqual(['n1', 'n2', 'n3']);
});

test.each([['finance'], ['*'], [['oncall']], [0], [false]])('the owner %j is refused', async (owner) => {
  expect(await search({ query: 'deploy', owner })).toMatchObject(refusal('owner is not on the allowlist'));
  expect(await stack.call('list_notes_tool', { owner })).toMatchObject(refusal('owner is not allowed'));
});

test('an unknown argument is refused by name', async () => {
  expect(await search({ query: 'deploy', ownr: 'oncall' })).toMatchObject(refusal('unknown argument ownr'));
});

test('an argument that a client adds by itself is dropped, and an optional one sent as "null" is absent', async () => {
  expect(
    ids(await search({ query: 'deploy', toolCallId: 'call_1', owner: 'null', limit: 'null', cursor: 'null' })),
  ).toEqual(['n2']);
});

test('an owner that is off the allowlist cannot be read, though granted', async () => {
  const narrow = await ownStack({ settings: { NOTES_OWNER_ALLOWLIST: 'oncall' } });
  expect(await narrow.call('get_note_tool', { note_id: 'n3' })).toMatchObject(refusal('not found'));
  expect(ids(await narrow.call('list_notes_tool'))).toEqual(['n1', 'n2']);
  expect(ids(await search({ query: 'bastion' }, narrow))).toEqual([]);
});

describe('the limit', () => {
  const notes = Array.from({ length: 130 }, (_, n) => ({
    id: `a${n}`,
    owner: 'oncall',
    title: 'deploy',
    body: `step ${n}`,
  }));

  test.each([0, -1, '0', 0.5])('%j is refused', async (limit) => {
    expect(await search({ query: 'deploy', limit })).toMatchObject(refusal('limit must be at least 1'));
  });

  test.each([
    [{}, 9999, 20],
    [{}, '3', 3],
    [{ NOTES_MAX_RESULTS: '500' }, 9999, 100],
  ])('under %o, %j gives %i notes', async (settings, limit, count) => {
    const many = await ownStack({ notes, settings });
    expect((await search({ query: 'deploy', limit }, many)).value).toHaveLength(count);
    expect((await many.call('list_notes_tool', { limit })).value).toHaveLength(count);
  });
});

test.each(['words', 'strict'])('whatever string comes in, the %s rule gives plain terms or refuses', (rule) => {
  const piece = fc.oneof(
    fc.constantFrom(
      'OR',
      'not',
      'AND',
      ' ',
      ' ',
      '-',
      ':',
      ': ',
      '*',
      '.',
      '/',
      'title',
      'ＯＲ',
      '℀',
      'O\u034fR',
      '⑴',
      '障',
    ),
    fc.string({ unit: 'binary', maxLength: 2 }),
    fc.stringMatching(/^[a-z0-9]{1,6}$/),
  );
  let accepted = 0;
  const property = fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
    let terms;
    try {
      terms = guardQuery(pieces.join(''), rule);
    } catch (error) {
      return error instanceof Failure && error.message === QUERY_ERROR;
    }
    accepted++;
    return (
      terms.length > 0 && terms.every((term) => /^[\p{L}\p{M}\p{N}]+$/u.test(term) && !/^(and|or|not)$/i.test(term))
    );
  });
  fc.assert(property, { ...SEEDED, numRuns: 5000 });
  expect(accepted).toBeGreaterThan(500);
});
