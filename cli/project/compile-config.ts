import { CONFIG_FILE, type Config } from '../../lib/config/config.ts';
import { Failure } from '../../lib/core/failure.ts';
import { checkPolicies } from './check-policies.ts';
import { withTlsFiles } from './tls-files.ts';

/** The config, with the tools of each `openapi` service compiled from its document, and its certificates read. */
export async function compileConfig(config: Config, root: string): Promise<Config> {
  const services = { ...config.services };
  const faults: string[] = [];
  for (const [name, service] of Object.entries(services)) {
    if (service.kind === 'notes' || !service.api?.tls) continue;
    services[name] = { ...service, api: { ...service.api, tls: withTlsFiles(service.api.tls, root, name) } };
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
