import { Failure } from '../../core/failure.ts';
import {
  type Authority,
  authorityIn,
  challengeParameter,
  checkedUrl,
  firstDocument,
  lookUp,
  mcpPing,
  readServerMetadata,
  resourceMetadata,
  wellKnown,
  withoutSlash,
} from '../../identity/oauth-client/discovery.ts';
import { DO_NOT_RETRY } from '../../platform/http/faults.ts';
import type { ThirdParty } from './third-party.ts';

function unusable(party: ThirdParty, what: string): Failure {
  return new Failure('bad_upstream', `the metadata of ${party.service} ${what}`, { hint: DO_NOT_RETRY });
}

/** A server that names another's resource would be sent the tokens that are meant for that one. */
function covers(resource: string, url: string): boolean {
  return (
    URL.canParse(resource) &&
    `${withoutSlash(new URL(url).href)}/`.startsWith(`${withoutSlash(new URL(resource).href)}/`)
  );
}

/** The steps of MCP's authorization. A server from before 2025-06-18 has no resource metadata, and is its own issuer. */
async function discover(party: ThirdParty): Promise<Authority> {
  const { url, config } = party;
  const { origin } = new URL(url);
  const challenge = await lookUp(party, url, { ...mcpPing(), isComplete: () => true });
  const usual = [url, origin].map((one) => wellKnown(one, 'oauth-protected-resource'));
  const places = [challengeParameter(challenge, 'resource_metadata') ?? [], usual];
  const about = await firstDocument(party, places.flat(), resourceMetadata);
  if (about && !covers(about.resource, url)) throw unusable(party, 'is for another resource than its URL');

  const issuer = about?.authorization_servers?.[0] ?? origin;
  const server = await readServerMetadata(party, checkedUrl(party, issuer));
  if (!server) throw unusable(party, 'was not found, so its config needs authorizeUrl, tokenUrl and clientId');
  if (about && withoutSlash(server.issuer) !== withoutSlash(issuer))
    throw unusable(party, 'names two different issuers');
  if (server.code_challenge_methods_supported?.includes('S256') === false) throw unusable(party, 'offers no PKCE');

  const named = challengeParameter(challenge, 'scope')?.split(' ') ?? about?.scopes_supported ?? [];
  // Alone, it would take the place of the server's default scopes.
  const lasting = named.length > 0 && server.scopes_supported?.includes('offline_access') ? ['offline_access'] : [];
  return {
    ...authorityIn(party, server, config.scopes ?? [...new Set([...named, ...lasting])], config),
    revokeUrl: config.revokeUrl ?? (server.revocation_endpoint && checkedUrl(party, server.revocation_endpoint)),
    resource: about?.resource ?? url,
  };
}

export async function findAuthority(party: ThirdParty): Promise<Authority> {
  const { authorizeUrl, tokenUrl, revokeUrl, clientId, scopes = [] } = party.config;
  if (!authorizeUrl || !tokenUrl || !clientId) return discover(party);
  return { authorizeUrl, tokenUrl, revokeUrl, scopes, resource: party.isRemote ? party.url : undefined };
}

/** Where a server that the config names takes tokens back, if the metadata on its own host says so. */
export async function findRevokeUrl(
  party: ThirdParty,
  { tokenUrl, revokeUrl, issuer }: Authority,
): Promise<string | undefined> {
  if (revokeUrl || issuer) return revokeUrl;
  const server = await readServerMetadata({ ...party, url: tokenUrl }, new URL(tokenUrl).origin);
  const found = server?.token_endpoint === tokenUrl ? server.revocation_endpoint : undefined;
  return found && checkedUrl({ ...party, url: tokenUrl }, found);
}
