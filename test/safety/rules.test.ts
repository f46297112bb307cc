import { expect, test } from 'vitest';
import * as z from 'zod';
import { compileConfig } from '../../cli/project/compile-config.ts';
import { buildLock } from '../../cli/project/lock-file.ts';
import { parseConfig } from '../../lib/config/schema/parse.ts';
import { ExactNumber } from '../../lib/core/json.ts';
import { recordableArguments } from '../../lib/gateway/audit/audit-calls.ts';
import { caller, hosted, remote, tool } from '../../lib/index.ts';
import { refuseLookalikes } from '../../lib/safety/lookalikes.ts';
import { findBrokenRule } from '../../lib/safety/rules/judge.ts';
import { listOf, objectOf, STRING } from '../support/openapi.ts';
import { shortenTimeout } from '../support/use.ts';

const principal = { id: 'person:ana', name: 'Ana', kind: 'person', groups: ['OnCall'] };
const now = Date.parse('2027-01-01T00:00:00Z');
const judge = (require, args) => findBrokenRule([{ require, message: 'No.' }], { args, principal, now });
const SOON = "timestamp(args.at) - now <= duration('2h')";

test.each([
  ['args.n + 1 == 4 && args.n < 3.5 && args.x < 3', { n: 3, x: 2.5 }],
  ['args.id == 1234567890123456789 && args.id != 1234567890123456788', { id: new ExactNumber('1234567890123456789') }],
  ["args['a.b'].exists(m, m.name == 'x' && !has(m.isRegex))", { 'a.b': [{ name: 'x' }] }],
  ["!has(args.constructor) && args.?state.orValue('open') == 'open'", {}],
  [
    "caller.id == 'person:ana' && caller.kind == 'person' && 'oncall' in caller.groups && 'OnCall' in caller.groups",
    {},
  ],
  [SOON, { at: '2027-01-01T03:00:00.123456789+02:00' }],
  ['args.until - int(now) == 7200 && timestamp(now) == now', { until: now / 1000 + 7200 }],
  [
    "(timestamp(args.at)) > timestamp(0) && args.timestamp == 'timestamp(x)'",
    { at: '2027-01-01T00:00:00Z', timestamp: 'timestamp(x)' },
  ],
])('%s is true', (require, args) => expect(judge(require, args)).toBeUndefined());

test.each([
  ['a missing argument', "args.env != 'prod'", {}],
  ['a value that is not true', 'args.n', { n: 1 }],
  ['another type', 'args.n <= 10', { n: '5' }],
  ['a time with no zone', SOON, { at: '2027-01-01T01:00:00.000' }],
  ['a time that only JavaScript reads so', SOON, { at: 'Jan 1 2027 (2028-01-01)' }],
  ['the same, in brackets', "(timestamp(args.at)) - now <= duration('2h')", { at: 'Jan 1 2027 (2028-01-01)' }],
  ['a day that no month has', SOON, { at: '2026-02-31T00:00:00Z' }],
])('%s breaks a rule', (_, require, args) => expect(judge(require, args)).toMatchObject({ rule: { require } }));

test.each([
  [String.raw`args.q.matches(r'\Aprod')`, 'prod-db', 'Aprod'],
  [String.raw`args.q.matches(r'prod\z')`, 'prod', 'prodz'],
  ["args.q.matches('[[:space:]]')", 'a b', 's]'],
  [String.raw`args.q.matches(r'^\p{L}+$')`, 'Größe', 'p{L}'],
  ["args.q.matches('^a.b$')", 'a\rb', 'a\nb'],
  ["args.q.matches('^.$')", '😀', 'ab'],
  [String.raw`args.q.matches(r'^\S+$')`, 'a\u00a0b', 'a b'],
  ["(args.q) . // matches\n matches('(?i)^PROD$')", 'prod', 'prods'],
  ["args.q.matches('^(a+)+$')", 'aaa', `${'a'.repeat(60)}!`],
  ["args.q.upperAscii() == 'STAGING'", 'Staging', 'ſtaging'],
  ["args.q.lowerAscii() == 'kafka'", 'Kafka', '\u212aafka'],
  ["args.q.trim() == 'dev'", '\u0085 dev\n', '\ufeffdev'],
  ["args.q.substring(1, 4) == 'dev'", '😀dev', '😀xdev'],
  ["args.q.indexOf('dev') == 1 && args.q.lastIndexOf('v') == 3", '😀dev', 'abdev'],
  ['[args.q].all(q, int(q.trim()) == 7 && double(q.trim()) == 7.0)', ' +7', '8'],
  ["duration(args.q) <= duration('2h')", '1h59.5m', '2h1s'],
])('%s holds for %j, and not for %j', (require, passes, fails) => {
  expect([judge(require, { q: passes }), judge(require, { q: fails })]).toEqual([
    undefined,
    { rule: expect.anything() },
  ]);
});

test.each([
  ['int(args.q) <= 10', ['', '0b1', '0o7', '0X1', '1.0', -1e99]],
  ['uint(args.q) <= 10u', ['', '0b1', -1]],
  ['double(args.q) <= 10.0', ['', '0x1', '0b1', ' 1']],
  ["duration(args.q) <= duration('2h')", ['h', '.s', '1hm', '', '-', 5, '-320000000000s']],
  ['timestamp(args.q) < now', ['0000-01-01T00:00:00Z']],
  ['!has(args.q.b)', ['text', 1, true, null, []]],
  ["!'a'.matches(args.q)", ['(?=a)', String.raw`(a)\1`]],
])('%s is an error for each of %j', (require, values) => {
  for (const q of values) expect(judge(require, { q }), JSON.stringify(q)).toHaveProperty('fault');
});

test('has() looks in maps, in the caller and through optional fields', () => {
  const require = 'has(args.a.b) && !has(args.a.c) && !has(args.?none.b) && has(args.?a.b) && has(caller.id)';
  expect(judge(require, { a: { b: null } })).toBeUndefined();
});

test('a rule that would run for too long is broken', () => {
  shortenTimeout('rule');
  const require = 'args.all.all(a, args.all.all(b, args.all.all(c, a + b + c >= 0)))';
  expect(judge(require, { all: Array(5000).fill(1) })).toHaveProperty('fault');
});

const input = z.object({
  at: z.string(),
  n: z.int(),
  by: z.email(),
  'a.b': z.string(),
  to: z.strictObject({ id: z.string() }),
});
async function load(options) {
  const tools = [tool({ name: 't', description: 'T.', input, run: () => 1, ...options })];
  return compileConfig(parseConfig({ services: { s: hosted({ allow: ['oncall'], tools }) } }), '.');
}

test.each([
  ['args.n <', 'Unexpected token: EOF, at character 9'],
  ['arg.n < 1', 'Unknown variable: arg'],
  ['args.m < 1', 'the tool has no argument m. It has: at, n,'],
  ["!has(args.m) || args['n'] < 1", 'the tool has no argument m'],
  ["!('m' in args)", 'the tool has no argument m'],
  ["args.a.b == ''", "the tool has no argument a. Write a name with a dot as args['a.b']"],
  ['!has(args.to.di)', 'that argument has no field di. It has: id'],
  ["caller.email == ''", 'No such key: email'],
  ['size(args.at)', 'must give true or false, but gives int'],
  ["timestamp(args.at) - now < duration('1d')", 'duration() takes a text such as 1h30m'],
  ["args.at.matches('(')", 'error parsing regexp'],
])('the rule %s is a mistake in the config', async (require, mistake) => {
  const loading = load({ rules: [{ require, message: 'No.' }] });
  await expect(loading).rejects.toThrow(`services.s.tools[0].rules[0].require: ${mistake}`);
});

test.each([
  [{ m: 1 }, 'fixed.m: the tool has no such argument'],
  [{ n: 'one' }, 'fixed.n: must be'],
  [{ n: caller('id') }, 'fixed.n: must be'],
  [{ to: { id: caller('email') } }, "fixed.to: caller() takes 'id' or 'name'"],
])('fixing %j is a mistake in the config', (fixed, mistake) => expect(load({ fixed })).rejects.toThrow(mistake));

test("a caller's name may be fixed where the schema wants a text of some form", async () => {
  await expect(load({ fixed: { by: caller('name') } })).resolves.toBeDefined();
});

test.each([
  [
    { rules: [{ require: "args.tema == 'a'", message: 'No.' }] },
    'tools.page.rules[0].require: the tool has no argument tema',
  ],
  [{ fixed: { tema: 'a' } }, 'tools.page.fixed.tema: the tool has no such argument. It has: team'],
])("a remote tool's options are checked against its pin (%#)", (options, mistake) => {
  const config = { services: { s: remote({ tools: { page: { writes: true, ...options } } }) } };
  expect(() => buildLock(config, { s: [{ name: 'page', inputSchema: objectOf({ team: STRING }) }] })).toThrow(mistake);
});

test('a key that an upstream could take for a named field is refused at any depth', () => {
  const schema = objectOf({ list: { anyOf: [listOf(objectOf({ isRegex: STRING })), { type: 'null' }] } });
  expect(() => refuseLookalikes({ list: [{ isRegex: 'a', other: 1 }] }, schema)).not.toThrow();
  expect(() => refuseLookalikes({ list: [{ iſregex: 'a' }] }, schema)).toThrow('unknown argument');
});

test("a write's record keeps the fields beside a long text, and stays small whatever is sent", () => {
  const recorded = (args) => recordableArguments(args, true, (text) => text);
  const args = { ticket: { body: '語'.repeat(60_000), team: 'ops' }, ids: Array(30_000).fill(1), last: true };
  expect(recorded(args)).toMatchObject({ ticket: { team: 'ops' }, ids: { truncated: expect.any(String) }, last: true });
  const many = (count) =>
    Object.fromEntries(Array.from({ length: count }, (_, at) => [`${at}`.padEnd(99, '語'), '\0'.repeat(99)]));
  for (const one of [args, many(500), many(2000)])
    expect(Buffer.byteLength(JSON.stringify(recorded(one)))).toBeLessThan(350_000);
});
