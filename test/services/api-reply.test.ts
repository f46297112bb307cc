import { expect, test } from 'vitest';
import { bodyText } from '../../lib/platform/http/body-text.ts';
import { createRedactor } from '../../lib/safety/redact/redactor.ts';
import { reasonIn } from '../../lib/services/api-reply.ts';

test.each([
  ['application/json; charset=ISO-8859-1', Buffer.from('Z\xfcrich', 'latin1'), 'Zürich'],
  ['text/plain;Charset="windows-1252"', Buffer.from([0x80, 0x93]), '€“'],
  ['application/json; charset=Shift_JIS', Buffer.from([0x93, 0x8c]), '東'],
  ['application/json; charset=utf-16', Buffer.from('\uFEFFé', 'utf16le'), 'é'],
  ['application/json; charset=utf8mb4', Buffer.from('é'), 'é'],
  [undefined, Buffer.from('\uFEFFé'), 'é'],
])('a reply of the type %s is read in its charset', (type, body, text) => {
  expect(bodyText({ headers: { 'content-type': type }, body })).toBe(text);
});

test.each([
  [{ errors: { message: ['is blank'], timestamp: 'is past' } }, 'message: is blank; timestamp: is past'],
  [{ stack_name: ['is required'], stackTrace: 'at main' }, 'stack_name: is required'],
])('the reason in %j names each field', (body, reason) => {
  expect(reasonIn(JSON.stringify(body), createRedactor([]))).toBe(reason);
});
