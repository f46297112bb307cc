import { setTimeout as sleep } from 'node:timers/promises';
import { personalClient } from '../../lib/core/api.ts';
import { Failure } from '../../lib/core/failure.ts';
import { ALL_SERVICES, DEFAULT_SERVICE, endpointUrl, mainService } from '../../lib/core/service.ts';
import { OAUTH_PATHS } from '../../lib/identity/own-issuer.ts';
import { sendSigned } from '../../lib/platform/aws/signed.ts';
import { type Received, send } from '../../lib/platform/http/send.ts';
import { connectedPath } from '../../lib/sign-in/accounts/third-party.ts';
import { DEFAULT_DATA } from '../project/target.ts';
import { print, printJson, shellWord } from '../terminal/output.ts';
import { LOCAL_AWS } from './credentials.ts';
import { hasSampleAccounts, type LocalSettings } from './environment.ts';
import type { LocalStack } from './stack.ts';

const LIMITS = { timeoutMs: 20_000, maxBytes: 64 * 1024 };
const ATTEMPTS = 600;

function askGateway({ urls, settings }: LocalStack, path: string): Promise<Received> {
  const headers = { host: new URL(settings.gateway.NOTES_PUBLIC_URL).host };
  return send(new URL(path, urls.gateway), { ...LIMITS, headers });
}

function askMcpLambda({ urls }: LocalStack): Promise<Received> {
  return sendSigned(LOCAL_AWS, 'lambda', new URL('/health', urls.functionUrl), LIMITS);
}

/** Resolves once the gateway and the MCP Lambda answer, which also leaves them warm. */
export async function untilReady(stack: LocalStack): Promise<void> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const gateway = await askGateway(stack, '/health').catch(() => undefined);
    if (gateway?.status === 200 && (await askMcpLambda(stack)).status === 200) return;
    if (gateway) break;
    await sleep(50);
  }
  throw new Failure('unavailable', 'the Lambdas did not come up', { hint: 'Their log above says why.' });
}

/** Starts the Lambdas side by side. A call would start one after the other. */
export async function warmUp(stack: LocalStack): Promise<void> {
  const signIn = stack.settings.signIn && askGateway(stack, OAUTH_PATHS.jwks);
  await Promise.allSettled([signIn, askGateway(stack, '/health'), askMcpLambda(stack)]);
}

/** How people sign in, and the flags that `check` and `connect` then need. */
function signInAdvice({ environment, gateway, signIn }: LocalSettings): {
  line: string;
  check: string;
  connect: string;
} {
  const plain = { check: '', connect: '' };
  if (gateway.NOTES_OPEN) return { ...plain, line: 'Sign-in is off: every caller is anonymous.' };
  if (hasSampleAccounts(environment)) return { ...plain, line: 'Sign-in is on: choose oncall-dev or platform-dev.' };
  const at = `Sign-in is on: use your own account at ${gateway.NOTES_ISSUER}`;
  if (signIn) {
    const redirect = new URL(OAUTH_PATHS.callback, gateway.NOTES_PUBLIC_URL);
    const line = `${at}, where the client ${signIn.NOTES_SIGN_IN_CLIENT_ID} must allow the redirect ${redirect}`;
    return { ...plain, line, check: ' --login' };
  }
  const line = `${at}. Unless assistants may register there, give them a client id, or set NOTES_SIGN_IN_CLIENT_ID.`;
  return { line, check: ' --login [--client-id ID]', connect: ' [--client-id ID]' };
}

export function printNextSteps(
  services: string[],
  settings: LocalSettings,
  folder = DEFAULT_DATA,
  redirects: Record<string, string> = {},
): void {
  const data = folder === DEFAULT_DATA ? '' : ` --data ${shellWord(folder)}`;
  const { line, check, connect } = signInAdvice(settings);
  const [first = '', ...others] = services.length > 1 ? [ALL_SERVICES, ...services] : services;
  const url = (endpoint: string): string => endpointUrl(endpoint, settings.gateway.NOTES_PUBLIC_URL);
  const which = first === DEFAULT_SERVICE ? '' : ' --all';
  print();
  print(`notes-mcp is ready: ${url(first)}`);
  for (const [at, name] of others.entries()) print(`${at === 0 ? 'Each service alone:' : ' '.repeat(19)} ${url(name)}`);
  print(line);
  for (const [name, redirect] of Object.entries(redirects))
    print(`The OAuth app of ${name} must have the redirect ${redirect}`);
  print('Next, in another terminal:');
  print(`  npx notes-mcp check${which}${data}${check}`);
  print(`  npx notes-mcp connect cursor${which}${data}${connect}   # or claude-code, vscode, codex, gemini`);
  print('Ctrl-C stops it.');
}

export function serviceUrls({ version, settings }: LocalStack): Record<string, string> {
  return Object.fromEntries(
    version.plan.services.map(({ name }) => [name, endpointUrl(name, settings.gateway.NOTES_PUBLIC_URL)]),
  );
}

export function announceReady(stack: LocalStack): void {
  const { options, settings, version } = stack;
  const { NOTES_PUBLIC_URL: publicUrl, NOTES_OPEN: open } = settings.gateway;
  const services = serviceUrls(stack);
  const [url, all] = [mainService(version.plan.services), ALL_SERVICES].map((name) => endpointUrl(name, publicUrl));
  const apps = version.plan.services.filter(({ api }) => personalClient(api)?.clientId);
  const redirects = Object.fromEntries(apps.map(({ name }) => [name, new URL(connectedPath(name), publicUrl).href]));
  if (options.json) printJson({ ready: true, url, all, open, services, ...(apps.length > 0 && { redirects }) });
  else printNextSteps(Object.keys(services), settings, options.data, redirects);
}
