import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { CONFIG_FILE } from '../../lib/config/config.ts';
import type { Tls } from '../../lib/core/api.ts';
import { Failure } from '../../lib/core/failure.ts';
import { certificatesIn } from '../../lib/platform/http/pem.ts';

function readCertificates(root: string, path: string, key: string): string {
  try {
    return certificatesIn(path.includes('-----BEGIN') ? path : readFileSync(resolve(root, path), 'utf8'), 'it');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const why = error instanceof Failure ? error.message : `${path} cannot be read (${code})`;
    throw new Failure('invalid_input', `${CONFIG_FILE}: ${key}: ${why}`, {
      hint: 'Give the path of a PEM file. "openssl x509 -inform der" converts a binary one.',
    });
  }
}

/** A service's `tls`, with each file's certificates in place of its path: a Lambda has none of the project's files. */
export function withTlsFiles(tls: Tls, root: string, service: string): Tls {
  const read = (key: 'ca' | 'cert'): Tls['ca'] =>
    typeof tls[key] === 'string' ? readCertificates(root, tls[key], `services.${service}.api.tls.${key}`) : tls[key];
  return { ...tls, ca: read('ca'), cert: read('cert') };
}
