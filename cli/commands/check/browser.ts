import { clip } from '../../../lib/core/clip.ts';
import type { OAuthReply } from '../../../lib/identity/oauth-client/tokens.ts';
import { OAUTH_PATHS } from '../../../lib/identity/own-issuer.ts';
import { isLoopback } from '../../../lib/platform/http/loopback.ts';
import { describe, probe } from './probe.ts';
import { fault } from './report.ts';

const MAX_HOPS = 20;

/** The sample person who is in every sample group. */
const SAMPLE_PERSON = 'platform-dev';

/** Where a sign-in got to: a page, or with none the assistant's own address. */
export interface Stop {
  url: URL;
  page?: OAuthReply;
}

/** The two forms that need no password: the gateway's consent, and the local issuer's list of accounts. */
function answerTo(url: URL, { status, body }: OAuthReply, gateway: URL): Record<string, string> | undefined {
  if (status !== 200) return undefined;
  if (url.href.startsWith(`${gateway.origin}${OAUTH_PATHS.consent}/`)) return { decision: 'allow' };
  const listsSamples = isLoopback(url) && body.includes(`name="account" value="${SAMPLE_PERSON}"`);
  return listsSamples ? { account: SAMPLE_PERSON } : undefined;
}

/** Goes as far from an authorization URL as a browser can without its person. */
export async function followRedirects(start: URL, gateway: URL, { answersForms = true } = {}): Promise<Stop> {
  const home = new URL(String(start.searchParams.get('redirect_uri')));
  const cookiesByOrigin = new Map<string, Map<string, string>>();

  async function open(url: URL, form?: Record<string, string>): Promise<OAuthReply> {
    const cookies = cookiesByOrigin.get(url.origin) ?? new Map<string, string>();
    const cookie = [...cookies.values()].join('; ');
    const headers = {
      accept: 'text/html',
      cookie,
      ...(form && { 'content-type': 'application/x-www-form-urlencoded' }),
    };
    const page = await probe(url, {
      headers,
      ...(form && { method: 'POST', body: String(new URLSearchParams(form)) }),
    });
    for (const line of page.headers['set-cookie'] ?? []) {
      const [pair = ''] = line.split(';');
      cookies.set(pair.slice(0, pair.indexOf('=')), pair);
    }
    cookiesByOrigin.set(url.origin, cookies);
    return page;
  }

  let url = start;
  for (let hop = 0; hop < MAX_HOPS; hop++) {
    if (url.host === home.host && url.pathname === home.pathname) return { url };
    if (url.protocol !== 'https:' && !(isLoopback(url) && isLoopback(gateway))) {
      throw fault(`the sign-in leads to ${url.protocol}//${url.host}`, 'Every page of it must be on https.');
    }
    let page = await open(url);
    const form = answersForms && answerTo(url, page, gateway);
    if (form) page = await open(url, form);
    if (!page.headers.location) return { url, page };
    url = new URL(page.headers.location, url);
  }
  throw fault(`the sign-in was redirected over ${MAX_HOPS} times`, "Open the issuer's sign-in page in a browser.");
}

/** The start of each heading and paragraph, which is enough to quote an error page. */
function quotePage(page: OAuthReply): string {
  const parts = page.body.toString().matchAll(/<(?:h1|p)\b[^<>]*>([^<]+)/g);
  const text = Array.from(parts, ([, words]) => words).join(' ');
  return text.trim() ? `HTTP ${page.status}: ${text}` : describe(page);
}

/** What the last server said against the sign-in, if it refused. */
export function refusalAt({ url, page }: Stop): string | undefined {
  const said = ['error', 'error_description'].flatMap((name) => url.searchParams.get(name) ?? []).join(': ');
  // Cognito and Google redirect to an error page whose status is 200. A 401 asks for Kerberos or a password.
  const isError = page && (url.pathname.endsWith('/error') || (page.status >= 400 && page.status !== 401));
  const words = said || (isError ? quotePage(page) : '');
  return words ? clip(words.replace(/\s+/g, ' ').trim(), 300) : undefined;
}
