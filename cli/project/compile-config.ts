import { resolve } from 'node:path';
import { CONFIG_FILE, type Config } from '../../lib/config/config.ts';
import type { Tls } from '../../lib/core/api.ts';
import { Failure } from '../../lib/core/failure.ts';
import { certificatesIn } from '../../lib/platform/http/pem.ts';
import { checkPolicies } from './check-policies.ts';
import { readSaved } from './files.ts';

function readCertificates(root: string, path: string, key: string): string {
  try {
    return certificatesIn(path.includes('-----BEGIN') ? path : readSaved(resolve(root, path)), 'it');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const why = error instanceof Failure ? error.message : `${path} cannot be read (${code})`;
    throw new Failure('invalid_input', `${CONFIG_FILE}: ${key}: ${why}`, {
      hint: 'Give the path of a PEM file. "openssl x509 -inform der" converts a binary one.',
    });
  }
}

/** A service's `tls`, with each file's certificates in place of its path: a Lambda has none of the project's files. */
function withTlsFiles(tls: Tls, root: string, place: string): Tls {
  const read = (key: 'ca' | 'cert'): Tls['ca'] =>
    typeof tls[key] === 'string' ? readCertificates(root, tls[key], `services.${place}.tls.${key}`) : tls[key];
  return { ...tls, ca: read('ca'), cert: read('cert') };
}

/** The config, with the tools of each `openapi` service compiled from its document, and its certificates read. */
export async function compileConfig(config: Config, root: string): Promise<Config> {
  const services = { ...config.services };
  const faults: string[] = [];
  for (const [name, service] of Object.entries(services)) {
    if (service.kind === 'notes' && service.engine?.tls) {
      const tls = withTlsFiles(service.engine.tls, root, `${name}.engine`);
      services[name] = { ...service, engine: { ...service.engine, tls } };
    }
    if (service.kind === 'notes' || !service.api?.tls) continue;
    services[name] = { ...service, api: { ...service.api, tls: withTlsFiles(service.api.tls, root, `${name}.api`) } };
  }
  for (const [name, service] of Object.entries(services)) {
    if (service.kind !== 'openapi') continue;
    // Here, so that a project without such a service never loads the parser.
    const { compileService } = await import('./openapi/compile-service.ts');
    const { compiled, mistakes } = await compileService(service, root);
    services[name] = { ...service, compiled };
    faults.push(...mistakes.map((mistake) => `services.${name}.${mistake}`));
  }
  if (faults.length > 0) throw new Failure('invalid_input', `${CONFIG_FILE}: ${faults.join('; ')}`);
  checkPolicies({ services });
  return { ...config, services };
}
