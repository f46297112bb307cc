import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../lib/core/failure.ts';
import { ACCOUNT_PATHS } from '../../lib/identity/credentials/personal.ts';
import { authorizationUrl, type Flow, newFlow, redeem } from '../../lib/sign-in/accounts/code-flow.ts';
import { findAuthority } from '../../lib/sign-in/accounts/discover.ts';
import type { ThirdPartyGrant } from '../../lib/sign-in/accounts/grant.ts';
import { knownClient, register } from '../../lib/sign-in/accounts/register.ts';
import type { ThirdParty } from '../../lib/sign-in/accounts/third-party.ts';
import { html, PAGE_HEADERS, page } from '../../lib/sign-in/pages/page.ts';
import { serve } from '../terminal/loopback-server.ts';
import { warn } from '../terminal/output.ts';

const WAIT_MINUTES = 5;
const OPENERS: Record<string, string[]> = { darwin: ['open'], win32: ['rundll32', 'url.dll,FileProtocolHandler'] };
const DONE = page('Back to the terminal', html`<p>The command has the answer. You can close this page.</p>`);

/** Sends the operator to a page. */
export type Browse = (url: string, why: string) => unknown;

export const openBrowser: Browse = (url, why) => {
  warn(why);
  warn(url);
  const { BROWSER } = process.env;
  if (!BROWSER && !process.stderr.isTTY) return;
  const [command = 'xdg-open', ...args] = BROWSER ? [BROWSER] : (OPENERS[process.platform] ?? []);
  // The address is printed, so a machine with no browser loses nothing.
  spawn(command, [...args, url], { stdio: 'ignore', detached: true })
    .on('error', () => undefined)
    .unref();
};

/** Signs the operator in at a remote server, with a redirect to a free port on loopback (RFC 8252). Nothing is stored. */
export async function signInOperator(party: ThirdParty, browse: (url: string) => unknown): Promise<ThirdPartyGrant> {
  let flow: Flow | undefined;
  let answered: (answer: URLSearchParams) => void;
  const answer = new Promise<URLSearchParams>((resolve) => (answered = resolve));
  const listener = await serve(0, ({ target }) => {
    const { searchParams } = new URL(target, 'http://127.0.0.1');
    if (!flow || searchParams.get('state') !== flow.state) return { status: 404 };
    answered(searchParams);
    return { status: 200, headers: PAGE_HEADERS, body: DONE };
  });
  try {
    const redirectUri = listener.url + ACCOUNT_PATHS.connected;
    const authority = await findAuthority(party);
    const client = knownClient(party, authority) ?? (await register(party, authority, redirectUri));
    flow = newFlow(authority, client, redirectUri);
    await browse(await authorizationUrl(flow));
    const query = await Promise.race([answer, sleep(WAIT_MINUTES * 60_000, undefined, { ref: false })]);
    if (query) return await redeem(party, flow, query);
    throw new Failure('timed_out', `nobody signed in at ${party.service} within ${WAIT_MINUTES} minutes`);
  } finally {
    await listener.stop();
  }
}
