import { discoverAuthorizationServerMetadata } from '@modelcontextprotocol/sdk/client/auth.js';
import type { AuthorizationServerMetadata } from '@modelcontextprotocol/sdk/shared/auth.js';
import { MCP_PATH } from '../../../lib/config/settings/shared.ts';
import { causeChain, type Failure } from '../../../lib/core/failure.ts';
import { remember } from '../../../lib/core/remember.ts';
import { METADATA_PATH } from '../../../lib/identity/resource.ts';
import { isLoopback } from '../../../lib/platform/http/loopback.ts';
import { describe, fetchInTime, get, type Probe, probeUrl } from './probe.ts';
import { type Checklist, fault, ok, type StepResult, warning } from './report.ts';

/** What a client that knows only the URL can find out. */
export interface Discovered {
  issuer: AuthorizationServerMetadata;
  /** The gateway's own comes first. */
  scopes: string[];
}

/** A stage prefix is the likeliest cause of any fault on a URL that has one. */
function located(url: URL, what: string, remedy: string): Failure {
  const prefix = /^(.*)\/[^/]+\/mcp$/.exec(url.pathname)?.[1];
  if (!prefix) return fault(what, remedy);
  return fault(
    `${what}: the URL has the stage prefix ${prefix}, but clients look for /.well-known at the host's root`,
    `Use the $default stage, or map a domain with no base path, so that the URL reads https://HOST${MCP_PATH}.`,
  );
}

function noToken(url: URL, reply: Probe): StepResult {
  if (reply.status === 401) return ok('a call with no token is refused');
  if (reply.status !== 200 || !reply.json.result) {
    throw located(url, `a call with no token got ${describe(reply)}, not 401`, `The URL must end in ${MCP_PATH}.`);
  }
  if (isLoopback(url)) return warning('sign-in is off (--open): every caller is anonymous');
  throw fault(
    'a call with no token was answered',
    'This is not the gateway, or something in front of it adds a token.',
  );
}

async function challenge(url: URL, { headers }: Probe, wellKnown: Probe): Promise<StepResult> {
  const advertised = /resource_metadata="([^"]+)"/.exec(headers['www-authenticate'] ?? '')?.[1];
  if (advertised) {
    const reply = await get(new URL(advertised));
    if (reply.status === 200) return ok('WWW-Authenticate names metadata that resolves');
    throw located(url, `${advertised} gives ${describe(reply)}`, 'Route /.well-known/* to the gateway.');
  }
  const renamed = Object.keys(headers).find((name) => name.endsWith('-www-authenticate'));
  const what = renamed
    ? `WWW-Authenticate was renamed to ${renamed}`
    : 'WWW-Authenticate is missing or names no metadata';
  const remedy = 'Have a proxy in front, such as CloudFront, restore the header.';
  if (wellKnown.status !== 200) {
    throw located(url, `${what}, and ${METADATA_PATH} does not answer either`, 'Route /.well-known/* to the gateway.');
  }
  return warning(
    `${what}. Discovery still works for clients that try /.well-known, as the TypeScript SDK does; claude.ai connectors are reported to fail, as may any client on MCP 2025-06-18. ${remedy}`,
  );
}

function metadata(url: URL, reply: Probe): { issuer: string; scopes: string[] } {
  const { resource, authorization_servers: servers, scopes_supported: scopes } = reply.json;
  if (reply.status !== 200 || !Array.isArray(servers) || typeof servers[0] !== 'string') {
    throw located(
      url,
      `${METADATA_PATH} gives ${describe(reply)} and no issuer`,
      'Route /.well-known/* to the gateway.',
    );
  }
  if (resource !== url.href) {
    const remedy = 'Call that URL, or set NOTES_PUBLIC_URL to this one: clients refuse a mismatch.';
    throw located(url, `the metadata names another URL, ${resource}`, remedy);
  }
  return { issuer: servers[0], scopes: Array.isArray(scopes) ? scopes.map(String) : [] };
}

async function issuerMetadata(issuer: string): Promise<AuthorizationServerMetadata> {
  const found = await discoverAuthorizationServerMetadata(issuer, { fetchFn: fetchInTime }).catch(causeChain);
  if (typeof found === 'object') return found;
  const remedy = 'Check that it is up, and that NOTES_ISSUER is exactly its "issuer".';
  throw fault(`the issuer ${issuer} gave no metadata${found ? ` (${found})` : ''}`, remedy);
}

function pkce({ issuer, code_challenge_methods_supported: methods }: AuthorizationServerMetadata): StepResult {
  if (methods?.includes('S256')) return ok(`${issuer} answers, and offers PKCE`);
  return warning(
    `${issuer} does not advertise PKCE (S256 in code_challenge_methods_supported). Clients on the current TypeScript SDK go on; claude.ai connectors, the Vercel AI SDK and older Cursor and Claude Code releases are reported to stop. With NOTES_SIGN_IN=gateway they all sign in.`,
  );
}

/** Finds the way to sign in as a client would. It gives `undefined` if there is none. */
export async function discoverSignIn(url: URL, { step }: Checklist): Promise<Discovered | 'open' | undefined> {
  let refusal: Probe | undefined;
  const answered = await step('no token', async () => {
    refusal = await probeUrl(url);
    return noToken(url, refusal);
  });
  if (!answered || !refusal) return undefined;
  if (refusal.status === 200) return 'open';

  const seen: Probe = refusal;
  const wellKnown = remember(() => get(new URL(`${METADATA_PATH}${url.pathname}`, url)));
  let named = { issuer: '', scopes: [] as string[] };
  let issuer: AuthorizationServerMetadata | undefined;
  const works =
    (await step('challenge', async () => challenge(url, seen, await wellKnown()))) &&
    (await step('metadata', async () => {
      named = metadata(url, await wellKnown());
      return ok('it resolves, and names this URL and an issuer');
    })) &&
    (await step('issuer', async () => {
      issuer = await issuerMetadata(named.issuer);
      return pkce(issuer);
    }));
  return works && issuer ? { issuer, scopes: named.scopes } : undefined;
}
