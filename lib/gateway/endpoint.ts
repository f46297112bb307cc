import type { Service } from '../core/service.ts';
import type { Pin, Pins } from './pins.ts';

/** A URL and a token's audience. Which service answers there depends on the tool that is called. */
export interface Endpoint {
  /** What `pathOf` and a token's verifier know it by. */
  name: string;
  /** The service that answers all but `tools/call`. */
  service: Service;
  /** Pins are judged when they are first needed, so a cold start does not grow with the lock. */
  pinsFor(service: Service): Pins;
  /** The tool that is called so here. */
  find(name: unknown): Pin | undefined;
  /** Every tool, by what it is called here. */
  tools(): [string, Pin][];
}

/** `/SERVICE/mcp` */
export function serviceEndpoint(service: Service, pinsFor: (service: Service) => Pins): Endpoint {
  return {
    name: service.name,
    service,
    pinsFor,
    find: (name) => (typeof name === 'string' ? pinsFor(service).tools.get(name) : undefined),
    tools: () => [...pinsFor(service).tools],
  };
}
