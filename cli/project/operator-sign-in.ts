import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../lib/core/failure.ts';
import {
  authorizationUrl,
  type Flow,
  flowSecrets,
  type HeldGrant,
  redeemCode,
} from '../../lib/identity/oauth-client/code-flow.ts';
import { findAuthority } from '../../lib/sign-in/accounts/discover.ts';
import { connectedPath, knownClient, register, type ThirdParty } from '../../lib/sign-in/accounts/third-party.ts';
import { html, PAGE_HEADERS, page } from '../../lib/sign-in/pages/page.ts';
import { type StandIn, serve } from '../terminal/loopback-server.ts';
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

interface Listener extends StandIn {
  /** Sends the operator off with `browse`, and gives what their browser comes back with. */
  answerTo(flow: Flow, browse: (url: string) => unknown): Promise<URLSearchParams>;
}

/** Where a command's sign-in returns to: a port on loopback (RFC 8252), or with 0 a free one. */
export async function listenForSignIn(port: number): Promise<Listener> {
  const waiting = new Map<string, (answer: URLSearchParams) => void>();
  const server = await serve(port, ({ target }) => {
    const { pathname, searchParams } = new URL(target, 'http://127.0.0.1');
    const take = waiting.get(`${pathname} ${searchParams.get('state')}`);
    take?.(searchParams);
    return take ? { status: 200, headers: PAGE_HEADERS, body: DONE } : { status: 404 };
  }).catch(({ message }: Error) => {
    throw new Failure('unavailable', message, { hint: 'Stop whatever listens there: the sign-in returns to it.' });
  });

  async function answerTo(flow: Flow, browse: (url: string) => unknown): Promise<URLSearchParams> {
    const returned = new Promise<URLSearchParams>((resolve) =>
      waiting.set(`${new URL(flow.redirectUri).pathname} ${flow.state}`, resolve),
    );
    await browse(authorizationUrl(flow));
    const answer = await Promise.race([returned, sleep(WAIT_MINUTES * 60_000, undefined, { ref: false })]);
    if (answer) return answer;
    const hint = 'If a page refused you, it says why.';
    throw new Failure('timed_out', `nobody signed in within ${WAIT_MINUTES} minutes`, { hint });
  }

  return { ...server, answerTo };
}

/** Signs the operator in at a remote server. Nothing is stored. */
export async function signInOperator(party: ThirdParty, why: string, browse: Browse, port: number): Promise<HeldGrant> {
  const listener = await listenForSignIn(port);
  try {
    const redirectUri = listener.url + connectedPath(party.service);
    const advice = party.config.clientId
      ? ` The app must allow the redirect ${redirectUri} (--port fixes the port).`
      : '';
    const authority = await findAuthority(party);
    const client = knownClient(party, authority) ?? (await register(party, authority, redirectUri));
    const flow = { authority, client, redirectUri, ...flowSecrets() };
    return await redeemCode(party, flow, await listener.answerTo(flow, (url) => browse(url, why + advice)));
  } finally {
    await listener.stop();
  }
}
