import { isNested, isObject } from '../../../core/json.ts';

/** MCP 2026-07-28: a value that is not plain ASCII, or could be taken for an encoded one, travels as base64. */
function headerValue(text: string): string {
  const isPlain = /^[!-~](?:[ -~]*[!-~])?$/.test(text) && !text.startsWith('=?base64?');
  return isPlain ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`;
}

/** The arguments that a schema marks with `x-mcp-header`, as headers. They come from the checked value, never the client. */
export function argumentHeaders(schema: unknown, value: unknown): [string, string][] {
  if (!isObject(schema) || value === undefined || value === null) return [];
  if (isObject(value) && isObject(schema.properties)) {
    return Object.entries(schema.properties).flatMap(([name, inner]) =>
      Object.hasOwn(value, name) ? argumentHeaders(inner, value[name]) : [],
    );
  }
  const name = schema['x-mcp-header'];
  const isHeader = typeof name === 'string' && /^[\w!#$%&'*+.^`|~-]+$/.test(name) && !isNested(value);
  return isHeader ? [[`mcp-param-${name}`, headerValue(String(value))]] : [];
}
