import { createHash, randomBytes } from 'node:crypto';
import { clip } from '../../core/clip.ts';
import { Failure } from '../../core/failure.ts';
import type { Authority } from './discovery.ts';
import { NoTokens, type Party, postAsClient, type Registration, requestTokens, type Tokens } from './tokens.ts';

/** The secrets of one visit to an authorization server. */
export interface FlowSecrets {
  state: string;
  verifier: string;
  /** For the ID token, where one is asked for. */
  nonce: string;
}

export interface Flow extends FlowSecrets {
  authority: Authority;
  client: Registration;
  redirectUri: string;
}

/** What a server gave one person. Its tokens only ever go back to the server that issued them. */
export interface HeldGrant {
  authority: Authority;
  client: Registration;
  tokens: Tokens;
}

export function flowSecrets(): FlowSecrets {
  const random = (): string => randomBytes(32).toString('base64url');
  return { state: random(), verifier: random(), nonce: random() };
}

/** Parameters that the config wrote into `authorizeUrl`, such as Atlassian's `audience`, stay. */
export function authorizationUrl(flow: Flow, more: Record<string, string> = {}): string {
  const { authorizeUrl, scopes, resource, issuer } = flow.authority;
  const url = new URL(authorizeUrl);
  const query = {
    response_type: 'code',
    client_id: flow.client.id,
    redirect_uri: flow.redirectUri,
    scope: scopes.join(' '),
    // OpenID Connect Core §11: without it, a server may leave the refresh token out.
    prompt: issuer && scopes.includes('offline_access') && 'consent',
    resource,
    state: flow.state,
    code_challenge: createHash('sha256').update(flow.verifier).digest('base64url'),
    code_challenge_method: 'S256',
    ...more,
  };
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
  return url.href;
}

async function requestGrant(
  party: Party,
  { authority, client }: Omit<HeldGrant, 'tokens'>,
  form: Record<string, string>,
): Promise<HeldGrant> {
  const { tokenUrl, resource } = authority;
  return { authority, ...(await requestTokens(party, tokenUrl, client, { ...form, ...(resource && { resource }) })) };
}

/** Trades what the browser came back with for a grant. The caller has matched its `state`. */
export async function redeemCode(party: Party, flow: Flow, answer: URLSearchParams): Promise<HeldGrant> {
  const { issuer, namesItself } = flow.authority;
  // RFC 9207: one server could send the person on to another, so as to be handed that one's code.
  const named = answer.get('iss') ?? (namesItself ? undefined : issuer);
  if (issuer && named !== issuer) throw new Failure('forbidden', `the answer is not from ${party.who}`);
  const code = answer.get('code');
  if (!code) {
    const said = [answer.get('error') ?? 'no code', answer.get('error_description')].filter(Boolean).join(': ');
    throw new Failure('forbidden', `${party.who} gave no access (${clip(said, 300)})`);
  }
  const form = { grant_type: 'authorization_code', code, redirect_uri: flow.redirectUri, code_verifier: flow.verifier };
  return requestGrant(party, flow, form);
}

/** `undefined` if `hasEnded` reads the server's refusal as the end of the grant. Any other fault throws. */
export async function refreshGrant(
  party: Party,
  grant: HeldGrant,
  hasEnded: (reply: NoTokens['reply']) => boolean,
  more: Record<string, string> = {},
): Promise<HeldGrant | undefined> {
  if (!grant.tokens.refresh) return undefined;
  const form = { grant_type: 'refresh_token', refresh_token: grant.tokens.refresh, ...more };
  return requestGrant(party, grant, form).catch((fault: unknown) => {
    if (fault instanceof NoTokens && fault.reply.status < 429 && hasEnded(fault.reply)) return undefined;
    throw fault;
  });
}

/** RFC 7009. It gives whether the server took the tokens back, and throws if it did not answer. */
export async function revokeGrant(party: Party, url: string, { client, tokens }: HeldGrant): Promise<boolean> {
  async function revoke(token: string, token_type_hint: string): Promise<boolean> {
    const [{ status, error }] = await postAsClient(party, url, client, { token, token_type_hint });
    return status < 300 && !error;
  }

  // A server need not end the access token with the refresh token, and need not take one back at all.
  const lasting = tokens.refresh ? await revoke(tokens.refresh, 'refresh_token') : undefined;
  const access = await revoke(tokens.access, 'access_token');
  return lasting ?? access;
}
