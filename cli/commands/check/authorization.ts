import { randomUUID } from 'node:crypto';
import { exchangeAuthorization, startAuthorization } from '@modelcontextprotocol/sdk/client/auth.js';
import { causeChain } from '../../../lib/core/failure.ts';
import { isObject } from '../../../lib/core/json.ts';
import type { Discovered } from './discovery.ts';
import { describe, fetchInTime, probe } from './probe.ts';
import { fault } from './report.ts';

/** What an assistant knows when it begins to sign in to `url`. */
export interface Way extends Discovered {
  url: URL;
  /** A client that was registered ahead. */
  clientId: string | undefined;
}

export interface Authorization {
  start: URL;
  state: string;
  /** Trades the code in the address that the browser came back to for an access token. */
  redeem(back: URL): Promise<string>;
}

const GET_A_CLIENT =
  'Register one client at the issuer and set NOTES_SIGN_IN_CLIENT_ID, so that assistants sign in at the gateway. If they have a client id already, pass it as --client-id.';

export function isAtGateway({ url, issuer }: Way): boolean {
  return issuer.issuer === url.origin;
}

/** Runs `use` with the client that was named, or else registers one for as long as it runs (RFC 7591, RFC 7592). */
export async function withClient<Result>(
  way: Way,
  redirect: string,
  use: (clientId: string) => Promise<Result>,
): Promise<Result> {
  if (way.clientId) return use(way.clientId);
  const { issuer, registration_endpoint: endpoint } = way.issuer;
  if (!endpoint)
    throw fault(`nobody can sign in: ${issuer} offers no registration, and no client id is known`, GET_A_CLIENT);
  const client = {
    client_name: 'notes-mcp check',
    application_type: 'native',
    redirect_uris: [redirect],
    token_endpoint_auth_method: 'none',
  };
  const headers = { 'content-type': 'application/json', accept: 'application/json' };
  const reply = await probe(new URL(endpoint), { method: 'POST', headers, body: JSON.stringify(client) });
  const { client_id: id, registration_client_uri: uri, registration_access_token: token } = reply.json;
  if (typeof id !== 'string') {
    const remedy = isAtGateway(way) ? "The sign-in Lambda's log has more." : GET_A_CLIENT;
    throw fault(`nobody can sign in: ${issuer} refuses to register an assistant, with ${describe(reply)}`, remedy);
  }
  try {
    return await use(id);
  } finally {
    const request = { method: 'DELETE', headers: { authorization: `Bearer ${token}` } };
    if (token && String(uri).startsWith(`${new URL(endpoint).origin}/`))
      await probe(new URL(String(uri)), request).catch(() => {});
  }
}

/** Begins a sign-in with the SDK's own client code. */
export async function authorize(
  { url, issuer, scopes }: Way,
  clientId: string,
  redirect: string,
): Promise<Authorization> {
  const state = randomUUID();
  const client = { metadata: issuer, clientInformation: { client_id: clientId }, resource: url };
  const asked = { ...client, redirectUrl: redirect, scope: scopes.join(' '), state };
  const { authorizationUrl: start, codeVerifier } = await startAuthorization(issuer.issuer, asked);
  return {
    start,
    state,
    async redeem({ searchParams }) {
      const authorizationCode = String(searchParams.get('code'));
      const request = { ...client, authorizationCode, codeVerifier, redirectUri: redirect, fetchFn: fetchInTime };
      const tokens = await exchangeAuthorization(issuer.issuer, request).catch((error: unknown) => {
        const cause = isObject(error) && typeof error.errorCode === 'string' ? error.errorCode : causeChain(error);
        throw fault(
          `${issuer.issuer} gave no token for its code (${cause})`,
          "The assistants' client must be public, with no secret.",
        );
      });
      return tokens.access_token;
    },
  };
}
