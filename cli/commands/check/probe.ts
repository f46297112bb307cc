import { decodeJwt } from 'jose';
import { causeChain } from '../../../lib/core/failure.ts';
import { isObject } from '../../../lib/core/json.ts';
import { mcpPing } from '../../../lib/identity/oauth-client/discovery.ts';
import { askParty, type OAuthReply } from '../../../lib/identity/oauth-client/tokens.ts';
import type { Outgoing } from '../../../lib/platform/http/send.ts';
import { fault } from './report.ts';

const LIMITS = { timeoutMs: 30_000, maxBytes: 1024 * 1024 };

export function probe(url: URL, request?: Partial<Outgoing>): Promise<OAuthReply> {
  return askParty({ who: url.host }, url.href, { ...LIMITS, ...request }).catch((error: Error) => {
    const what = `${url.origin}${url.pathname} did not answer (${causeChain(error.cause)})`;
    throw fault(what, 'Check the address, and that the stack is up.');
  });
}

/** The status, with the server's own words if it had any. */
export function describe({ status, json }: OAuthReply): string {
  const message = isObject(json.error)
    ? json.error.message
    : (json.message ?? json.Message ?? json.error_description ?? json.error);
  return typeof message === 'string' ? `HTTP ${status} (${message.slice(0, 300)})` : `HTTP ${status}`;
}

/** Throws unless the gateway takes the token. */
export async function checkToken(url: URL, token: string): Promise<void> {
  if (!/^[!-~]+$/.test(token)) throw fault('the token is empty or holds a space', 'Pass the access token alone.');
  const reply = await probe(url, mcpPing({ authorization: `Bearer ${token}` }));
  if (reply.status === 401 && describe(reply).includes('audience')) {
    throw fault(
      `wrong audience: the token is for ${decodeJwt(token).aud ?? 'no audience'}, and the gateway says ${describe(reply)}`,
      "Set NOTES_AUDIENCE to what the issuer writes, or have it write the MCP URL. With Cognito, add a job's client to NOTES_CLIENT_IDS.",
    );
  }
  if (reply.status !== 200) throw fault(`a call with the token got ${describe(reply)}`, "The gateway's log has more.");
}
