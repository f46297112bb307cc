import { type ApiAccess, type PersonalClient, personalClient, type Secret } from '../../core/api.ts';
import { type StoredTls, storedTls } from '../../identity/credentials/tls.ts';
import type { OAuthClient } from '../../identity/credentials/token-endpoint.ts';
import type { StoredSecret } from '../../platform/aws/secrets.ts';

/** Where a service acts with each person's own account, as the config has it. */
export interface ThirdParty {
  service: string;
  /** The API's, or the remote server's. */
  url: string;
  isRemote: boolean;
  plaintext: boolean;
  config: PersonalClient;
  secret: StoredSecret | undefined;
  tls: StoredTls;
}

/** A third party's authorization server, from the config or from its own metadata. */
export interface Authority {
  authorizeUrl: string;
  tokenUrl: string;
  revokeUrl?: string | undefined;
  registerUrl?: string | undefined;
  /** Known only from metadata. */
  issuer?: string | undefined;
  /** It promises `iss` in every answer (RFC 9207). */
  namesItself?: boolean | undefined;
  takesDocuments?: boolean | undefined;
  authMethods?: readonly string[] | undefined;
  scopes: readonly string[];
  /** What its tokens are to be for (RFC 8707). */
  resource?: string | undefined;
}

/** Who we are there. A secret from the config is never in it, so that it can be rotated. */
export type Registration = Omit<OAuthClient, 'tls'> & {
  /** We registered by ourselves, so the server may forget us. */
  isDynamic?: boolean;
};

/** `undefined` unless the service's credential is `personal`. */
export function thirdParty(
  service: string,
  api: ApiAccess,
  isRemote: boolean,
  secretNamed: (secret: Secret) => StoredSecret,
): ThirdParty | undefined {
  const config = personalClient(api);
  if (!config) return undefined;
  const { url, plaintext = false } = api;
  const secret = config.secret && secretNamed(config.secret);
  return { service, url, isRemote, plaintext, config, secret, tls: storedTls(api.tls, secretNamed) };
}

export function authorityName({ service }: ThirdParty): string {
  return `the authorization server for ${service}`;
}
