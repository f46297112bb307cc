import {
  checkedUrl,
  firstDocument,
  readChallenge,
  readServerMetadata,
  resourceMetadata,
  trimmed,
  unusable,
  wellKnown,
} from './metadata.ts';
import type { Authority, ThirdParty } from './third-party.ts';

/** A server that names another's resource would be sent the tokens that are meant for that one. */
function covers(resource: string, url: string): boolean {
  return URL.canParse(resource) && `${trimmed(new URL(url).href)}/`.startsWith(`${trimmed(new URL(resource).href)}/`);
}

/** The steps of MCP's authorization. A server from before 2025-06-18 has no resource metadata, and is its own issuer. */
async function discover(party: ThirdParty): Promise<Authority> {
  const { url, config } = party;
  const { origin } = new URL(url);
  const challenge = await readChallenge(party);
  const places = [challenge.metadataUrl ?? [], [url, origin].map((one) => wellKnown(one, 'oauth-protected-resource'))];
  const about = await firstDocument(party, places.flat(), resourceMetadata);
  if (about && !covers(about.resource, url)) throw unusable(party, 'is for another resource than its URL');

  const issuer = about?.authorization_servers?.[0] ?? origin;
  const server = await readServerMetadata(party, checkedUrl(party, issuer));
  if (!server) throw unusable(party, 'was not found, so its config needs authorizeUrl, tokenUrl and clientId');
  if (about && trimmed(server.issuer) !== trimmed(issuer)) throw unusable(party, 'names two different issuers');
  if (server.code_challenge_methods_supported?.includes('S256') === false) throw unusable(party, 'offers no PKCE');

  const named = challenge.scopes ?? about?.scopes_supported ?? [];
  // Alone, it would take the place of the server's default scopes.
  const lasting = named.length > 0 && server.scopes_supported?.includes('offline_access') ? ['offline_access'] : [];
  return {
    issuer: server.issuer,
    authorizeUrl: config.authorizeUrl ?? checkedUrl(party, server.authorization_endpoint),
    tokenUrl: config.tokenUrl ?? checkedUrl(party, server.token_endpoint),
    revokeUrl: config.revokeUrl ?? (server.revocation_endpoint && checkedUrl(party, server.revocation_endpoint)),
    registerUrl: server.registration_endpoint,
    namesItself: server.authorization_response_iss_parameter_supported,
    takesDocuments: server.client_id_metadata_document_supported,
    authMethods: server.token_endpoint_auth_methods_supported,
    scopes: config.scopes ?? [...new Set([...named, ...lasting])],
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
