import { clip } from '../../../core/clip.ts';
import { Failure } from '../../../core/failure.ts';
import { isNested, isObject, type JsonObject } from '../../../core/json.ts';
import { isModern } from '../../../core/rpc/message.ts';
import type { Redactor } from '../../../safety/redact/redactor.ts';
import type { JudgedCall } from '../../request/call.ts';
import { type Reply, resultReply } from '../../results/reply.ts';
import type { Pin } from '../../tool/pins.ts';
import { inServersSpelling } from '../../tool/servers-schema.ts';
import { ask } from './client.ts';
import { NoResult } from './exchange.ts';
import type { Peer } from './peer.ts';
import { sessionFault } from './session.ts';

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

/** Where each of MCP's kinds of block has its text. */
const PAYLOADS = new Map(Object.entries({ text: 'text', image: 'data', audio: 'data', resource_link: 'uri' }));

function isBlock(block: unknown): boolean {
  if (!isObject(block) || typeof block.type !== 'string') return false;
  if (block.type === 'resource') return isObject(block.resource);
  return typeof block[PAYLOADS.get(block.type) ?? 'type'] === 'string';
}

/** Of a result, only what a tool returns. Its `_meta` could pose as our own server's report. */
function passResult({ message }: JudgedCall, { who }: Peer, result: JsonObject): Reply {
  const { structuredContent, resultType = 'complete' } = result;
  const content = result.content ?? [];
  if (resultType !== 'complete') {
    const hint = 'Retrying will not help: the gateway offers no sampling, elicitation, roots or tasks.';
    throw new Failure('bad_upstream', `${who} asked for more before it would finish`, { hint });
  }
  if (!Array.isArray(content) || !content.every(isBlock)) throw new NoResult(who, 200);
  const isError = Boolean(result.isError);
  // Before 2026-07-28, it must be an object.
  const structured = (isModern(message) || isObject(structuredContent)) && { structuredContent };
  return {
    ...resultReply(message, { content, ...structured, ...(isError && { isError }) }),
    report: isError ? { outcome: 'error', reason: `${who} reported an error` } : { outcome: 'ok', reason: null },
  };
}

/** Sends the call, once. A JSON-RPC error goes on to the caller, unless it leaves the outcome of a write in doubt. */
export async function callTool(call: JudgedCall, peer: Peer, pin: Pin, redact: Redactor): Promise<Reply> {
  const { id } = call.message;
  const args = inServersSpelling(call.args, pin);
  const headers = { ...Object.fromEntries(argumentHeaders(pin.expected.inputSchema, args)), 'mcp-name': pin.name };
  try {
    const { result } = await ask(
      { ...peer, onlyReads: !pin.policy.writes },
      // Callers' ids collide outside a session of their own, and some servers then give one caller another's result.
      {
        ...(peer.upstreamId && call.endpoint.upstream && { id }),
        method: 'tools/call',
        params: { name: pin.name, arguments: args },
      },
      headers,
    );
    return passResult(call, peer, result);
  } catch (failure) {
    if (!(failure instanceof NoResult && failure.error) || sessionFault(peer, failure)) throw failure;
    const { code, message, data } = failure.error;
    if (pin.policy.writes && !failure.notDone) {
      throw new Failure('bad_upstream', `${failure.message}: ${clip(redact(String(message)), 500)}`);
    }
    const body = { jsonrpc: '2.0', id, error: { code, message, data } } as const;
    return { status: 200, body, report: { outcome: 'error', reason: failure.message } };
  }
}
