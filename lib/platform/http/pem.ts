import { createPrivateKey, X509Certificate } from 'node:crypto';
import { rootCertificates } from 'node:tls';
import { Failure } from '../../core/failure.ts';
import { DO_NOT_RETRY } from './faults.ts';
import type { TlsOptions } from './send.ts';

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** An environment variable often holds PEM on one line, with its line breaks written out. */
function unescaped(pem: string): string {
  return pem.replace(/(?:\\r)?\\n|\r\n/g, '\n').replace(/^[ \t]+/gm, '');
}

function unusable(message: string, cause?: unknown): Failure {
  return new Failure('unavailable', message, { hint: DO_NOT_RETRY, cause });
}

/** The certificates alone, so that a private key in the same file goes no further. `what` names the text's source. */
export function certificatesIn(pem: string, what: string): string {
  const blocks = unescaped(pem).match(CERTIFICATE) ?? [];
  if (blocks.length === 0) throw unusable(`${what} holds no certificate in PEM`);
  try {
    return blocks.map((block) => new X509Certificate(block).toString()).join('');
  } catch (cause) {
    throw unusable(`${what} holds a damaged certificate`, cause);
  }
}

function matchingKey(pem: string, cert: string): string {
  const key = unescaped(pem);
  let matches: boolean;
  try {
    // With no passphrase at all, OpenSSL may ask for one on the terminal.
    matches = new X509Certificate(cert).checkPrivateKey(createPrivateKey({ key, passphrase: '' }));
  } catch {
    throw unusable(
      `tls.key ${key.includes('ENCRYPTED') ? 'is protected by a passphrase' : 'is no private key in PEM'}`,
    );
  }
  if (!matches) throw unusable('tls.key is not the key of tls.cert');
  return key;
}

/** An API under a private authority often has its authorization server under a public one, so that trusts both. */
export function alsoPublic(tls: TlsOptions | undefined): TlsOptions | undefined {
  return tls?.ca ? { ...tls, ca: [tls.ca, ...rootCertificates].join('\n') } : tls;
}

/** Node ignores a `ca` that it cannot read, and names no option when it refuses a key. */
export function checkedTls(given: TlsOptions): TlsOptions {
  const ca = given.ca === undefined ? undefined : certificatesIn(given.ca, 'tls.ca');
  if (given.cert === undefined) return { ca };
  const cert = certificatesIn(given.cert, 'tls.cert');
  return { ca, cert, key: matchingKey(given.key ?? '', cert) };
}
