import { type JWTPayload, jwtVerify } from 'jose';
import * as oauth from 'oauth4webapi';
import { Failure } from '../../core/failure.ts';
import { isObject, parseJson } from '../../core/json.ts';
import { claimedPerson, claimedPrincipal, type Person } from '../../identity/claims.ts';
import type { Issuer } from '../../identity/issuer.ts';
import type { Provider } from '../../identity/providers.ts';

export interface Identified extends Person {
  /** The ID token did not hold the groups, so they can be read again without one. */
  groupsToldElsewhere?: true;
}

interface IdentifyParts {
  issuer: Issuer;
  provider: Provider;
  client: oauth.Client;
}

async function signedClaims(token: string, issuer: Issuer): Promise<JWTPayload> {
  return (await jwtVerify(token, issuer.key, { issuer: issuer.url, clockTolerance: 30 })).payload;
}

/** An access token may be opaque, or signed for another reader. */
async function fromAccessToken(token: string, { issuer, provider }: IdentifyParts): Promise<Person | undefined> {
  const claims = await signedClaims(token, issuer).catch((error: unknown) => {
    if (error instanceof Failure) throw error;
  });
  return claims && claims[provider.groups] !== undefined ? claimedPrincipal(claims, provider) : undefined;
}

async function fromUserinfo(token: string, { issuer, provider, client }: IdentifyParts): Promise<Person | undefined> {
  const server = await issuer.metadata();
  if (!server.userinfo_endpoint) return undefined;
  const response = await oauth.userInfoRequest(server, client, token, issuer.requestOptions);
  if (response.status >= 500 || response.status === 429) throw new Error(`userinfo gave HTTP ${response.status}`);
  const claims = response.ok && parseJson(await response.text());
  return isObject(claims) && claims[provider.groups] !== undefined ? claimedPerson(claims, provider) : undefined;
}

/**
 * The person is the ID token's, whose other claims oauth4webapi has checked. So are the groups, if it has that claim.
 * But many providers tell groups only in the access token or at userinfo (OIDC Core §5.4), and a refresh need not give
 * an ID token at all (§12.2).
 */
export async function identify(
  tokens: { id: string | undefined; access: string },
  known: Identified | undefined,
  source: IdentifyParts,
): Promise<Identified | undefined> {
  const { issuer, provider } = source;
  const claims = tokens.id === undefined ? undefined : await signedClaims(tokens.id, issuer);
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
