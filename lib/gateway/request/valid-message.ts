import { Failure } from '../../core/failure.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import {
  CAPABILITIES_KEY,
  FIRST_MODERN,
  isModern,
  isRevision,
  type Message,
  OLD_REVISIONS,
  REVISION_KEY,
  readMessage,
} from '../../core/rpc/message.ts';
import type { Call, Parsed, Routed, Understood } from './call.ts';
import type { Step } from './steps.ts';

const MAX_BODY_BYTES = 64 * 1024;

/** Parses the body. Later steps judge this message, and it is what gets forwarded: never the client's bytes. */
export function parseOnce(): Step<Call, Parsed> {
  return {
    before(call) {
      try {
        return { parsed: readMessage(call, MAX_BODY_BYTES) };
      } catch (error) {
        return { parsed: Failure.from(error) };
      }
    },
  };
}

function decoded(header: string | undefined): string | undefined {
  return header?.replace(/^=\?base64\?(.*)\?=$/, (_, data: string) => Buffer.from(data, 'base64').toString());
}

/** From MCP 2026-07-28 on, headers repeat the body, since what stands in front of the gateway may judge a call by them. */
function checkHeaders({ method, params = {} }: Message, revision: unknown, headers: Call['headers']): void {
  const repeated = {
    'MCP-Protocol-Version': revision,
    'Mcp-Method': method,
    ...(method === 'tools/call' && typeof params.name === 'string' && { 'Mcp-Name': params.name }),
  };
  for (const [name, value] of Object.entries(repeated)) {
    if (decoded(headers[name.toLowerCase()]) === value) continue;
    throw new Failure('header_mismatch', `the ${name} header is missing, or differs from the body`);
  }
}

function checkEnvelope(meta: JsonObject): void {
  if (typeof meta[REVISION_KEY] === 'string' && isObject(meta[CAPABILITIES_KEY])) return;
  throw new Failure('invalid_input', `"params._meta" must hold ${REVISION_KEY} and ${CAPABILITIES_KEY}`);
}

function unsupported(requested: unknown, supported: string[]): Failure {
  return new Failure('unsupported_revision', 'Unsupported protocol version', { fields: { supported, requested } });
}

function checkRevision(message: Message, { headers, endpoint }: Call & Routed): void {
  const meta = isObject(message.params?._meta) ? message.params._meta : {};
  const requested = isModern(message) ? meta[REVISION_KEY] : headers['mcp-protocol-version'];
  if (message.id === undefined) return;
  if (isModern(message) || (isRevision(requested) && requested >= FIRST_MODERN)) {
    checkEnvelope(meta);
    checkHeaders(message, requested, headers);
    if (requested !== FIRST_MODERN) throw unsupported(requested, [FIRST_MODERN]);
  } else if (requested && !endpoint.upstream && message.method !== 'initialize') {
    // An earlier revision is agreed on in `initialize`, so where an upstream answers that, it judges this too.
    if (!OLD_REVISIONS.includes(String(requested))) throw unsupported(requested, OLD_REVISIONS);
  }
}

/** Refuses a bad body, and a request that breaks the rules of its revision. */
export function validMessagesOnly(): Step<Call & Routed & Parsed, Understood> {
  return {
    before(call) {
      const { parsed } = call;
      if (parsed instanceof Failure) throw parsed;
      checkRevision(parsed, call);
      return { message: parsed };
    },
  };
}
