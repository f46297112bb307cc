import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { redactJson } from '../../../lib/safety/redact/json.ts';
import { createRedactor, OPTIONAL_KINDS } from '../../../lib/safety/redact/redactor.ts';
import { GITHUB_TOKEN, PASSWORD, STANDALONE } from './examples.ts';

const SEEDED = { seed: 5, numRuns: 200 };
const redact = createRedactor(OPTIONAL_KINDS);
const inText = (text) => redactJson(text, redact);
const AWS_KEY = STANDALONE[0][1];
const CARD = ['4111', '1111', '1111', '1111'].join('');
const escaped = (text) => text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

describe('JSON inside a text', () => {
  it.each([
    ['a key that stands twice', `{"env":"${AWS_KEY}","env":"prod"}`, '{"env":"[redacted: aws-key]","env":"prod"}'],
    ['a card as a number', `{"card":${CARD}}`, '{"card":"[redacted: card]"}'],
    [
      'a password as a number',
      '{"password":482913,"token":482913}',
      '{"password":"[redacted: password]","token":482913}',
    ],
    [
      'two addresses as keys',
      '{"a@example.com":1,"b@example.com":2}',
      '{"[redacted: email]":1,"[redacted: email] (2)":2}',
    ],
    [
      'a key that is a marker already',
      '{"a@example.com":1,"[redacted: email]":2}',
      '{"[redacted: email] (2)":1,"[redacted: email]":2}',
    ],
    [
      'big and odd numbers',
      ' [ 1234567890123456789,\n\t1.50E+3, "a@example.com" ]',
      ' [ 1234567890123456789,\n\t1.50E+3, "[redacted: email]" ]',
    ],
    ['escapes', `"\\u00e9\\/ ${escaped(AWS_KEY)} \\/\\u200b\\u00E9"`, '"\\u00e9\\/ [redacted: aws-key] \\/\\u00E9"'],
    ['JSON in a string', `["{\\"a\\/\\": ${CARD}}"]`, '["{\\"a\\/\\": \\"[redacted: card]\\"}"]'],
    [
      'a key that follows an object',
      '{"password":[{"a":"b"},"swordfish"]}',
      '{"password":[{"a":"b"},"[redacted: password]"]}',
    ],
    [
      'a name beside its value',
      `[{"name":"DB_PASSWORD","value":"${PASSWORD}"},{"name":"BUILD","value":"${PASSWORD}"}]`,
      `[{"name":"DB_PASSWORD","value":"[redacted: password]"},{"name":"BUILD","value":"${PASSWORD}"}]`,
    ],
    [
      'a label further up',
      `{"passwords":{"id":"${PASSWORD}","ana":"${PASSWORD}"}}`,
      `{"passwords":{"id":"${PASSWORD}","ana":"[redacted: password]"}}`,
    ],
    [
      'a Kubernetes Secret',
      '{"data":{"host":"ZGIx"},"kind":"Secret","metadata":{"name":"db"}}',
      '{"data":{"host":"[redacted: secret]"},"kind":"Secret","metadata":{"name":"db"}}',
    ],
    ['text that is no JSON', `{"a": ${AWS_KEY}`, '{"a": [redacted: aws-key]'],
  ])('changes only the secret, with %s', (_, text, expected) => {
    expect(inText(text)).toBe(expected);
  });

  it('reads any depth of nesting', () => {
    const nested = (value) => `${'[{"a":'.repeat(20_000)}"${value}"${'}]'.repeat(20_000)}`;
    expect(inText(nested(escaped(AWS_KEY)))).toBe(nested('[redacted: aws-key]'));
  });

  it('withholds JSON that is wrapped in strings too often to read', () => {
    let text = `["${escaped(AWS_KEY)}"]`;
    for (let level = 0; level < 10; level++) text = JSON.stringify([text]);
    expect(inText(text)).toContain('[redacted: secret]');
    expect(inText(text)).not.toContain('u0041');
  });

  it('keeps the spelling of all that surrounds a secret, at any level', () => {
    const filler = fc.array(fc.constantFrom('é', '\\u00e9', '\\/', '\\n', '\\\\', '\\"', '\\ud83d\\ude00', ' ', '{'));
    fc.assert(
      fc.property(filler, filler, fc.boolean(), fc.nat(3), (left, right, hide, levels) => {
        const build = (secret) => {
          let text = `{ "a" :[1e2, "${left.join('')} ${secret} ${right.join('')}"],"a":-0}`;
          for (let level = 0; level < levels; level++) text = `[ ${JSON.stringify(text)}]`;
          return text;
        };
        expect(inText(build(hide ? escaped(AWS_KEY) : AWS_KEY))).toBe(build('[redacted: aws-key]'));
      }),
      SEEDED,
    );
  });

  it('gives each string what the redactor gives it, loses no entry, and changes nothing on a second run', () => {
    const piece = fc.oneof(
      fc.constantFrom(...STANDALONE.map(([, secret]) => secret), ' ', '\u200b', '"', '\\', '[redacted: email]'),
      fc.string({ unit: 'binary', maxLength: 3 }),
    );
    const text = fc.array(piece, { maxLength: 5 }).map((pieces) => `-${pieces.join('')} -`);
    fc.assert(
      fc.property(fc.dictionary(text, text), (value) => {
        const once = inText(JSON.stringify(value, null, 1));
        expect(Object.values(JSON.parse(once))).toEqual(Object.values(value).map((item) => redact(item)));
        expect(inText(once)).toBe(once);
      }),
      SEEDED,
    );
  });
});

describe('redactJson', () => {
  it('redacts every string and key of a copy', () => {
    const value = { list: [GITHUB_TOKEN, 1, null], 'ana@example.com': true };
    expect(redactJson(value, redact)).toEqual({
      list: ['[redacted: github-token]', 1, null],
      '[redacted: email]': true,
    });
    expect(value.list[0]).toBe(GITHUB_TOKEN);
  });

  it('redacts a string under a telling key, but not a placeholder or a cursor', () => {
    const kept = { password: '<yours>', next_cursor: PASSWORD, progressToken: PASSWORD, secret: 'grafana-tls' };
    expect(redactJson(kept, redact)).toEqual(kept);
    expect(redactJson({ dbPassword: 'swordfish', api_key: [PASSWORD] }, redact)).toEqual({
      dbPassword: '[redacted: password]',
      api_key: ['[redacted: secret]'],
    });
  });

  it('keeps a __proto__ key as data', () => {
    const copy = redactJson(JSON.parse('{"__proto__":{"to":"ana@example.com"}}'), redact);
    expect(JSON.stringify(copy)).toBe('{"__proto__":{"to":"[redacted: email]"}}');
    expect(copy.to).toBeUndefined();
  });

  it('redacts a card that is a number, keeps both of two addresses, and edits JSON in a string in place', () => {
    const text = (value) => `{"id": 1234567890123456789, "key": "${value}"}`;
    expect(redactJson({ 'a@example.com': Number(CARD), 'b@example.com': text(AWS_KEY) }, redact)).toEqual({
      '[redacted: email]': '[redacted: card]',
      '[redacted: email] (2)': text('[redacted: aws-key]'),
    });
  });
});

it("redacts a plain word that a container's environment gives to a password", () => {
  const env = [
    { name: 'DB_PASSWORD', value: 'swordfish' },
    { name: 'DB_USER', value: 'swordfish' },
  ];
  expect(redactJson(env, createRedactor([])).map(({ value }) => value)).toEqual(['[redacted: password]', 'swordfish']);
});
