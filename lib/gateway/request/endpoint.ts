import { personalClient } from '../../core/api.ts';
import { Failure } from '../../core/failure.ts';
import type { Principal } from '../../core/principal.ts';
import { ALL_SERVICES, endpointPath, type Service } from '../../core/service.ts';
import { sharedNames } from '../../core/shared-names.ts';
import { mayCall } from '../../identity/policy.ts';
import type { Pin, Pins } from '../tool/pins.ts';
import type { Call, Routed } from './call.ts';
import type { Step } from './steps.ts';

/** A URL and a token's audience. Which service answers there depends on the tool that is called. */
export interface Endpoint {
  /** That of its service, or `ALL_SERVICES`. */
  name: string;
  services: readonly Service[];
  /** The service that answers all but `tools/call`. Without one, the gateway answers from the lock. */
  upstream: Service | undefined;
  /** Pins are judged when they are first needed, so a cold start does not grow with the lock. */
  pinsFor(service: Service): Pins;
  /** Every tool's name here. */
  names(): Iterable<string>;
  find(name: unknown): Pin | undefined;
  offers(principal: Principal, pin: Pin): boolean;
}

/** The tools that a principal may call, by their names at the endpoint. */
export function offeredTools(endpoint: Endpoint, principal: Principal): [string, Pin][] {
  return [...endpoint.names()].flatMap((name): [string, Pin][] => {
    const pin = endpoint.find(name);
    return pin && endpoint.offers(principal, pin) ? [[name, pin]] : [];
  });
}

/** `/SERVICE/mcp` */
export function serviceEndpoint(service: Service, pinsFor: Endpoint['pinsFor']): Endpoint {
  // Such a server cannot be asked anything until the caller has connected an account.
  const needsAccount = service.kind === 'remote' && personalClient(service.api);
  return {
    name: service.name,
    services: [service],
    upstream: needsAccount ? undefined : service,
    pinsFor,
    names: () => pinsFor(service).tools.keys(),
    find: (name) => (typeof name === 'string' ? pinsFor(service).tools.get(name) : undefined),
    offers: (principal, pin) => mayCall(principal, service, pin),
  };
}

/** `/mcp`. It does not offer the notes to someone who may read none. */
export function sharedEndpoint(
  services: readonly Service[],
  pinsFor: Endpoint['pinsFor'],
  readsNotes: (principal: Principal) => boolean,
): Endpoint {
  const served = sharedNames(services.map((service) => [service.name, service])).filter(({ fault }) => !fault);
  const byName = new Map(served.map((tool) => [tool.name, tool]));
  return {
    name: ALL_SERVICES,
    services,
    upstream: undefined,
    pinsFor,
    names: () => byName.keys(),
    find(name) {
      const found = typeof name === 'string' ? byName.get(name) : undefined;
      const service = services.find((one) => one.name === found?.service);
      return found && service && pinsFor(service).tools.get(found.tool);
    },
    offers: (principal, pin) =>
      mayCall(principal, pin.service, pin) && (pin.service.kind !== 'notes' || readsNotes(principal)),
  };
}

/** Chooses the endpoint by the path. */
export function findEndpoint(endpoints: readonly Endpoint[], exampleUrl: string): Step<Call, Routed> {
  const byPath = new Map(endpoints.map((endpoint) => [endpointPath(endpoint.name), endpoint]));
  return {
    before({ path }) {
      const endpoint = byPath.get(path);
      if (!endpoint) throw new Failure('not_found', 'no such route', { hint: `MCP is at ${exampleUrl}.` });
      return { endpoint };
    },
    answer: ({ method }) => (method === 'OPTIONS' ? { status: 204 } : undefined),
  };
}
