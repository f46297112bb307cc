import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const NEW_KEY = '-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes';

/** A private authority in `folder`, made with OpenSSL. `issue` gives a certificate that it signed, and its key. */
export function privateAuthority(folder, authority) {
  function make(name, more) {
    const args = `req -x509 ${NEW_KEY} -days 2 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${more}`;
    execFileSync('openssl', args.trim().split(' '), { cwd: folder, stdio: 'pipe' });
    const [path, keyPath] = ['pem', 'key'].map((type) => join(folder, `${name}.${type}`));
    return { path, keyPath, cert: readFileSync(path, 'utf8'), key: readFileSync(keyPath, 'utf8') };
  }
  const signed = `-CA ${authority}.pem -CAkey ${authority}.key -addext basicConstraints=CA:FALSE`;
  const issue = (name, host = 'IP:127.0.0.1') => make(name, `${signed} -addext subjectAltName=${host}`);
  return { ...make(authority, ''), issue };
}
