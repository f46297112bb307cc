import { ALL_SERVICES, endpointPath, mainService, type Service } from '../../core/service.ts';
import { JWKS_PATH } from '../../identity/credentials/assertion.ts';
import { METADATA_PATH, type Resources } from '../../identity/resource.ts';
import type { Call } from './call.ts';
import type { Step } from './steps.ts';

type Document = () => object | Promise<object>;

/** Answers what needs no sign-in. `keys` gives the key set of the assertions, on a stack that signs them. */
export function publicRoutes(services: readonly Service[], resources: Resources, keys?: Document): Step<Call> {
  const documents = new Map<string, Document | undefined>([
    ['/health', () => ({ status: 'ok', gateway: 'notes-gateway' })],
    [JWKS_PATH, keys],
    [METADATA_PATH, () => resources.metadata(mainService(services))],
    ...[ALL_SERVICES, ...services.map(({ name }) => name)].map(
      (name) => [METADATA_PATH + endpointPath(name), () => resources.metadata(name)] as const,
    ),
  ]);
  return {
    async answer({ method, path }) {
      const document = method === 'GET' || method === 'HEAD' ? documents.get(path) : undefined;
      return document && { status: 200, body: await document() };
    },
  };
}
