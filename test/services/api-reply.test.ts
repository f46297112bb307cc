import { expect, test } from 'vitest';
import * as z from 'zod';
import { bodyText } from '../../lib/platform/http/body-text.ts';
import { createRedactor } from '../../lib/safety/redact/redactor.ts';
import { readJson, reasonIn } from '../../lib/services/api-reply.ts';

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

const read = (body, schema, status = 200) =>
  readJson({ name: 'chat', redact: createRedactor([]) }, { status, headers: {}, text: JSON.stringify(body) }, schema);

test.each([
  [{ ok: false, error: 'not_in_channel' }, /refused the request: not_in_channel$/],
  [{ ok: false, error: 'missing_scope', needed: 'chat:write' }, /missing_scope; needed: chat:write$/],
  [{ ok: false }, /refused the request$/],
  [{ success: false, message: 'no such host' }, /no such host$/],
  [{ success: false, errors: [{ code: 7003, message: 'no route' }], result: null }, /no route/],
  [{ status: 'error', error: 'bad query', series: [], query: 'avg:x' }, /bad query/],
  [{ data: null, errors: [{ message: 'no such field' }] }, /no such field$/],
  [{ jsonrpc: '2.0', id: 1, error: { code: -32602, message: 'no such item' } }, /no such item$/],
  [{ error: 'expired' }, /expired$/],
])('%j under HTTP 200 is an error with its reason, and nothing was done', (body, message) => {
  expect(() => read(body)).toThrow(expect.objectContaining({ message: expect.stringMatching(message), notDone: true }));
  expect(() => read(body, z.object({ ts: z.string().optional() }))).toThrow(message);
});

test('an API that blames itself under HTTP 200 may have done the work', () => {
  expect(() => read({ ok: false, error: 'internal_error' })).toThrow(
    expect.objectContaining({ code: 'bad_upstream', notDone: false }),
  );
});

test.each([
  { id: 7, status: 'error', error: 'out of memory' },
  { ok: false, checks: [{ db: 'down' }] },
  { errors: 3, requests: 90 },
  { errors: [{ id: 'e1', message: 'TypeError' }] },
  { errors: [], data: null },
  { data: { pods: [1] }, errors: [{ message: 'one shard failed' }] },
  { status: 'firing', message: 'disk full' },
  { ok: true, error: null },
])('%j is data', (body) => {
  expect(read(body)).toEqual(body);
});

test('a tool whose schema keeps the error gets to deal with it', () => {
  const body = { ok: false, error: 'already_reacted' };
  expect(read(body, z.object({ ok: z.boolean(), error: z.string().optional() }))).toEqual(body);
});

test("a 404 is the caller's to correct, and raises no alarm", () => {
  expect(() => read({}, undefined, 404)).toThrow(expect.objectContaining({ code: 'not_found', hint: undefined }));
});
