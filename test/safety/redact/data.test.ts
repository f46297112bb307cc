import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { redactJson } from '../../../lib/safety/redact/json.ts';
import { createRedactor, findSecrets, OPTIONAL_KINDS } from '../../../lib/safety/redact/redactor.ts';
import { GITHUB_TOKEN } from './examples.ts';

const redact = createRedactor(OPTIONAL_KINDS);
const RANDOM = 'Zk4vR8mQx2Lp9Tw';
const HASH = '9fceb02d0ae598e95dc970b74767f19372d61af8c4e1b7a05d3f6e2918b4c7d0';
const FIGURE = '4539148803436467';
const base64 = (text) => Buffer.from(text).toString('base64');
const applied = (value) => ({
  annotations: { 'kubectl.kubernetes.io/last-applied-configuration': `${JSON.stringify(value)}\n` },
});

/** A name, the data around a value, and a value that is a secret there. */
const LABELLED = [
  ['a key', (password) => ({ user: 'app', password }), 'correct horse battery'],
  ['a key above `value`', (value) => ({ password: { value, version: 3 } }), 'swordfish'],
  ['a key, though it begins like a template', (password) => ({ user: 'app', password }), '{x9!Kq2mZ'],
  ["a vendor's key", (value) => ({ site: 'eu', DATADOG_KEY: value }), HASH],
  ['a name after it', (value) => ({ value, name: 'DB_PASSWORD' }), 'swordfish'],
  ['a name that is a path', (Value) => ({ Name: '/prod/db/password', Version: 3, Value }), 'swordfish'],
  ['a header', (value) => [{ name: 'Authorization', value }], `Bearer ${RANDOM}`],
  ['the path of a patch', (value) => [{ op: 'add', path: '/spec/password', value }], 'swordfish'],
  ['a flag beside it', (value) => ({ sensitive: true, value }), 'swordfish'],
  ['a flag beside its object', (host) => ({ value: { host }, sensitive: true }), 'swordfish'],
  ['a type beside it', (Value) => ({ Type: 'SecureString', Value }), 'swordfish'],
  ['the option before it', (value) => ['--password', value], 'swordfish'],
  ['the command before it', (value) => ({ args: ['mysql', '-u', 'root', '-p', value], image: 'mysql' }), RANDOM],
  [
    'the name before it',
    (value) => [
      ['DB_HOST', 'db'],
      ['DB_PASSWORD', value],
    ],
    'swordfish',
  ],
  ['a column', (value) => ({ columns: ['user', 'password', 'role'], rows: [['ana', value, 'admin']] }), 'swordfish'],
  [
    'a first row',
    (value) => [
      ['user', 'password'],
      ['ana', value],
    ],
    'swordfish',
  ],
  [
    'a row of settings',
    (value) => ({ columns: [{ name: 'Variable_name' }, { name: 'Value' }], rows: [['report_password', value]] }),
    'swordfish',
  ],
  ['a Secret', (host) => ({ data: { host }, kind: 'Secret' }), 'ZGIx'],
  ['a Secret, though it is JSON', (config) => ({ kind: 'Secret', stringData: { config } }), '{"mode":"swordfish"}'],
  ['a SecretList', (host) => ({ items: [{ metadata: { name: 'db' }, data: { host } }], kind: 'SecretList' }), 'ZGIx'],
  ["a Secret's type", (host) => [{ data: { host }, type: 'Opaque' }], 'ZGIx'],
  ['an annotation with stringData', (host) => ({ metadata: applied({ stringData: { host } }) }), 'swordfish'],
  [
    'an annotation with a variable',
    (value) => ({ metadata: applied({ env: [{ name: 'DB_PASSWORD', value }] }) }),
    'swordfish-prod',
  ],
  ['a JSON Web Key', (d) => ({ kty: 'OKP', d }), RANDOM],
  ['what it encodes', (content) => ({ path: '.env', content }), base64('HOST=db\nDB_PASSWORD=swordfish\n')],
  [
    'what its lines encode',
    (content) => ({ path: '.env', content }),
    base64(`${'HOST=db\n'.repeat(12)}DB_PASSWORD=swordfish`).replace(/.{60}/g, '$&\n'),
  ],
];

const INNOCENT = [
  { kind: 'Secret', holds: ['API_KEY', 'S3_BUCKET'] },
  { image: 'acme/auth:9fceb02d0ae5', instance: 'user-auth:9090' },
  { rx: FIGURE, bytesSent: FIGURE, available: FIGURE },
  { kind: 'ConfigMapList', items: [{ metadata: { name: 'token' }, data: { host: 'db1' } }] },
  { level: 'error', message: 'read password: EOF' },
  { metric: { job: 'node' }, value: [1772766000, FIGURE] },
  { name: 'free_bytes', value: FIGURE, last: Number(FIGURE) },
  { name: 'shop', annotations: { 'checksum/secret': HASH, 'checksum/api-key': HASH } },
  { secretName: 'grafana-tls', uid: RANDOM, hash: RANDOM },
  { sensitive: false, value: 'swordfish' },
  { name: 'DB_PASSWORD', valueFrom: { secretKeyRef: { name: 'db', key: 'password' } } },
  { label: 'Forgot password', value: 'forgot' },
  { name: 'failed_password', value: 12 },
  { columns: ['user', 'password', 'email'], rows: [] },
  ['--password-file', 'secrets', '--password', '--verbose', '--no-password', 'orders'],
  { dedup_key: HASH, next_cursor: `c_${RANDOM.repeat(3)}`, id: `msg_${RANDOM.repeat(3)}` },
  { path: 'README', content: base64('Write to ana@example.com about the password.') },
];

const FORMATS = Object.entries({
  JSON: (data) => JSON.stringify(data),
  YAML: (data) => stringify(data),
  'quoted YAML': (data) => stringify(data, { defaultStringType: 'QUOTE_DOUBLE', lineWidth: 30 }),
  'JSON in YAML': (data) => stringify({ id: 1, log: JSON.stringify(data, null, 1) }),
  'YAML in JSON': (data) => JSON.stringify({ text: stringify(data) }),
  'YAML in YAML': (data) => stringify({ id: 1, file: stringify(data) }),
  'JSON in a log': (data) => `03:00:01 INFO got ${JSON.stringify(data)} from db\n03:00:02 INFO done`,
  'YAML in a note': (data) =>
    `# Steps\n\n1. Apply this, if it's due:\n\n   \`\`\`yaml\n${stringify(data).replace(/^/gm, '   ')}\`\`\`\n`,
  'YAML in a diff': (data) =>
    `--- a/x.yaml\n+++ b/x.yaml\n@@ -0,0 +1,9 @@\n${stringify(data).replace(/^(?=.)/gm, '+')}`,
});

describe.each(FORMATS)('in %s', (format, write) => {
  // Among prose, `password: correct horse battery` cannot be told from `password: ask the lead`.
  const rows = LABELLED.filter(([name]) => name !== 'a key' || !/note|diff/.test(format));

  test.each(rows)('a value goes that is labelled by %s', (_, around, secret) => {
    const shown = redact(write(around(secret)));
    for (const part of secret.match(/[\w!]{4,}/g)) expect(shown).not.toContain(part.slice(0, 12));
    expect(shown).toContain('[redacted: ');
    expect(redact(shown)).toBe(shown);
  });

  test('the ConfigMap beside a Secret stays', () => {
    const items = [
      { kind: 'ConfigMap', data: { host: 'db1' } },
      { kind: 'Secret', data: { host: 'ZGIx' } },
    ];
    const list = write({ kind: 'List', items });
    expect(redact(list)).toBe(list.replace('ZGIx', '[redacted: secret]'));
  });
});

describe.each(FORMATS.slice(0, 6))('in %s', (_, write) => {
  test.each(INNOCENT.map((data) => [data]))('%j stays', (data) => {
    expect(redact(write(data))).toBe(write(data));
  });
});

test('any mix of these gives the same data as JSON and as YAML, however its strings are spelled', () => {
  const text = fc.array(
    fc.constantFrom('word', ' ', '\n', '\t', '"', "'", '\\', 'é', '🚀', ` ${GITHUB_TOKEN} `, ' a@example.com '),
  );
  const part = fc.oneof(
    fc.constantFrom(...LABELLED.map(([, around, secret]) => around(secret)), ...INNOCENT),
    text.map((pieces) => ({ text: `a${pieces.join('')}z` })),
  );
  const style = fc.constantFrom('QUOTE_DOUBLE', 'QUOTE_SINGLE', 'BLOCK_FOLDED', 'BLOCK_LITERAL');
  const trimmed = (data) => JSON.stringify(data, (_, value) => (typeof value === 'string' ? value.trim() : value));
  fc.assert(
    fc.property(fc.array(part, { minLength: 1 }), style, (parts, defaultStringType) => {
      const data = { key: 1, ...parts };
      const yaml = stringify(data, { defaultStringType, defaultKeyType: 'PLAIN', aliasDuplicateObjects: false });
      expect(trimmed(parse(redact(yaml)))).toBe(trimmed(redactJson(parse(yaml), redact)));
    }),
    { seed: 33, numRuns: 100 },
  );
});

test.each([
  ['an alias', 'shared: &pw §\ndb:\n  password: *pw\n'],
  ['JSON that a log cut short', 'got {"kind":"Secret","data":{"host":"§","port":"NTQ'],
  ["Python's own print", "env=[{'value': '§', 'name': 'DB_PASSWORD'}]"],
  ['CSV', 'user,password,role\r\nana,"§",admin\r\n'],
  ['tabs', 'user\tpassword\nana\t§'],
])('a value is labelled in %s', (_, text) => {
  expect(redact(text.replace('§', 'swordfish')).replace(/\[redacted: \w+\]/, '§')).toBe(text);
});

test('a comment in YAML is read too', () => {
  expect(redact(`user: app # was ${GITHUB_TOKEN}\nkey: a\n`)).toBe(
    'user: app # was [redacted: github-token]\nkey: a\n',
  );
});

test('a card is still known as a value, if its name says so', () => {
  expect(redactJson({ name: 'card_number', value: FIGURE }, redact).value).toBe('[redacted: card]');
});

test("an import names the line of a manifest's secret", () => {
  expect(findSecrets('Apply:\n\n```\nkind: Secret\ndata:\n  host: ZGIx\n```\na@example.com', ['email'])).toEqual([
    { kind: 'secret', line: 6 },
    { kind: 'email', line: 8 },
  ]);
});
