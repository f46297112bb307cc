import type { JsonObject } from '../core/json.ts';
import { ALL_SERVICES, DEFAULT_SERVICE, endpointPath, endpointUrl } from '../core/service.ts';

export const METADATA_PATH = '/.well-known/oauth-protected-resource';

/** The endpoints, as OAuth's protected resources. */
export interface Resources {
  url(endpoint: string): string;
  /** RFC 9728 §2 */
  metadata(endpoint: string): JsonObject;
  /** RFC 6750 §3: a request that had no token gets no `error`. */
  challenge(endpoint: string, error?: 'invalid_token' | 'insufficient_scope'): Record<string, string>;
}

interface Options {
  publicUrl: string;
  /** Where clients are sent to sign in, and what they are told to ask for. */
  issuer: string;
  scopes: readonly string[];
}

export function protectedResources({ publicUrl, issuer, scopes }: Options): Resources {
  return {
    url: (endpoint) => endpointUrl(endpoint, publicUrl),
    metadata: (endpoint) => ({
      resource: endpointUrl(endpoint, publicUrl),
      resource_name: [DEFAULT_SERVICE, ALL_SERVICES].includes(endpoint) ? 'notes-mcp' : endpoint,
      authorization_servers: [issuer],
      scopes_supported: scopes,
      bearer_methods_supported: ['header'],
    }),
    challenge(endpoint, error) {
      const metadata = new URL(METADATA_PATH + endpointPath(endpoint), publicUrl);
      const parts = [error && `error="${error}"`, `resource_metadata="${metadata}"`, `scope="${scopes.join(' ')}"`];
      return { 'www-authenticate': `Bearer ${parts.filter(Boolean).join(', ')}` };
    },
  };
}
