import { MCP_PATH } from '../../../lib/config/settings/shared.ts';
import { causeChain, type Failure } from '../../../lib/core/failure.ts';
import { remember } from '../../../lib/core/remember.ts';
import {
  type Authority,
  authorityIn,
  mcpPing,
  readServerMetadata,
  resourceMetadata,
  type ServerMetadata,
} from '../../../lib/identity/oauth-client/discovery.ts';
import { challengeParameter, type OAuthReply } from '../../../lib/identity/oauth-client/tokens.ts';
import { METADATA_PATH } from '../../../lib/identity/resource.ts';
import { isLoopback } from '../../../lib/platform/http/loopback.ts';
import { describe, probe } from './probe.ts';
import { type Checklist, fault, ok, type StepResult, warning } from './report.ts';

const ROUTE_THEM = 'Route /.well-known/* to the gateway.';

/** A stage prefix is the likeliest cause of any fault on a URL that has one. */
function located(url: URL, what: string, remedy: string): Failure {
  const prefix = /^(.*)\/[^/]+\/mcp$/.exec(url.pathname)?.[1];
  if (!prefix) return fault(what, remedy);
  return fault(
    `${what}: the URL has the stage prefix ${prefix}, but clients look for /.well-known at the host's root`,
    `Use the $default stage, or map a domain with no base path, so that the URL reads https://HOST${MCP_PATH}.`,
  );
}

function noToken(url: URL, reply: OAuthReply): StepResult {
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

async function challenge(url: URL, refusal: OAuthReply, wellKnown: OAuthReply): Promise<StepResult> {
  const advertised = challengeParameter(refusal, 'resource_metadata');
  if (advertised) {
    const reply = await probe(new URL(advertised));
    if (reply.status === 200) return ok('WWW-Authenticate names metadata that resolves');
    throw located(url, `${advertised} gives ${describe(reply)}`, ROUTE_THEM);
  }
  const renamed = Object.keys(refusal.headers).find((name) => name.endsWith('-www-authenticate'));
  const what = renamed
    ? `WWW-Authenticate was renamed to ${renamed}`
    : 'WWW-Authenticate is missing or names no metadata';
  const remedy = 'Have a proxy in front, such as CloudFront, restore the header.';
  if (wellKnown.status !== 200) {
    throw located(url, `${what}, and ${METADATA_PATH} does not answer either`, ROUTE_THEM);
  }
  return warning(
    `${what}. Discovery still works for clients that try /.well-known, as the TypeScript SDK does; claude.ai connectors are reported to fail, as may any client on MCP 2025-06-18. ${remedy}`,
  );
}

function metadata(url: URL, reply: OAuthReply): { issuer: string; scopes: string[] } {
  const about = resourceMetadata.safeParse(reply.json).data;
  const issuer = about?.authorization_servers?.[0];
  if (reply.status !== 200 || !about || !issuer) {
    throw located(url, `${METADATA_PATH} gives ${describe(reply)} and no issuer`, ROUTE_THEM);
  }
  const { resource, scopes_supported: scopes = [] } = about;
  if (resource !== url.href) {
    const remedy = 'Call that URL, or set NOTES_PUBLIC_URL to this one: clients refuse a mismatch.';
    throw located(url, `the metadata names another URL, ${resource}`, remedy);
  }
  return { issuer, scopes };
}

async function issuerMetadata(url: URL, issuer: string): Promise<ServerMetadata> {
  const found = await readServerMetadata({ who: issuer, url: url.href }, issuer).catch(causeChain);
  if (typeof found === 'object') return found;
  const remedy = 'Check that it is up, and that NOTES_ISSUER is exactly its "issuer".';
  throw fault(`the issuer ${issuer} gave no metadata${found ? ` (${found})` : ''}`, remedy);
}

function pkce({ issuer, code_challenge_methods_supported: methods }: ServerMetadata): StepResult {
  if (methods?.includes('S256')) return ok(`${issuer} answers, and offers PKCE`);
  return warning(
    `${issuer} does not advertise PKCE (S256 in code_challenge_methods_supported). Clients on the current TypeScript SDK go on; claude.ai connectors, the Vercel AI SDK and older Cursor and Claude Code releases are reported to stop. With NOTES_SIGN_IN=gateway they all sign in.`,
  );
}

/** Finds the way to sign in as a client would. It gives `undefined` if there is none. The gateway's own scope is the first. */
export async function discoverSignIn(url: URL, { step }: Checklist): Promise<Authority | 'open' | undefined> {
  let refusal: OAuthReply | undefined;
  const answered = await step('no token', async () => {
    refusal = await probe(url, mcpPing());
    return noToken(url, refusal);
  });
  if (!answered || !refusal) return undefined;
  if (refusal.status === 200) return 'open';

  const seen: OAuthReply = refusal;
  const wellKnown = remember(() => probe(new URL(`${METADATA_PATH}${url.pathname}`, url)));
  let named = { issuer: '', scopes: [] as string[] };
  let authority: Authority | undefined;
  const works =
    (await step('challenge', async () => challenge(url, seen, await wellKnown()))) &&
    (await step('metadata', async () => {
      named = metadata(url, await wellKnown());
      return ok('it resolves, and names this URL and an issuer');
    })) &&
    (await step('issuer', async () => {
      const server = await issuerMetadata(url, named.issuer);
      authority = { ...authorityIn({ who: named.issuer, url: url.href }, server, named.scopes), resource: url.href };
      return pkce(server);
    }));
  return works ? authority : undefined;
}
