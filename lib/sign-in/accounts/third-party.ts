import { type ApiAccess, type PersonalClient, personalClient, type Secret } from '../../core/api.ts';
import { Failure } from '../../core/failure.ts';
import type { JsonObject } from '../../core/json.ts';
import { ACCOUNT_PATHS } from '../../identity/credentials/personal.ts';
import { storedTls } from '../../identity/credentials/tls.ts';
import { type Authority, clientMetadata, registerClient } from '../../identity/oauth-client/discovery.ts';
import { type NoTokens, type Party, type Registration, refusesClient } from '../../identity/oauth-client/tokens.ts';
import type { StoredSecret } from '../../platform/aws/secrets.ts';
import { DO_NOT_RETRY } from '../../platform/http/faults.ts';
import { isLoopback } from '../../platform/http/loopback.ts';

/** OAuth's word, and others' for the same. GitHub's and Slack's come under HTTP 200. */
const GRANT_ENDED = ['invalid_grant', 'invalid_token', 'bad_refresh_token', 'invalid_refresh_token'];
/** Gitea and Auth0 say these of a refresh token that has expired, and with a 401 of a wrong secret. */
const GRANT_ENDED_UNLESS_401 = ['unauthorized_client', 'access_denied'];

/** Where a service acts with each person's own account, as the config has it. `url` is the API's, or the remote server's. */
export interface ThirdParty extends Party {
  service: string;
  isRemote: boolean;
  config: PersonalClient;
}

/** `undefined` unless the service's credential is `personal`. */
export function thirdParty(
  service: string,
  api: ApiAccess,
  isRemote: boolean,
  secretNamed: (secret: Secret) => StoredSecret,
): ThirdParty | undefined {
  const config = personalClient(api);
  if (!config) return undefined;
  const { url, plaintext } = api;
  const who = `the authorization server for ${service}`;
  const secret = config.secret && secretNamed(config.secret);
  return { who, service, url, isRemote, plaintext, config, secret, tls: storedTls(api.tls, secretNamed) };
}

/** RFC 9700 §4.4.2.2: with one redirect for all, a server that sends the person on to another would get that one's code. */
export function connectedPath(service: string): string {
  return `${ACCOUNT_PATHS.connected}/${service}`;
}

/** The name has the service, so that a consent page shows if it was reached on another service's behalf. */
export function ownMetadata(service: string, redirectUri: string): JsonObject {
  return clientMetadata(`notes-mcp at ${new URL(redirectUri).host}, for ${service}`, redirectUri);
}

/** The client that needs no registering: the config's, or else our document at `documentUrl` if the server reads such. */
export function knownClient(
  { config }: ThirdParty,
  authority: Authority,
  documentUrl?: string,
): Registration | undefined {
  if (config.clientId) return { id: config.clientId, authMethods: authority.authMethods };
  const isPublished = documentUrl?.startsWith('https:') && !isLoopback(documentUrl);
  return documentUrl && isPublished && authority.takesDocuments ? { id: documentUrl } : undefined;
}

export async function register(party: ThirdParty, authority: Authority, redirectUri: string): Promise<Registration> {
  const refusal = (what: string): Failure =>
    new Failure('bad_upstream', `${what}, so the config needs a clientId whose redirect is ${redirectUri}`, {
      hint: DO_NOT_RETRY,
    });
  return (await registerClient(party, authority, ownMetadata(party.service, redirectUri), refusal)).client;
}

/** Only what names the grant ends it. A fault of the server, or of the config's client, disconnects nobody. */
export function endsGrant(reply: NoTokens['reply'], { isDynamic }: Registration): boolean {
  const { status, error = '' } = reply;
  if (GRANT_ENDED.includes(error) || (status !== 401 && GRANT_ENDED_UNLESS_401.includes(error))) return true;
  return Boolean(isDynamic && error) && refusesClient(reply);
}
