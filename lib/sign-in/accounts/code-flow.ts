import * as oauth from 'oauth4webapi';
import { clip } from '../../core/clip.ts';
import { Failure } from '../../core/failure.ts';
import { requestGrant, type ThirdPartyGrant, tokenFault } from './grant.ts';
import { type Authority, authorityName, type Registration, type ThirdParty } from './third-party.ts';

/** One visit to a third party's authorization server. */
export interface Flow {
  authority: Authority;
  client: Registration;
  redirectUri: string;
  state: string;
  verifier: string;
}

export function newFlow(authority: Authority, client: Registration, redirectUri: string): Flow {
  const secrets = { state: oauth.generateRandomState(), verifier: oauth.generateRandomCodeVerifier() };
  return { authority, client, redirectUri, ...secrets };
}

/** Parameters that the config wrote into `authorizeUrl`, such as Atlassian's `audience`, stay. */
export async function authorizationUrl({ authority, client, redirectUri, state, verifier }: Flow): Promise<string> {
  const { authorizeUrl, scopes, resource, issuer } = authority;
  const url = new URL(authorizeUrl);
  const query = {
    response_type: 'code',
    client_id: client.id,
    redirect_uri: redirectUri,
    scope: scopes.join(' '),
    // OpenID Connect Core §11: without it, a server may leave the refresh token out.
    prompt: issuer && scopes.includes('offline_access') && 'consent',
    resource,
    state,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: 'S256',
  };
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
  return url.href;
}

/** Trades what the browser came back with for a grant. The caller has matched its `state`. */
export async function redeem(party: ThirdParty, flow: Flow, answer: URLSearchParams): Promise<ThirdPartyGrant> {
  const { authority, client } = flow;
  const who = authorityName(party);
  // RFC 9207: one server could send the person on to another, so as to be handed that one's code.
  const named = answer.get('iss') ?? (authority.namesItself ? undefined : authority.issuer);
  if (authority.issuer && named !== authority.issuer) {
    throw new Failure('forbidden', `the answer is not from ${who}`);
  }
  const code = answer.get('code');
  if (!code) {
    const said = [answer.get('error') ?? 'no code', answer.get('error_description')].filter(Boolean).join(': ');
    throw new Failure('forbidden', `${who} gave no access (${clip(said, 300)})`);
  }
  const parameters = { code, redirect_uri: flow.redirectUri, code_verifier: flow.verifier };
  const granted = await requestGrant(party, { authority, client }, 'authorization_code', parameters);
  if ('tokens' in granted) return granted;
  throw tokenFault(party, granted);
}
