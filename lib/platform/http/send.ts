import type { ClientRequest } from 'node:http';
import http from 'node:http';
import https from 'node:https';
import type { TLSSocket } from 'node:tls';

const CHECK_CA = 'Set "tls.ca" to the authority that signed it.';
const CHECK_CERT = 'Check "tls.cert" and "tls.key".';

/** By OpenSSL's name for the fault. Each happens in the handshake, before the server reads a request. */
const CAUSES: [code: RegExp, cause: string, remedy: string][] = [
  [/ALERT_CERTIFICATE_REQUIRED/, 'it demands a client certificate', 'Set "tls.cert" and "tls.key".'],
  [/ALERT_CERTIFICATE_EXPIRED/, 'the client certificate has expired', 'Renew "tls.cert".'],
  [/ALERT_(?:UNKNOWN_CA|\w*CERTIFICATE|ACCESS_DENIED|DECRYPT)/, 'it refused the client certificate', CHECK_CERT],
  [/ALERT_HANDSHAKE_FAILURE/, 'it ended the handshake, as for a missing client certificate', CHECK_CERT],
  [/ALERT_PROTOCOL_VERSION|UNSUPPORTED_PROTOCOL/, 'it offers no TLS from 1.2 on', 'The server needs an update.'],
  [/WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/, 'it does not speak TLS', 'For plain HTTP, set "plaintext".'],
  [/CERT_HAS_EXPIRED/, 'its certificate has expired', 'The server needs a new one.'],
  [/CERT_NOT_YET_VALID/, 'its certificate is not valid yet', "Check the certificate's dates."],
  [/CERT_ALTNAME_INVALID/, 'its certificate is for another host name', 'The URL must use a name in it.'],
  [/SELF_SIGNED|UNABLE_TO_(?:GET_ISSUER|VERIFY)/, 'its certificate is from an authority that is not trusted', CHECK_CA],
];

interface TlsFault {
  cause: string;
  remedy: string;
  /** The server is known to have read no request. */
  inHandshake: boolean;
}

/** What went wrong with TLS, if that is where `error` comes from. `cert` is the client's certificate. */
function tlsFault(error: NodeJS.ErrnoException, request: ClientRequest, cert?: string): TlsFault | undefined {
  // A fault that is met while writing has the code EPROTO, and OpenSSL's words only in its message.
  const name = error.code === 'EPROTO' ? error.message.toUpperCase().replaceAll(' ', '_') : String(error.code);
  const [, cause, remedy] = CAUSES.find(([code]) => code.test(name)) ?? [];
  if (cause && remedy) return { cause, remedy, inHandshake: true };
  if ((request.socket as TLSSocket | null)?.authorizationError)
    return { cause: `its certificate is not valid (${name})`, remedy: CHECK_CA, inHandshake: true };
  // Some servers send no alert, so their refusal cannot be told from a crash.
  if (!cert || request.reusedSocket || !/^(?:ECONNRESET|EPIPE)$/.test(name)) return undefined;
  const hungUp = 'it closed a new connection without a word, as servers do that refuse the client certificate';
  return { cause: hungUp, remedy: CHECK_CERT, inHandshake: false };
}

/** In PEM. */
export interface TlsOptions {
  ca?: string | undefined;
  cert?: string | undefined;
  key?: string | undefined;
}

export interface Outgoing {
  method?: string;
  headers?: http.OutgoingHttpHeaders;
  body?: string;
  /** For the whole exchange, to the reply's last byte. */
  timeoutMs: number;
  maxBytes: number;
  signal?: AbortSignal | undefined;
  tls?: TlsOptions | undefined;
  /** Sees the body as it comes, and no chunk at its end. If it says so, the rest is not waited for. */
  isComplete?: ((chunk?: Buffer) => boolean) | undefined;
}

export interface Received {
  status: number;
  headers: http.IncomingHttpHeaders;
  body: Buffer;
}

export class SendError extends Error {
  readonly reason: 'unreachable' | 'timeout' | 'too_large';
  /** No connection was made, so the server has seen nothing. */
  readonly notSent: boolean;
  readonly tls: TlsFault | undefined;

  constructor(reason: SendError['reason'], cause?: unknown, notSent = false, tls?: TlsFault) {
    super(`request failed: ${reason}`, { cause });
    this.name = 'SendError';
    this.reason = reason;
    this.notSent = notSent;
    this.tls = tls;
  }
}

/** Firewalls, AWS WAF's core rules among them, block a request that has none. */
const USER_AGENT = 'notes-mcp';
const IDLE_MS = 4000;
const agents = new Map<string, { agent: http.Agent; usedAt: number }>();

/**
 * Lambda freezes timers between calls, so a kept socket can outlive the server's end of it, and we never repeat a
 * write. The wall clock tells when the kept sockets are too old to trust.
 */
function agentFor(origin: string, transport: typeof http | typeof https): http.Agent {
  const now = Date.now();
  let kept = agents.get(origin);
  if (!kept) {
    kept = { agent: new transport.Agent({ keepAlive: true, timeout: IDLE_MS }), usedAt: now };
    agents.set(origin, kept);
  }
  if (now - kept.usedAt > IDLE_MS) for (const socket of Object.values(kept.agent.freeSockets).flat()) socket?.destroy();
  kept.usedAt = now;
  return kept.agent;
}

/** Names and values in turn, which Node writes out as they are: an object of headers costs it a fifth more CPU. */
function headerList(url: URL, { method = 'GET', headers = {}, body }: Outgoing): string[] {
  const byName = new Map<string, http.OutgoingHttpHeader>().set('host', url.host).set('user-agent', USER_AGENT);
  for (const [name, value] of Object.entries(headers)) {
    if (value !== undefined) byName.set(name.toLowerCase(), value);
  }
  if (body !== undefined || ['POST', 'PUT', 'PATCH'].includes(method))
    byName.set('content-length', String(Buffer.byteLength(body ?? '')));
  const list: string[] = [];
  for (const [name, value] of byName) {
    if (Array.isArray(value)) for (const one of value) list.push(name, one);
    else list.push(name, String(value));
  }
  return list;
}

/**
 * One bounded HTTP exchange: no retry, no redirect. It is on `node:http` because `fetch` costs a warm Lambda more CPU
 * than all of its guards together.
 */
export function send(url: URL, outgoing: Outgoing): Promise<Received> {
  const { method = 'GET', body, timeoutMs, maxBytes, signal, isComplete, tls } = outgoing;
  return new Promise((resolve, reject) => {
    const transport = url.protocol === 'https:' ? https : http;
    const request = transport.request({
      method,
      // An IPv6 address loses its brackets.
      host: url.hostname.replace(/^\[|\]$/g, ''),
      port: url.port,
      path: url.pathname + url.search,
      headers: headerList(url, outgoing),
      signal,
      // The agent keeps sockets apart by these.
      ...tls,
      agent: agentFor(url.origin, transport),
    });
    const timer = setTimeout(() => fail('timeout'), timeoutMs);
    let connected = false;

    function fail(reason: SendError['reason'], cause?: unknown, fault?: TlsFault): void {
      clearTimeout(timer);
      request.destroy();
      reject(new SendError(reason, cause, !connected || fault?.inHandshake, fault));
    }

    request.on('socket', (socket) => {
      connected = !socket.connecting;
      if (!connected) socket.once(transport === https ? 'secureConnect' : 'connect', () => (connected = true));
    });
    request.on('error', (error) =>
      signal?.aborted ? fail('timeout', error) : fail('unreachable', error, tlsFault(error, request, tls?.cert)),
    );
    request.on('response', (response) => {
      const chunks: Buffer[] = [];
      let size = 0;
      response.on('error', (error) => fail('unreachable', error));
      function finish(): void {
        clearTimeout(timer);
        resolve({ status: response.statusCode ?? 0, headers: response.headers, body: Buffer.concat(chunks) });
        // A reply that has ended by then leaves its connection for the next request.
        if (!response.complete) setImmediate(() => response.complete || request.destroy());
      }
      response.on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size > maxBytes) return fail('too_large');
        chunks.push(chunk);
        if (isComplete?.(chunk)) finish();
      });
      response.on('end', () => {
        isComplete?.();
        finish();
      });
    });
    // As a Buffer: with a string body, Node would write the headers in the body's encoding instead of Latin-1.
    request.end(body === undefined ? undefined : Buffer.from(body));
  });
}
