import { randomBytes } from 'node:crypto';
import type { ClientMetadata } from 'oidc-provider';
import * as z from 'zod';
import { MAX_NAME_LENGTH, MAX_REDIRECTS } from '../limits.ts';
import { isAllowedRedirect, KNOWN_REDIRECTS, REDIRECT_RULE } from './redirects.ts';

/**
 * Every client is this, whatever it says. Cursor calls itself a web client yet returns to an app's scheme, only a
 * native client may change its loopback port, and VS Code asks for grants that we do not have.
 */
export const CLIENT_DEFAULTS = {
  application_type: 'native',
  grant_types: ['authorization_code', 'refresh_token'],
  response_types: ['code'],
  response_modes: ['query'],
} satisfies Partial<ClientMetadata>;

/** One line with no invisible or direction-changing characters: it is shown to people. */
function plainName(name: string): string | undefined {
  const line = name.replace(/\s+/g, ' ').replace(/\p{C}/gu, '').trim();
  return [...line].slice(0, MAX_NAME_LENGTH).join('') || undefined;
}

/** All that we keep of what a client says of itself (RFC 7591 §2 lets a server leave out the rest). */
export const clientDescription = z.object({
  client_name: z.string().transform(plainName).optional().catch(undefined),
  // A client that lists a redirect which we would refuse is still good for its others.
  redirect_uris: z
    .array(z.unknown())
    .transform((uris) => uris.filter((uri) => typeof uri === 'string' && isAllowedRedirect(uri)))
    .pipe(z.array(z.string()).min(1, `one ${REDIRECT_RULE}`).max(MAX_REDIRECTS)),
  token_endpoint_auth_method: z
    .string()
    .nullish()
    .transform((method) => method ?? undefined),
});

/** A token names its client by id alone, so an id that begins with the name lets the audit say which assistant called. */
export function newClientId(name: unknown): string {
  const words = typeof name === 'string' ? (name.toLowerCase().match(/[a-z\d]+/g) ?? []) : [];
  return `${words.join('-').slice(0, 32) || 'client'}-${randomBytes(8).toString('hex')}`;
}

/** For an id that was handed out for the provider, and that every kind of assistant may share. */
export function sharedClient(id: string): ClientMetadata {
  return { client_id: id, redirect_uris: KNOWN_REDIRECTS, token_endpoint_auth_method: 'none' };
}
