import { validateHeaderValue } from 'node:http';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { argumentHeaders } from '../../../../lib/gateway/upstream/remote/call-tool.ts';
import { SEEDED } from '../../../support/use.ts';

test('any text that is mirrored in a header is a valid value, and decodes to itself', () => {
  const schema = { properties: { a: { properties: { b: { 'x-mcp-header': 'Region' } } } } };
  const text = fc.oneof(fc.string(), fc.string({ unit: 'binary' }), fc.constantFrom('=?base64?YQ==?=', 'a\r\nb: c'));
  const property = fc.property(text, (b) => {
    const [[name, value]] = argumentHeaders(schema, { a: { b } });
    validateHeaderValue(name, value);
    expect(name).toBe('mcp-param-Region');
    expect(value.trim().replace(/^=\?base64\?(.*)\?=$/, (_, data) => Buffer.from(data, 'base64').toString())).toBe(b);
  });
  fc.assert(property, SEEDED);
});
