import type { Listing } from '../core/lock.ts';
import type { PrepareCall, Service } from '../core/service.ts';

/** One service of the MCP Lambda. */
export interface Served {
  service: Service;
  listing: Listing;
  /** The code of each tool, by its name. */
  code: ReadonlyMap<string, PrepareCall>;
  /** The error of a call that passes its deadline, if the service has its own words for that. */
  tooSlow?: string;
}
