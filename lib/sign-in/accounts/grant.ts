import * as oauth from 'oauth4webapi';
import { Failure } from '../../core/failure.ts';
import {
  asClient,
  grantedTokens,
  type OAuthAnswer,
  type OAuthClient,
  refusesClient,
  requestOptions,
  requestTokens,
} from '../../identity/credentials/token-endpoint.ts';
import { callFault, statusFault } from '../../platform/http/faults.ts';
import { findRevokeUrl } from './discover.ts';
import { type Authority, authorityName, type Registration, type ThirdParty } from './third-party.ts';

/** A token is renewed this long before it expires, or a tenth of its life if that is less. */
const MARGIN_MS = 30_000;
/** OAuth's word, and others' for the same. GitHub's and Slack's come under HTTP 200. */
const GRANT_ENDED = ['invalid_grant', 'invalid_token', 'bad_refresh_token', 'invalid_refresh_token'];
/** Gitea and Auth0 say these of a refresh token that has expired, and with a 401 of a wrong secret. */
const GRANT_ENDED_UNLESS_401 = ['unauthorized_client', 'access_denied'];

/** What a third party gave one person. Its tokens only ever go back to the server that issued them. */
export interface ThirdPartyGrant {
  authority: Authority;
  client: Registration;
  tokens: {
    access: string;
    refresh?: string | undefined;
    /** In milliseconds. A token that names no end has neither time. */
    renewAt?: number;
    expiresAt?: number;
  };
}

async function withSecrets({ secret, tls }: ThirdParty, client: Registration): Promise<OAuthClient> {
  return { ...client, secret: client.secret ?? (await secret?.read()), tls: await tls.read() };
}

export function tokenFault(party: ThirdParty, { status, error }: OAuthAnswer): Failure {
  // The secret may have been rotated: read it again next time.
  party.secret?.forget();
  const who = authorityName(party);
  return error && status < 429 ? new Failure('bad_upstream', `${who} refused (${error})`) : statusFault(who, status);
}

/** The grant that the token endpoint gives, or else its answer. */
export async function requestGrant(
  party: ThirdParty,
  { authority, client }: Omit<ThirdPartyGrant, 'tokens'>,
  grantType: string,
  parameters: Record<string, string>,
): Promise<ThirdPartyGrant | OAuthAnswer> {
  const { tokenUrl, resource } = authority;
  const asked = Date.now();
  const form = { ...parameters, ...(resource && { resource }) };
  const answer = await requestTokens(tokenUrl, await withSecrets(party, client), grantType, form).catch(
    (cause: unknown) => Promise.reject(callFault(authorityName(party), cause)),
  );
  const { data } = grantedTokens.safeParse(answer.body);
  if (answer.status >= 300 || !data) return answer;
  const life = data.expires_in && data.expires_in * 1000;
  const times = life && { expiresAt: asked + life, renewAt: asked + life - Math.min(life / 10, MARGIN_MS) };
  const tokens = { access: data.access_token, refresh: data.refresh_token ?? parameters.refresh_token, ...times };
  return { authority, client: { ...client, authMethods: [answer.authMethod] }, tokens };
}

/** Only what names the grant ends it. A fault of the server, or of the config's client, disconnects nobody. */
function endsGrant(answer: OAuthAnswer, { isDynamic }: Registration): boolean {
  const { status, error = '' } = answer;
  if (status >= 429) return false;
  if (GRANT_ENDED.includes(error) || (status !== 401 && GRANT_ENDED_UNLESS_401.includes(error))) return true;
  return Boolean(isDynamic && error) && refusesClient(answer);
}

/** `undefined` if the third party no longer stands by the grant. An outage throws. */
export async function refreshGrant(party: ThirdParty, grant: ThirdPartyGrant): Promise<ThirdPartyGrant | undefined> {
  if (!grant.tokens.refresh) return undefined;
  const renewed = await requestGrant(party, grant, 'refresh_token', { refresh_token: grant.tokens.refresh });
  if ('tokens' in renewed) return renewed;
  if (endsGrant(renewed, grant.client)) return undefined;
  throw tokenFault(party, renewed);
}

/** RFC 7009. It gives whether the third party took the tokens back, and throws if it did not answer. */
export async function revokeGrant(party: ThirdParty, { authority, client, tokens }: ThirdPartyGrant): Promise<boolean> {
  const url = await findRevokeUrl(party, authority);
  if (!url) return false;
  const us = await withSecrets(party, client);

  async function revoke(token: string, token_type_hint: string): Promise<boolean> {
    const options = { ...requestOptions(us.tls), additionalParameters: { token_type_hint } };
    const server = { issuer: authority.tokenUrl, revocation_endpoint: url };
    const answer = await asClient(us, (auth) =>
      oauth.revocationRequest(server, { client_id: us.id }, auth, token, options),
    );
    return answer.status < 300 && !answer.error;
  }

  // A server need not end the access token with the refresh token, and need not take one back at all.
  const lasting = tokens.refresh ? await revoke(tokens.refresh, 'refresh_token') : undefined;
  const access = await revoke(tokens.access, 'access_token');
  return lasting ?? access;
}
