import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { redactJson } from '../../../lib/safety/redact/json.ts';
import { createRedactor, findSecrets, OPTIONAL_KINDS } from '../../../lib/safety/redact/redactor.ts';
import { GITHUB_TOKEN, HARMLESS, IN_CONTEXT, PASSWORD, STANDALONE } from './examples.ts';

const SEEDED = { seed: 5, numRuns: 500 };
const redact = createRedactor(OPTIONAL_KINDS);

describe('the redactor', () => {
  it.each(STANDALONE)('replaces a %s in a sentence (%#)', (kind, secret) => {
    expect(redact(`Use ${secret}, then go.`)).toBe(`Use [redacted: ${kind}], then go.`);
  });

  it.each(STANDALONE)('replaces a %s after an escape in JSON text, which stays JSON (%#)', (kind, secret) => {
    expect(JSON.parse(redact(JSON.stringify(`Use\n${secret}\n`)))).toBe(`Use\n[redacted: ${kind}]\n`);
  });

  it.each(IN_CONTEXT)('replaces the %s in %j', (kind, text, secret) => {
    expect(redact(text.replace('§', secret))).toBe(text.replace('§', `[redacted: ${kind}]`));
  });

  it.each(HARMLESS)('leaves %j alone', (text) => {
    expect(redact(text)).toBe(text);
  });

  it('redacts emails and phone numbers only when asked, and credentials always', () => {
    const text = `ana@example.com +1 415 555 0132 ${GITHUB_TOKEN}`;
    expect(createRedactor([])(text)).toBe('ana@example.com +1 415 555 0132 [redacted: github-token]');
    expect(createRedactor(['phone'])(text)).toBe('ana@example.com [redacted: phone] [redacted: github-token]');
  });

  it('gives the kind and line of each secret, also below one of many lines', () => {
    const key = STANDALONE.find(([kind]) => kind === 'private-key')[1];
    const text = `ana@example.com\r\n\u200b\n${key}\ntoken=${GITHUB_TOKEN} bo@kept.example`;
    expect(findSecrets(text, ['email'], ['*@kept.example'])).toEqual([
      { kind: 'email', line: 1 },
      { kind: 'private-key', line: 3 },
      { kind: 'github-token', line: 7 },
    ]);
    expect(findSecrets(redact(text), ['email'])).toEqual([]);
  });

  it("does not take a URL's password for an image's tag", () => {
    expect(redact('postgres://user-auth:9fceb02d0ae5@db.example.com/app')).not.toContain('9fceb02d0ae5');
  });

  it('leaves the permission that follows an address', () => {
    const line = (who) => `curl -O $URL && gsutil acl ch -u ${who}:WRITE gs://b`;
    expect(redact(line('robot@example.com'))).toBe(line('[redacted: email]'));
  });

  it('finds at least 99 in 100 random values by their surroundings', () => {
    const places = IN_CONTEXT.filter(([, , secret]) => secret === PASSWORD).map(([, text]) => text);
    const bytes = fc.sample(fc.uint8Array({ minLength: 18, maxLength: 18 }), {
      ...SEEDED,
      numRuns: 40,
      unbiased: true,
    });
    const values = bytes.map((value) => Buffer.from(value).toString('base64').replace(/\W/g, '').slice(0, 18));
    const leaks = places.flatMap((text) => values.filter((value) => redact(text.replace('§', value)).includes(value)));
    expect(leaks.length).toBeLessThanOrEqual((places.length * values.length) / 100);
  });

  it('follows a list of secrets far from its label', () => {
    const list = (item) => `Recovery codes:${Array.from({ length: 40 }, (_, at) => `\n${at + 1}. ${item}`).join('')}`;
    expect(redact(list(PASSWORD))).toBe(list('[redacted: secret]'));
  });

  it('withholds text in which each replacement lays bare one more secret', () => {
    expect(redact('+14155550132'.repeat(20))).toBe('[redacted: secret]');
  });
});

describe('hidden characters', () => {
  it.each([
    ['tag characters', 'a\u{e0068}\u{e0069}b', 'ab'],
    ['a made-up flag', '🏴\u{e0068}\u{e0069}\u{e007f}', '🏴'],
    ['selectors piled on an emoji', '❤\ufe0f\ufe01\u{e0101}\ufe0f', '❤\ufe0f'],
    ['a run of joiners in Persian', 'می\u200c\u200d\u200cخ', 'می\u200cخ'],
    ['direction overrides', 'a\u202eb\u2066c', 'abc'],
    ['terminal codes', '\x1b[31mred\x1b[0m\x07', 'red'],
    ['the parted halves of a tag character', 'a\udb40\u200b\udc68b', 'ab'],
  ])('are removed: %s', (_, text, expected) => {
    expect(redact(text)).toBe(expected);
  });

  it('cannot split a secret', () => {
    expect(redact([...GITHUB_TOKEN].join('\u200b'))).toBe('[redacted: github-token]');
  });
});

describe('values to keep', () => {
  const keeping = createRedactor(OPTIONAL_KINDS, ['+1 202-555-0143', '+44 800*', '*@vendor.example', 'demo*pass']);

  it.each([
    'Call +1 202-555-0143, +1 (202) 555-0143 or 202.555.0143.',
    'Call +44 800 123 4567.',
    'Write to Support@Vendor.example.',
    'password: demo-7-pass',
  ])('stay in %j', (text) => {
    expect(redact(text)).not.toBe(text);
    expect(keeping(text)).toBe(text);
  });

  it.each([
    '+1 202-555-0144',
    'ana@vendor.example.org',
    'password: demo-7-pass2',
    'password: hunter2@vendor.example',
    `${GITHUB_TOKEN}@vendor.example`,
  ])('do not shelter a neighbour (%#)', (text) => {
    expect(keeping(text)).toContain('[redacted');
  });

  it('stay under a telling key of JSON', () => {
    expect(redactJson({ password: 'demo-7-pass' }, keeping)).toEqual({ password: 'demo-7-pass' });
  });
});

describe('for any text', () => {
  const secrets = [
    ...STANDALONE.map(([, secret]) => ({ text: secret, secret })),
    ...IN_CONTEXT.map(([, text, secret]) => ({ text: text.replace('§', secret), secret })),
  ];
  const piece = fc.oneof(
    fc.constantFrom(...secrets.map(({ text }) => text), ...HARMLESS),
    fc.constantFrom('password', 'token', ':', '=', '"', ' ', '\n', '@', '://', '\u200d', '\x1b['),
    fc.string({ unit: 'binary', maxLength: 4 }),
  );

  it('changes nothing on a second run', () => {
    fc.assert(
      fc.property(fc.array(piece), (pieces) => {
        const once = redact(pieces.join(''));
        expect(redact(once)).toBe(once);
      }),
      SEEDED,
    );
  });

  it('leaves no secret among the sections of a note, and every harmless line', () => {
    const lines = fc.array(fc.constantFrom(...HARMLESS), { maxLength: 4 });
    fc.assert(
      fc.property(lines, fc.constantFrom(...secrets), lines, (above, { text }, below) => {
        const sections = (middle) => [...above, middle, ...below].join('\n\n## Next\n\n');
        expect(redact(sections(text))).toBe(sections(redact(text)));
      }),
      SEEDED,
    );
  });

  it('leaves a cursor alone, in a field and in a sentence', () => {
    fc.assert(
      fc.property(fc.uint8Array({ minLength: 16, maxLength: 48 }), (bytes) => {
        const cursor = Buffer.from(bytes).toString('base64url');
        const result = { next_cursor: cursor, text: `For more, repeat this call with cursor "${cursor}".` };
        expect(redactJson(result, redact)).toEqual(result);
      }),
      SEEDED,
    );
  });

  it('leaves a note id alone, whatever words it holds', () => {
    const word = fc.constantFrom('oncall', 'password', 'token', 'ApiKey', 'secret', 'phone', 'Rotation', 'v2', '2024');
    const id = fc.array(fc.tuple(word, fc.constantFrom('/', '-', '_', '.')), { minLength: 1 });
    fc.assert(
      fc.property(id, (parts) => {
        const text = parts.flat().slice(0, -1).join('');
        expect(redact(text)).toBe(text);
      }),
      SEEDED,
    );
  });

  it('finds nothing new when a page ends inside a marker', () => {
    for (const { text } of secrets) {
      const once = redact(text);
      const start = once.indexOf('[redacted');
      for (let end = start; end <= once.indexOf(']', start); end++) {
        expect(redact(once.slice(0, end))).toBe(once.slice(0, end));
      }
    }
  });
});
