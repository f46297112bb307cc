import type { ClientRequest } from 'node:http';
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

export interface TlsFault {
  cause: string;
  remedy: string;
  /** The server is known to have read no request. */
  inHandshake: boolean;
}

/** What went wrong with TLS, if that is where `error` comes from. `cert` is the client's certificate. */
export function tlsFault(error: NodeJS.ErrnoException, request: ClientRequest, cert?: string): TlsFault | undefined {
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
