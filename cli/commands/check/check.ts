import { MCP_PATH } from '../../../lib/config/settings/shared.ts';
import { causeChain, Failure } from '../../../lib/core/failure.ts';
import { ALL_SERVICES } from '../../../lib/core/service.ts';
import { authorizationUrl, flowSecrets } from '../../../lib/identity/oauth-client/code-flow.ts';
import { type Authority, mcpPing } from '../../../lib/identity/oauth-client/discovery.ts';
import { machineTokens } from '../../../lib/identity/oauth-client/tokens.ts';
import { isLoopback } from '../../../lib/platform/http/loopback.ts';
import { safeUrl } from '../../../lib/platform/http/safe-url.ts';
import { NO_DOCUMENT } from '../../../lib/sign-in/oauth/consent-page.ts';
import { PARTS, type Part } from '../../local/environment.ts';
import { LOCAL_CLIENT_SECRET } from '../../local/issuer/accounts.ts';
import { runningStack } from '../../local/state.ts';
import { findTarget } from '../../operate/find-target.ts';
import { CALLBACK_URL } from '../../project/assistants.ts';
import { DEFAULT_DATA, serviceUrl, type Target, type TargetOptions } from '../../project/target.ts';
import { LOOPBACK } from '../../terminal/loopback-server.ts';
import { playAssistant } from './assistant.ts';
import { followRedirects, refusalAt } from './browser.ts';
import { discoverSignIn } from './discovery.ts';
import { isAtGateway, logIn, type PersonFinding, trySignIn, type Way } from './person.ts';
import { checkToken, describe, probe } from './probe.ts';
import { type Checklist, createReport, fault, ok, type StepResult, skipped, warning } from './report.ts';

const CLAUDE_CODE = 'https://claude.ai/oauth/claude-code-client-metadata';

const REMEDY =
  'Where metadata documents are offered, Claude does not register. Allow its host in NOTES_SIGN_IN_CLIENT_HOSTS, or set that to none.';

/**
 * Begins a sign-in as Claude does: with the URL of its metadata document for a client id. It goes as far as the consent
 * page, which shows that the client was accepted. A team may not use Claude, so a refusal is only a warning.
 */
export async function tryMetadataDocument(way: Way, clientId = CLAUDE_CODE): Promise<StepResult> {
  try {
    const flow = { authority: way.authority, client: { id: clientId }, redirectUri: CALLBACK_URL, ...flowSecrets() };
    const stop = await followRedirects(new URL(authorizationUrl(flow)), way.url, { answersForms: false });
    const refusal = refusalAt(stop);
    if (refusal) return warning(`Claude cannot sign in: ${stop.url.host} says "${refusal}". ${REMEDY}`);
    if (!stop.page?.body.includes(NO_DOCUMENT)) return ok('it is known by its metadata document');
    return warning(`${new URL(clientId).host} gave the stack no document, so Claude signs in without a name`);
  } catch (error) {
    return warning(`Claude's sign-in was not tried: ${error instanceof Failure ? error.message : causeChain(error)}`);
  }
}

interface CheckOptions extends TargetOptions {
  service: string;
  token?: string;
  clientId?: string;
  login?: boolean;
  privateUrl?: string;
  json?: boolean;
}

function parseSafeUrl(text: string): URL {
  if (safeUrl.safeParse(text).success) return new URL(text.replace(/\/$/, ''));
  throw new Failure('invalid_input', `${text} is not an https URL (http on loopback) with no login or query`);
}

/** The stack behind the URL, if it is known. Its token is never sent to any other URL. */
async function findStack(url: URL | undefined, options: CheckOptions): Promise<Target | undefined> {
  if (url && options.stage === undefined && !(await runningStack(options.data ?? DEFAULT_DATA))) return undefined;
  const target = await findTarget(options);
  return !url || [...target.services, ALL_SERVICES].some((name) => serviceUrl(target, name) === url.href)
    ? target
    : undefined;
}

async function jobToken(url: URL, { tokenUrl, scopes }: Authority, target: Target | undefined): Promise<string> {
  // A local stack that was named by its URL alone may have the sample job.
  const sampleJob = { id: 'nightly-job', secret: LOCAL_CLIENT_SECRET };
  const token =
    !target && isLoopback(url) && isLoopback(tokenUrl)
      ? (await machineTokens({ who: tokenUrl, url: tokenUrl }, sampleJob, scopes.slice(0, 1)).catch(() => undefined))
          ?.access
      : await target?.serviceToken();
  if (token) return token;
  throw fault('there is no token to call with', "Pass --login to sign in yourself, or --token with a job's token.");
}

async function signInAndPlay(
  url: URL,
  found: Authority,
  target: Target | undefined,
  options: CheckOptions,
  report: Checklist,
): Promise<void> {
  const way = { url, authority: found, clientId: options.clientId ?? target?.clientId };
  let person: PersonFinding | undefined;
  await report.step('person', async () => {
    person = await (options.login ? logIn(way) : trySignIn(way));
    return person.finding;
  });
  if (options.login && !person) return;
  if (isAtGateway(way) && found.takesDocuments) {
    await report.step('Claude', () => tryMetadataDocument(way));
  }

  // A job may read the notes, but seldom another service.
  const asPerson = options.login || !url.pathname.endsWith(MCP_PATH);
  let token = options.token?.trim() ?? (asPerson ? person?.token : undefined);
  const signedIn = await report.step('sign-in', async () => {
    token ??= await jobToken(url, found, target);
    await checkToken(url, token);
    return ok('the token is accepted');
  });
  if (signedIn) await playAssistant(url, { authorization: `Bearer ${token}` }, report);
}

/** A local stack that was named by its URL alone still shows itself, by its issuer's port. */
function localPrivateUrl(url: URL, found: Authority | undefined): string | undefined {
  const partUrl = (part: Part): string => `http://${LOOPBACK}:${Number(url.port) + PARTS.indexOf(part)}`;
  const isLocalStack = [partUrl('issuer'), partUrl('gateway')].includes(String(found?.issuer));
  return isLoopback(url) && isLocalStack ? partUrl('functionUrl') : undefined;
}

async function staysPrivate(privateUrl: string | undefined): Promise<StepResult> {
  if (!privateUrl) return skipped('its address is not known for this URL: pass --private-url, or a stack and no URL');
  const reply = await probe(new URL('/mcp', parseSafeUrl(privateUrl)), mcpPing());
  // Lambda's own refusal is a bare 403. Anything in JSON-RPC came from our code, so the call got through.
  if (reply.status === 403 && !reply.json.jsonrpc) return ok('it refuses a direct call');
  throw fault(
    `the private URL answers an unsigned call, with ${describe(reply)}`,
    'Set its auth type to AWS_IAM, and remove any public permission from the MCP Lambda.',
  );
}

/** Proves the three rules against a running gateway. */
export async function check(given: string | undefined, options: CheckOptions): Promise<void> {
  const named = given ? parseSafeUrl(given) : undefined;
  const target = await findStack(named, options);
  const url = named ?? parseSafeUrl(target ? serviceUrl(target, options.service) : '');
  const report = createReport(url.href, options.json ?? false);

  const found = await discoverSignIn(url, report);
  if (found === 'open') await playAssistant(url, {}, report);
  else if (found) await signInAndPlay(url, found, target, options, report);
  const privateUrl =
    options.privateUrl ?? target?.privateUrl ?? localPrivateUrl(url, found === 'open' ? undefined : found);
  await report.step('private URL', () => staysPrivate(privateUrl));
  report.end();
}
