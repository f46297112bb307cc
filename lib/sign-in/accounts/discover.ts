import { Failure } from '../../core/failure.ts';
import {
  type Authority,
  authorityIn,
  checkedUrl,
  firstDocument,
  lookUp,
  mcpPing,
  readServerMetadata,
  resourceMetadata,
  wellKnown,
  withoutSlash,
} from '../../identity/oauth-client/discovery.ts';
import { challengeParameter, type Party } from '../../identity/oauth-client/tokens.ts';
import { DO_NOT_RETRY } from '../../platform/http/faults.ts';
import type { ThirdParty } from './third-party.ts';

function unusable(party: ThirdParty, what: string): Failure {
  const message = `the metadata of ${party.service} ${what}, so its config needs authorizeUrl, tokenUrl and clientId`;
  return new Failure('bad_upstream', message, { hint: DO_NOT_RETRY });
}

/** A query, such as `?read_only=true`, chooses how a server behaves, and not which resource it is. */
function resourceAt(url: string): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname;
}

/** A server that names another's resource would be sent the tokens that are meant for that one. */
function covers(resource: string, url: string): boolean {
  return (
    URL.canParse(resource) && `${withoutSlash(resourceAt(url))}/`.startsWith(`${withoutSlash(resourceAt(resource))}/`)
  );
}

/** The steps of MCP's authorization. A server from before 2025-06-18 has no resource metadata, and is its own issuer. */
async function discover(party: ThirdParty, resource: string): Promise<Authority> {
  const { url, config } = party;
  const { origin } = new URL(url);
  const challenge = await lookUp(party, url, { ...mcpPing(), isComplete: () => true });
  const usual = [url, origin].map((one) => wellKnown(one, 'oauth-protected-resource'));
  const places = [challengeParameter(challenge, 'resource_metadata') ?? [], usual];
  const about = await firstDocument(party, places.flat(), resourceMetadata);
  if (about && !covers(about.resource, url)) throw unusable(party, 'is for another resource than its URL');

  const [issuer = origin, ...others] = new Set(about?.authorization_servers);
  // A client id is good at one server alone. With none, we can register at whichever comes first.
  if (others.length > 0 && (config.clientId || config.tokenUrl)) throw unusable(party, 'lists several issuers');
  const server = await readServerMetadata(party, checkedUrl(party, issuer));
  if (!server) throw unusable(party, 'was not found');
  if (about && withoutSlash(server.issuer) !== withoutSlash(issuer))
    throw unusable(party, 'names two different issuers');
  if (!server.code_challenge_methods_supported?.includes('S256')) throw unusable(party, 'offers no PKCE with S256');

  const named = challengeParameter(challenge, 'scope')?.split(' ') ?? about?.scopes_supported ?? [];
  // Alone, it would take the place of the server's default scopes.
  const lasting = named.length > 0 && server.scopes_supported?.includes('offline_access') ? ['offline_access'] : [];
  return {
    ...authorityIn(party, server, config.scopes ?? [...new Set([...named, ...lasting])], config),
    revokeUrl: config.revokeUrl ?? (server.revocation_endpoint && checkedUrl(party, server.revocation_endpoint)),
    resource: about?.resource ?? resource,
  };
}

export async function findAuthority(party: ThirdParty): Promise<Authority> {
  const { authorizeUrl, tokenUrl, revokeUrl, clientId, scopes = [] } = party.config;
  const resource = party.url.replace(/\?.*/, '');
  if (!authorizeUrl || !tokenUrl || !clientId) return discover(party, resource);
  return { authorizeUrl, tokenUrl, revokeUrl, scopes, resource: party.isRemote ? resource : undefined };
}

export function namesTokenUrl({ config }: ThirdParty, { tokenUrl }: Authority): boolean {
  return config.tokenUrl !== undefined && new URL(config.tokenUrl).href === new URL(tokenUrl).href;
}

/**
 * Where tokens are taken back. The secret goes there too, so for a `tokenUrl` that the config names, only the config and
 * that URL's own host are believed, and never the remote server.
 */
export async function findRevokeUrl(
  party: Party & Partial<ThirdParty>,
  authority: Authority,
): Promise<string | undefined> {
  const { tokenUrl, revokeUrl, issuer } = authority;
  const { origin } = new URL(tokenUrl);
  if (party.config?.revokeUrl) return party.config.revokeUrl;
  if (!party.config && (revokeUrl || issuer)) return revokeUrl;
  if (revokeUrl && new URL(revokeUrl).origin === origin) return revokeUrl;
  const server = await readServerMetadata({ ...party, url: tokenUrl }, origin);
  const found = server?.token_endpoint === tokenUrl ? server.revocation_endpoint : undefined;
  return found && checkedUrl({ ...party, url: tokenUrl }, found);
}
