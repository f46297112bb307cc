import { expect, test } from 'vitest';
import { fromNow } from '../../lib/approval/story.ts';
import { exactText } from '../../lib/sign-in/approvals/exact-text.ts';
import { argumentList } from '../../lib/sign-in/approvals/values.ts';
import { headline } from '../../lib/sign-in/approvals/view.ts';
import { wordsOf } from './approver.ts';

const NOW = Date.parse('2026-03-06T03:00:00Z');
const shown = (args) => argumentList({ arguments: JSON.stringify(args) }, NOW).markup;

test.each([
  'Disk is full ⚠️ 👩‍💻 1️⃣ 🇵🇹 👍🏽 ❤️‍🔥',
  'one\r\ntwo\n\n\tthree',
  'Диск заполнен, а сервер db-1 не отвечает',
  'Ο δίσκος γέμισε: 5μs, Δt',
  'می\u200cخواهم',
  'Kapı açık. Disk kırmızı.',
  'naïve café 日本語のpod Tiếng Việt',
])('%j is shown as it is', (text) => {
  expect(exactText(text).markup).toBe(text);
});

test.each([
  ['p\u0430yp\u0430l.com', 'p[\\u0430]yp[\\u0430]l.com'],
  ['g\u0131thub.com', 'g[\\u0131]thub.com'],
  ['g\u03bf\u03bfgle', 'g[\\u03bf\\u03bf]gle'],
  ['\u0441\u043e\u0440\u0443', '[\\u0441\\u043e\\u0440\\u0443]'],
  ['Диск \u0430\u0440\u0440.com', 'Диск [\\u0430\\u0440\\u0440].com'],
  ['\uff50rod \u{1d429}rod', '[\\uff50]rod [\\u{1d429}]rod'],
  ['a\ufe0fb\u200dc\u202ed\u{e0041}\u00a0\r', 'a[\\ufe0f]b[\\u200d]c[\\u202e]d[\\u{e0041}][\\u00a0][\\u000d]'],
  ['⚠️\ufe01\u{e0100}', '⚠️[\\ufe01][\\u{e0100}]'],
  [`a${'\n '.repeat(50)}b`, 'a\n[49 empty lines]\n b'],
  [`a${' '.repeat(500)}b`, 'a[500 spaces]b'],
])('what would deceive in %j is marked', (text, marked) => {
  expect(exactText(text).markup.replaceAll('<mark>', '[').replaceAll('</mark>', ']')).toBe(marked);
});

test.each([
  [{ endsAt: '2026-03-05T20:00:00Z' }, '7 hours ago'],
  [{ a: [{ b: '2026-03-06T05:30:00.5+01:00' }] }, 'in 1 hour 30 minutes'],
  [{ until: NOW / 1000 + 540 }, 'in 9 minutes'],
  [{ expires_at: NOW - 3 * 86_400_000 }, '3 days ago'],
  [{ endsAt: '2026-03-06T05:00' }, 'no time zone'],
  [{ endsAt: '2026-13-06T05:00Z' }, 'not a real time'],
  [{ 'downtime.endTime': NOW / 1000 + 540 }, 'in 9 minutes'],
  [{ to: NOW + 540_000 }, 'in 9 minutes'],
  ...['id', 'sender', 'vendor_id', 'updateId', 'timeout', 'end_user_id', 'to'].map((name) => [
    { [name]: 2025550123 },
    '2025550123',
  ]),
])('%j ends in "%s"', (args, words) => {
  expect(wordsOf(shown(args)).slice(-words.length)).toBe(words);
});

test('a text is quoted only where it could pass for another value', () => {
  const values = [1, '1', 'true', '', ' prod', 'prod', 'a "b"\nc', []];
  const codes = [...shown({ values }).matchAll(/<code>(.*?)<\/code>/gs)].map(([, code]) => code);
  expect(codes).toEqual(['1', '<q>1</q>', '<q>true</q>', '<q></q>', '<q> prod</q>', 'prod', 'a &#34;b&#34;\nc', '[]']);
});

test('a value of very many parts is whole, and adds little markup', () => {
  const ids = Array.from({ length: 10_000 }, (_, at) => at);
  expect(shown({ ids })).toContain(`<code>${JSON.stringify(ids)}</code>`);
});

test('a time within half a minute is not rounded to a minute', () => {
  expect([fromNow(NOW + 20_000, NOW), fromNow(NOW - 20_000, NOW)]).toEqual(['in less than a minute', 'just now']);
});

test.each([
  ['\n    Close an incident.\n\n    Args:\n      id: which', 'Close an incident.', 'Args:\n      id: which'],
  ['Close an incident, and tell\n  everyone. It is final.', 'Close an incident, and tell everyone.', 'It is final.'],
  ['Close an incident\nIt is final.', 'Close an incident', 'It is final.'],
])('a tool described as %j is headed by its first sentence', (description, ...parts) => {
  expect(headline({ request: {} }, { description })).toEqual(parts);
});
