import { decodeJwt } from 'jose';
import { causeChain } from '../../../lib/core/failure.ts';
import { isObject, type JsonObject, parseJson } from '../../../lib/core/json.ts';
import { type Outgoing, type Received, send } from '../../../lib/platform/http/send.ts';
import { fault } from './report.ts';

const LIMITS = { timeoutMs: 30_000, maxBytes: 1024 * 1024 };

export interface Probe extends Received {
  /** Empty unless the body is a JSON object. */
  json: JsonObject;
}

export async function probe(url: URL, request: Partial<Outgoing>): Promise<Probe> {
  const reply = await send(url, { ...LIMITS, ...request }).catch((error: Error) => {
    const cause = causeChain(error.cause) ?? error.message;
    throw fault(
      `${url.origin}${url.pathname} did not answer (${cause})`,
      'Check the address, and that the stack is up.',
    );
  });
  const json = parseJson(reply.body);
  return { ...reply, json: isObject(json) ? json : {} };
}

/** For the SDK's own requests. */
export function fetchInTime(url: string | URL, init?: RequestInit): Promise<Response> {
  return fetch(url, { ...init, signal: AbortSignal.timeout(10_000) });
}

export function get(url: URL): Promise<Probe> {
  return probe(url, { headers: { accept: 'application/json' } });
}

/** An MCP ping, with no token unless `headers` has one. */
export function probeUrl(url: URL, headers: Record<string, string> = {}): Promise<Probe> {
  return probe(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' }),
  });
}

/** The status, with the server's own words if it had any. */
export function describe({ status, json }: Probe): string {
  const message = isObject(json.error)
    ? json.error.message
    : (json.message ?? json.Message ?? json.error_description ?? json.error);
  return typeof message === 'string' ? `HTTP ${status} (${message.slice(0, 300)})` : `HTTP ${status}`;
}

/** Throws unless the gateway takes the token. */
export async function checkToken(url: URL, token: string): Promise<void> {
  if (!/^[!-~]+$/.test(token)) throw fault('the token is empty or holds a space', 'Pass the access token alone.');
  const reply = await probeUrl(url, { authorization: `Bearer ${token}` });
  if (reply.status === 401 && describe(reply).includes('audience')) {
    throw fault(
      `wrong audience: the token is for ${decodeJwt(token).aud ?? 'no audience'}, and the gateway says ${describe(reply)}`,
      "Set NOTES_AUDIENCE to what the issuer writes, or have it write the MCP URL. With Cognito, add a job's client to NOTES_CLIENT_IDS.",
    );
  }
  if (reply.status !== 200) throw fault(`a call with the token got ${describe(reply)}`, "The gateway's log has more.");
}
