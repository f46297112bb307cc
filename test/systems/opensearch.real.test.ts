import fc from 'fast-check';
import { expect, test } from 'vitest';
import { opensearchLogs } from '../../lib/index.ts';
import { startOpenSearch } from '../support/opensearch.ts';
import { FAKE_KEY, SEEDED, shared } from '../support/use.ts';
import { allow, HOSTILE, startWith } from './stack.ts';

const NOW = Date.now();
const AWKWARD = [...new Set(fc.sample(HOSTILE, { ...SEEDED, numRuns: 20 }))];
const ago = (seconds) => new Date(NOW - seconds * 1000).toISOString();
const many = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const line = (seconds, service, message) => ({ '@timestamp': ago(seconds), service, message });

const INDEXES = {
  'logs-a': [
    ...many(6000, (at) => line(10 + at / 4, 'web', `GET /items/${at} 200 in ${at % 90}ms`)),
    ...many(1000, (at) => line(1600 + at / 2, 'web', `upstream 10.0.0.${at % 200} refused the connection`)),
    ...many(3, (at) => line(100 * (at + 1), 'web', `GET /items/${at} 500 in 3ms`)),
  ],
  'logs-b': [
    line(6, 'web-admin', 'an exception was thrown'),
    line(5, 'web-admin', 'java.lang.IllegalStateException: closed'),
    line(1, 'cart', `${'wide '.repeat(30)}${FAKE_KEY} ${'wide '.repeat(200)}the end`),
    ...AWKWARD.map((value, at) => line(2900, value, `odd line ${at}`)),
  ],
  fluent: [
    {
      time: ago(9),
      log: 'OOM in worker\n',
      kubernetes: { pod_name: 'cart-1', labels: { 'app.kubernetes.io/name': 'cart' } },
    },
  ],
  traces: many(400, (at) =>
    line(at, 'jvm', `Exception ${at}\n${'\tat com.example.Frame.call(Frame.java:1)\n'.repeat(500)}`),
  ),
  custom: [{ when: ago(9), text: 'hello' }],
};

const server = shared(startOpenSearch);
const stack = shared(async () => {
  for (const [index, lines] of Object.entries(INDEXES))
    await server.api(
      `/${index}/_bulk?refresh=true`,
      lines.map((one) => `{"index":{}}\n${JSON.stringify(one)}\n`).join(''),
    );
  const logs = (index, fields) =>
    opensearchLogs({ allow, api: { url: server.url, credential: 'none' }, index, fields });
  return startWith({
    logs: logs('logs-*'),
    fluent: logs('fluent'),
    traces: logs('traces'),
    custom: logs('custom', { time: 'when', message: 'text' }),
    unset: logs('custom'),
    missing: logs('nothing-*'),
  });
});
const search = (args) => stack.use('logs_search', args);

test('7,000 lines become a few patterns, with an early flood of errors first and the newest line last', async () => {
  const { found, checked, patterns, newest } = await search({ labels: { service: 'web' } });
  expect(found).toMatch(/^7003 lines/);
  expect(checked).toMatch(/newest 2000 lines.*estimates/);
  expect(patterns.map(({ line }) => line.replace(/\d+ms|\d+\b(?! in)/g, ''))).toEqual([
    'upstream ... refused the connection',
    'GET /items/ 200 in ',
    'GET /items/ 500 in ',
  ]);
  expect(patterns[0].count).toBeGreaterThan(600);
  expect(patterns[0].count).toBeLessThan(1400);
  expect(newest.at(-1)).toContain('GET /items/0 200');
});

test('counts and times are exact when all lines were read', async () => {
  const { checked, patterns } = await search({ words: 'Refused connection' });
  const [first, last] = [2099.5, 1600].map((seconds) => ago(seconds).replace(/\.\d+/, ''));
  expect([checked, patterns]).toMatchObject([undefined, [{ count: 1000, first, last, labels: { service: 'web' } }]]);
  expect((await search({ words: 'refused', since: ago(1700), until: ago(1650) })).found).toMatch(/^101 lines/);
});

test('a word is found within a longer one', async () => {
  expect((await search({ words: 'IllegalStateException' })).found).toMatch(/^1 line /);
  expect((await search({ words: 'exception' })).found).toMatch(/^2 lines/);
  expect((await search({ words: 'refused' })).hint).toMatch(/inside a longer one were left out/);
});

test('a long line keeps its end, and no part of a secret', async () => {
  const { newest } = await search({ labels: { service: 'cart' } });
  expect(newest[0]).toMatch(/\[cut: .*the end$/);
  expect(newest[0]).not.toContain('AKIA');
});

test('lines that together pass the size of a reply are read in pages', async () => {
  expect((await stack.use('traces_search')).patterns).toMatchObject([{ count: 400 }]);
});

test("a shipper's own fields are found, and others can be named", async () => {
  const labels = { 'kubernetes.labels.app.kubernetes.io/name': 'cart' };
  expect((await stack.use('fluent_search', { labels })).patterns).toMatchObject([
    { line: 'OOM in worker', labels: { 'kubernetes.pod_name': 'cart-1' } },
  ]);
  expect((await stack.use('custom_search')).newest).toEqual([expect.stringContaining('hello')]);
  expect((await stack.use('unset_search')).hint).toContain('fields.time');
  expect((await stack.use('missing_search')).error).toContain('no index nothing-*');
});

test.each([
  [{ labels: { servce: 'web' } }, /no field servce.*service/],
  [{ labels: { service: 'we*' } }, /none has those labels/],
  [{ labels: { '*': 'web' } }, /cannot be a label's name/],
  [{ words: 'refused OR closed' }, /none holds all of those words/],
  [{ words: '*' }, /none holds all of those words/],
  [{ words: 'service:web' }, /none holds all of those words/],
  [{ until: '2d' }, /Nothing at all was logged in this period. The last line is from/],
])('%j says why it finds nothing', async (args, why) => {
  const { error, hint } = await search(args);
  expect(`${error} ${hint}`).toMatch(why);
});

test('whatever a value holds, it finds its own line and no other', async () => {
  for (const [at, service] of AWKWARD.entries())
    expect((await search({ labels: { service } })).newest, service).toEqual([
      expect.stringMatching(new RegExp(`odd line ${at}$`)),
    ]);
});
