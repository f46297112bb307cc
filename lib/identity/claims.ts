import type { JWTPayload } from 'jose';
import type { Principal } from '../core/principal.ts';
import type { Provider } from './providers.ts';

const MAX_ID_LENGTH = 255;
const ID_TOKEN_NAMES = ['cognito:username', 'preferred_username', 'upn', 'name', 'email'];

export type Person = Pick<Principal, 'id' | 'name' | 'groups'>;

function firstText(claims: JWTPayload, names: string[]): string | undefined {
  return names.map((name) => claims[name]).find((value): value is string => typeof value === 'string' && value !== '');
}

function texts(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === 'string');
}

function named(claims: JWTPayload, subjects: string[], names: string[]): { id: string; name: string } | undefined {
  const subject = firstText(claims, subjects);
  if (!subject || subject.length > MAX_ID_LENGTH) return undefined;
  return { id: `person:${subject}`, name: (firstText(claims, names) ?? subject).slice(0, MAX_ID_LENGTH) };
}

function claimedGroups(claims: JWTPayload, provider: Provider): string[] {
  const claim = claims[provider.groups];
  // Glewlwyd joins groups with commas, and Keycloak writes a group's path.
  const groups = typeof claim === 'string' ? claim.split(',').map((group) => group.trim()) : texts(claim);
  return groups.map((group) => group.replace(/^\//, '')).filter(Boolean);
}

export function claimedScopes(claims: JWTPayload, provider: Provider): string[] {
  const claim = provider.scopes.find((name) => claims[name] !== undefined);
  const scopes = claim ? texts(claims[claim]).flatMap((text) => text.split(' ')) : [];
  // Entra's portal refuses an app role with a scope's value, so the role `notes.read.all` stands for `notes.read`.
  return claim === 'roles' ? scopes.flatMap((role) => [role, role.replace(/\.all$/i, '')]) : scopes;
}

/** An ID token can have our issuer, and under some set-ups our audience, but it grants nothing. */
export function isIdToken(claims: JWTPayload, provider: Provider): boolean {
  if (claims.token_use === 'id' || claims.typ === 'ID' || 'at_hash' in claims) return true;
  return 'nonce' in claims && claimedScopes(claims, provider).length === 0;
}

/** Who verified claims name, or `undefined` if they lack a subject or a client. */
export function claimedPrincipal(claims: JWTPayload, provider: Provider): Principal | undefined {
  const client = firstText(claims, provider.client);
  if (!client || client.length > MAX_ID_LENGTH) return undefined;
  const groups = claimedGroups(claims, provider);
  if (provider.isService(claims, client)) {
    return { id: `service:${client}`, kind: 'service', name: client, client, groups };
  }
  const person = named(claims, provider.subject, provider.name);
  return person && { ...person, kind: 'person', client, groups };
}

/** Who an ID token or a userinfo reply names, by the same id as the provider's access tokens do. */
export function claimedPerson(claims: JWTPayload, provider: Provider): Person | undefined {
  const person = named(claims, [provider.signIn.subject ?? 'sub'], ID_TOKEN_NAMES);
  return person && { ...person, groups: claimedGroups(claims, provider) };
}
