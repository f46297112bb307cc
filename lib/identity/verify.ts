import { errors, type JWTPayload, type JWTVerifyGetKey, type JWTVerifyOptions, jwtVerify } from 'jose';
import { LRUCache } from 'lru-cache';
import { Failure } from '../core/failure.ts';
import { ANONYMOUS, type Caller } from '../core/principal.ts';
import { DEFAULT_SERVICE } from '../core/service.ts';
import { claimedPrincipal, claimedScopes, isIdToken } from './claims.ts';
import type { Issuer } from './issuer.ts';
import { claimsToBeFrom, OWN_TOKEN_TYPE, ownPrincipal } from './own-issuer.ts';
import type { Provider } from './providers.ts';
import type { Resources } from './resource.ts';

const MAX_TOKENS = 500;

type VerifyJwt = (token: string, keyFor: JWTVerifyGetKey, options: JWTVerifyOptions) => Promise<JWTPayload>;

/**
 * `jwtVerify`, which checks a token's signature only the first time. The verdict stands while the token has not expired
 * and its issuer still gives the very key that verified it, so it is always what a second check would say.
 */
function verifyOnce(): VerifyJwt {
  const passed = new LRUCache<string, { claims: JWTPayload; audience: unknown; hasSameKey(): Promise<boolean> }>({
    max: MAX_TOKENS,
  });
  return async (token, keyFor, options) => {
    const known = passed.get(token);
    const isLive = known && known.audience === options.audience && Date.now() < Number(known.claims.exp) * 1000;
    if (isLive && (await known.hasSameKey())) return known.claims;

    const { payload, protectedHeader, key } = await jwtVerify(token, keyFor, options);
    const hasSameKey = async (): Promise<boolean> =>
      (await keyFor(protectedHeader, { payload: '', signature: '' })) === key;
    passed.set(token, { claims: payload, audience: options.audience, hasSameKey });
    return payload;
  };
}

// Asymmetric alone: with a symmetric one, the issuer's public key would serve as the secret.
const ALGORITHMS = ['RS256', 'RS384', 'RS512', 'PS256', 'PS384', 'PS512', 'ES256', 'ES384', 'ES512', 'EdDSA'];

/** Turns an access token into a caller of one endpoint, or fails with 401, 403 or 503. */
export type Verify = (token: string | undefined, endpoint: string) => Promise<Caller>;

/** For an open stack. */
export const admitAnyone: Verify = async () => ({ principal: ANONYMOUS, token: undefined });

interface Options {
  issuer: Issuer;
  /** Our own authorization server, if it stands in front of `issuer`. The tokens of both are good. */
  own: Issuer | undefined;
  provider: Provider;
  resources: Resources;
  /** What a token may be for, besides the endpoint that it is sent to. */
  audience: string;
  scope: string;
  /** The clients whose tokens may lack an audience, where the provider writes none. */
  clientIds: readonly string[];
}

function whyInvalid(error: unknown): string {
  if (error instanceof errors.JWTExpired) return 'it has expired';
  if (error instanceof errors.JWTClaimValidationFailed) return `its "${error.claim}" claim is wrong`;
  if (error instanceof errors.JOSEAlgNotAllowed) return 'its algorithm is not allowed';
  if (error instanceof errors.JWSInvalid || error instanceof errors.JWTInvalid) return 'it is not a signed JWT';
  return 'the issuer did not sign it';
}

export function tokenVerifier({ issuer, own, provider, resources, audience, scope, clientIds }: Options): Verify {
  const verifyJwt = verifyOnce();
  const writtenScope = provider.shortScopes ? scope.slice(scope.lastIndexOf('/') + 1) : scope;

  function invalid(endpoint: string, why: string, hint = 'Sign in again.'): Failure {
    const headers = resources.challenge(endpoint, 'invalid_token');
    return new Failure('unauthenticated', `the token was refused: ${why}`, { hint, headers });
  }

  async function signedClaims(
    token: string,
    endpoint: string,
    by: Issuer,
    more: JWTVerifyOptions = {},
  ): Promise<JWTPayload> {
    try {
      const options = { issuer: by.url, algorithms: ALGORITHMS, requiredClaims: ['exp'], ...more };
      return await verifyJwt(token, by.key, options);
    } catch (error) {
      throw error instanceof Failure ? error : invalid(endpoint, whyInvalid(error));
    }
  }

  function isFor(endpoint: string, claims: JWTPayload, client: string): boolean {
    const accepted = endpoint === DEFAULT_SERVICE ? [audience] : [audience, resources.url(endpoint)];
    if (claims.aud !== undefined) return [claims.aud].flat().some((written) => accepted.includes(written));
    return !!provider.omitsAudience && claims.token_use === 'access' && clientIds.includes(client);
  }

  return async (token, endpoint) => {
    if (!token) {
      throw new Failure('unauthenticated', 'sign-in is required', {
        hint: 'Sign in from your MCP client, or send an access token as "Authorization: Bearer".',
        headers: resources.challenge(endpoint),
      });
    }
    if (own && claimsToBeFrom(token, own)) {
      const expected = { typ: OWN_TOKEN_TYPE, audience: resources.url(endpoint) };
      return { principal: ownPrincipal(await signedClaims(token, endpoint, own, expected)), token };
    }
    const claims = await signedClaims(token, endpoint, issuer);
    if (isIdToken(claims, provider)) throw invalid(endpoint, 'it is an ID token', 'Send the access token.');
    const principal = claimedPrincipal(claims, provider);
    if (!principal) {
      throw invalid(endpoint, 'it names no subject or no client', 'Send an access token; check NOTES_PROVIDER.');
    }
    if (!isFor(endpoint, claims, principal.client)) {
      throw invalid(endpoint, 'wrong audience', `Ask for a token whose audience is ${audience}.`);
    }
    if (!claimedScopes(claims, provider).includes(writtenScope)) {
      throw new Failure('insufficient_scope', `the token lacks the scope ${scope}`, {
        hint: 'Sign in again and ask for that scope.',
        headers: resources.challenge(endpoint, 'insufficient_scope'),
      });
    }
    return { principal, token };
  };
}
