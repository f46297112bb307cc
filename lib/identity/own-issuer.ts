import { decodeJwt, type JWTPayload } from 'jose';
import type { Principal } from '../core/principal.ts';
import { TIMEOUTS } from '../core/timeouts.ts';
import { type Issuer, remoteIssuer } from './issuer.ts';

/** The routes of our own authorization server. Its issuer is the gateway's origin. */
export const OAUTH_PATHS = {
  authorization: '/oauth/authorize',
  token: '/oauth/token',
  registration: '/oauth/register',
  revocation: '/oauth/revoke',
  jwks: '/oauth/jwks',
  consent: '/oauth/consent',
  callback: '/oauth/callback',
  approval: '/oauth/approval',
  approvals: '/oauth/approvals',
  approvalKey: '/oauth/approval-key',
} as const;

/** RFC 9068 §2.1. It tells our access tokens from our ID tokens, which the same key signs. */
export const OWN_TOKEN_TYPE = 'at+jwt';

/** As the other Lambdas reach it: over HTTPS like anyone, so they need no right to its key or table. */
export function ownIssuer(origin: string): Issuer {
  const { jwks, token } = OAUTH_PATHS;
  const known = { issuer: origin, jwks_uri: origin + jwks, token_endpoint: origin + token };
  return remoteIssuer(origin, { known, timeoutMs: TIMEOUTS.ownIssuer });
}

/** Whether the token says that it is from this issuer. That only chooses the key by which to judge it. */
export function claimsToBeFrom(token: string, { url }: Issuer): boolean {
  try {
    return decodeJwt(token).iss === url;
  } catch {
    return false;
  }
}

/** Who the verified claims of one of our access tokens name. We issue them to people alone. */
export function ownPrincipal({ sub, name, client_id, groups }: JWTPayload): Principal {
  return {
    id: `person:${sub}`,
    kind: 'person',
    name: String(name),
    client: String(client_id),
    groups: groups as string[],
  };
}
