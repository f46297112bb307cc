import { type JWTPayload, type JWTVerifyOptions, jwtVerify } from 'jose';
import { Failure } from '../../core/failure.ts';
import { claimedPerson, claimedPrincipal, type Person } from '../../identity/claims.ts';
import type { Issuer } from '../../identity/issuer.ts';
import { checkedUrl } from '../../identity/oauth-client/discovery.ts';
import { askParty, type Tokens } from '../../identity/oauth-client/tokens.ts';
import type { Provider } from '../../identity/providers.ts';

export interface Identified extends Person {
  /** The ID token did not hold the groups, so they can be read again without one. */
  groupsToldElsewhere?: true;
}

interface IdentifyParts {
  issuer: Issuer;
  provider: Provider;
  clientId: string;
}

/** At a sign-in, the nonce of its trip. At a refresh, who the person was. */
export type Expected = { nonce?: string; known?: Identified };

async function signedClaims(token: string, issuer: Issuer, more?: JWTVerifyOptions): Promise<JWTPayload> {
  return (await jwtVerify(token, issuer.key, { ...more, issuer: issuer.url, clockTolerance: 30 })).payload;
}

/** An access token may be opaque, or signed for another reader. */
async function fromAccessToken(token: string, { issuer, provider }: IdentifyParts): Promise<Person | undefined> {
  const claims = await signedClaims(token, issuer).catch((error: unknown) => {
    if (error instanceof Failure) throw error;
  });
  return claims && claims[provider.groups] !== undefined ? claimedPrincipal(claims, provider) : undefined;
}

async function fromUserinfo(token: string, { issuer, provider }: IdentifyParts): Promise<Person | undefined> {
  const { userinfo_endpoint: url } = await issuer.metadata();
  if (typeof url !== 'string') return undefined;
  const headers = { authorization: `Bearer ${token}` };
  const { status, json } = await askParty(issuer, checkedUrl(issuer, url), { headers });
  if (status >= 500 || status === 429) throw new Error(`userinfo gave HTTP ${status}`);
  return status < 300 && json[provider.groups] !== undefined ? claimedPerson(json, provider) : undefined;
}

/** OIDC Core §3.1.3.7 */
async function idClaims(
  token: string,
  nonce: string | undefined,
  { issuer, clientId }: IdentifyParts,
): Promise<JWTPayload> {
  const claims = await signedClaims(token, issuer, { audience: clientId, requiredClaims: ['sub', 'exp', 'iat'] });
  if ([claims.aud].flat().length > 1 && claims.azp !== clientId) throw new Error('the ID token is for another client');
  if (nonce && claims.nonce !== nonce) throw new Error('the ID token is of another sign-in');
  return claims;
}

/**
 * The person is the ID token's. So are the groups, if it has that claim.
 * But many providers tell groups only in the access token or at userinfo (OIDC Core §5.4), and a refresh need not give
 * an ID token at all (§12.2).
 */
export async function identify(
  tokens: Tokens,
  { nonce, known }: Expected,
  source: IdentifyParts,
): Promise<Identified | undefined> {
  const { provider } = source;
  if (!tokens.id && !known) throw new Error('there is no ID token');
  const claims = tokens.id ? await idClaims(tokens.id, nonce, source) : undefined;
  const person: Identified | undefined = claims ? claimedPerson(claims, provider) : known;
  if (!person)
    throw new Failure('bad_upstream', 'the ID token names nobody: NOTES_PROVIDER or NOTES_SIGN_IN_SCOPES may be wrong');
  if (claims && (claims[provider.groups] !== undefined || provider.signIn.groupsInIdToken)) return person;

  const told = (await fromAccessToken(tokens.access, source)) ?? (await fromUserinfo(tokens.access, source));
  const isNameless = person.id === `person:${person.name}`;
  if (told?.id === person.id) {
    return {
      id: person.id,
      name: isNameless ? told.name : person.name,
      groups: told.groups,
      groupsToldElsewhere: true,
    };
  }
  // Providers leave the claim out for a person who is in no group.
  const areKnown = claims || person.groupsToldElsewhere || person.groups.length === 0;
  return areKnown ? { ...person, groups: [] } : undefined;
}
