import { Failure } from '../../core/failure.ts';
import { endpointPath } from '../../core/service.ts';
import type { Call, Routed } from './call.ts';
import type { Endpoint } from './endpoint.ts';
import type { Step } from './steps.ts';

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
