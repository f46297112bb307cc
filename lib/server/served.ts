import type { Listing } from '../core/lock.ts';
import type { Caller } from '../core/principal.ts';
import type { PrepareCall, Service } from '../core/service.ts';

/** One service of the MCP Lambda. */
export interface Served {
  service: Service;
  listing: Listing;
  /** The code of each tool, by its name. */
  code: ReadonlyMap<string, PrepareCall>;
  /** For a service that acts with the caller's own account. It fails if they have none, before any tool's code runs. */
  requireAccount?: ((caller: Caller) => Promise<unknown>) | undefined;
  /** The error of a call that passes its deadline, if the service has its own words for that. */
  tooSlow?: string;
}
