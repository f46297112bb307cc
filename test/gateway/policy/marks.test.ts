import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ExactNumber, stringifyJson, withExactNumbers } from '../../../lib/core/json.ts';
import { toolCall } from '../../support/events.ts';
import { FAKE_KEY, SEEDED } from '../../support/use.ts';
import { documentStack, KINDS } from './documents.ts';

const { stack, upstream } = documentStack();
const exactly = (text) => withExactNumbers(JSON.parse(text), text);
const base64 = (text) => Buffer.from(text).toString('base64');

/** As a model does it, which copies text and so keeps every digit. */
async function call(service, name, args) {
  const { json } = await stack.send(stringifyJson(toolCall(name, args)), { service });
  return { isError: json.result.isError, value: exactly(json.result.content[0].text) };
}

const sensitive = fc.constantFrom(
  'ask ana.silva@example.org first',
  `key ${FAKE_KEY}`,
  'password: Zk4vR8mQx2Lp9Tw',
  '{"password":"Zk4vR8mQx2Lp9Tw"}',
  base64(`DB_PASSWORD=Zk4vR8mQx2Lp9Tw\nAWS_KEY=${FAKE_KEY}\n`),
);
const longInteger = fc.bigInt(2n ** 53n, 2n ** 64n).map(String);
const plain = fc.oneof(
  fc.string({ unit: 'grapheme-composite', maxLength: 12 }),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map((number) => number + 0),
  fc.constantFrom(null, true, 'null', '', '[a: b]'),
);
const altered = fc.oneof(
  sensitive,
  fc.constantFrom('\ufeffport: 80', 'soft\u00adhyphen', '\x1b[31mred', 'a\0b', '{"in":"a\\u200bb"}', '\ud800'),
  fc.string({ unit: 'binary', maxLength: 12 }),
  longInteger,
  longInteger.map((digits) => new ExactNumber(digits)),
  fc.integer({ min: 3000, max: 7000 }).map((count) => 'word '.repeat(count)),
  fc.integer({ min: 2000, max: 5000 }).map((length) => Array.from({ length }, (_, at) => at)),
  fc.constant(Object.fromEntries(Array.from({ length: 2000 }, (_, at) => [`key${at}`, at]))),
);
const key = fc.oneof(
  { arbitrary: fc.string({ maxLength: 6 }), weight: 6 },
  {
    arbitrary: fc.constantFrom('password', 'content', 'ana@example.org', '__proto__', 'a\u200b', '_id', 'tool'),
    weight: 1,
  },
);
const { record: documents } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    { arbitrary: plain, weight: 8 },
    altered,
    fc.array(tie('value'), { maxLength: 3 }),
    tie('record'),
  ),
  record: fc.array(fc.tuple(key, tie('value')), { minLength: 1, maxLength: 4 }).map(Object.fromEntries),
}));

describe.each(KINDS)('through a service of the kind %s', (service) => {
  test('a document that is read and written back stays as it was, or the write is refused', async () => {
    const outcomes = { written: 0, refused: 0 };
    const roundTrip = fc.asyncProperty(documents, async (doc) => {
      const had = stringifyJson({ doc });
      Object.assign(upstream, { stored: had, writes: 0 });
      const read = await call(service, 'read', {});
      const { isError } = await call(service, 'save_now', { doc: read.value.doc });
      outcomes[isError ? 'refused' : 'written']++;
      expect([read.isError, upstream.writes]).toEqual([undefined, isError ? 0 : 1]);
      expect(stringifyJson(exactly(upstream.stored))).toBe(had);
    });
    const numRuns = 30;
    await fc.assert(roundTrip, { ...SEEDED, numRuns });
    expect(Math.min(outcomes.written, outcomes.refused)).toBeGreaterThan(numRuns / 8);
  });

  test.each([
    ['an email address', '{"doc":{"body":"Ask ana.silva@example.org."}}', 'doc.body holds [redacted: email]'],
    ['a hidden character', '{"doc":{"body":"a\\u200bb"}}', 'doc.body holds [cut: hidden characters]'],
    ['a long body', `{"doc":{"body":"${'word '.repeat(6400)}"}}`, 'doc.body holds [cut: '],
  ])('%s is refused before anyone is asked', async (_, stored, error) => {
    Object.assign(upstream, { stored, writes: 0 });
    const { value } = await call(service, 'save', { doc: (await call(service, 'read', {})).value.doc });
    expect(value).toEqual({
      error: expect.stringContaining(error),
      hint: expect.stringMatching(/destroy data.*quote/),
    });
    expect(upstream.writes).toBe(0);
    expect((await stack.audit())[0]).toMatchObject({ tool: 'save', outcome: 'refused' });
  });
});

test.each([
  ['a key', { doc: [{ 'to [redacted: email]': 1 }] }],
  ['an argument that the tool does not have', { doc: {}, '[cut: 5 of 200 fields]': null }],
  ['our notice of more pages', { doc: { _next: 'For more, send page 2.' } }],
  ['base64', { doc: { content: base64('port: 80\npassword: [redacted: password]\n') } }],
  ['base64 in lines', { doc: base64(`${'x'.repeat(50)}[redacted: password]`).replace(/.{76}/g, '$&\n') }],
  ['folded YAML', { doc: 'owner: write to [redacted:\n  email] first' }],
  ['Markdown', { doc: 'Ask \\[redacted: email\\].' }],
  ['a URL', { doc: 'https://example.org/?token=%5Bredacted%3A+secret%5D' }],
])('a mark in %s is refused', async (_, args) => {
  expect((await call('hosted', 'save_now', args)).value.error).toContain('is not the original');
});

test('a write that holds what stands for lost bytes is refused', async () => {
  const body = JSON.stringify(toolCall('save_now', { doc: 'caf?' })).replace('?', '\\ufffd');
  expect((await stack.send(body, { service: 'hosted' })).text).toContain('doc holds an unreadable character');
});

test('text that only looks like a mark is written, and a read may hold a mark', async () => {
  const doc = ['redacted: email', '[REDACTED]', 'lines[cut:]', '100%25 [cut]', base64('no mark in here at all')];
  expect((await call('hosted', 'save_now', { doc })).value).toEqual({ doc });
  expect((await call('remote', 'read', { doc: '[redacted: email]' })).isError).toBeUndefined();
});

test('a long number in a document is written as a number, and is refused in quotes', async () => {
  const id = '1234567890123456789';
  expect((await call('openapi', 'save_now', { doc: { id } })).value.error).toContain('doc.id holds a long number');
  await call('openapi', 'save_now', { doc: { id: new ExactNumber(id) } });
  expect(upstream.stored).toBe(`{"doc":{"id":${id}}}`);
});
