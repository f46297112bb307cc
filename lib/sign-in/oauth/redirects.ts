import { isLoopback } from '../../platform/http/loopback.ts';
import { MAX_REDIRECT_LENGTH } from '../limits.ts';

const APPS = new Map([
  ['cursor:', 'Cursor'],
  ['vscode:', 'VS Code'],
  ['vscode-insiders:', 'VS Code Insiders'],
  ['windsurf:', 'Windsurf'],
  ['zed:', 'Zed'],
]);

/** Where the assistants that we know return to. One on loopback matches any port (RFC 8252 §7.3). */
export const KNOWN_REDIRECTS = [
  'http://localhost/callback',
  'http://localhost/oauth/callback',
  'http://127.0.0.1/callback',
  'http://127.0.0.1/',
  'cursor://anysphere.cursor-mcp/oauth/callback',
  'https://www.cursor.com/agents/mcp/oauth/callback',
  'https://claude.ai/api/mcp/auth_callback',
  'https://claude.com/api/mcp/auth_callback',
  'https://vscode.dev/redirect',
  'https://insiders.vscode.dev/redirect',
];

export const REDIRECT_RULE = `must be https, http on loopback, or one of ${[...APPS.keys()].join(' ')}`;

export function isApp(redirect: string): boolean {
  return URL.canParse(redirect) && APPS.has(new URL(redirect).protocol);
}

export function isKnownRedirect(redirect: string): boolean {
  return KNOWN_REDIRECTS.includes(redirect.replace(/^(http:\/\/[^/:]+):\d+/, '$1'));
}

/** Whether a client may register this address. */
export function isAllowedRedirect(text: string): boolean {
  // Printable ASCII with no fragment or backslash, so that every parser finds the same host in it.
  if (text.length > MAX_REDIRECT_LENGTH || !/^[a-z-]+:\/\/[!"$-[\]-~]+$/.test(text) || !URL.canParse(text))
    return false;
  const url = new URL(text);
  if (url.username || url.password) return false;
  return APPS.has(url.protocol) || url.protocol === (isLoopback(url) ? 'http:' : 'https:');
}

/**
 * Whether a refusal may carry a person there unasked. Anyone can register, so any other address may be a phishing site,
 * or a link that makes an app do something (RFC 9700 §4.11.2).
 */
export function isTrusted(redirect: string): boolean {
  return KNOWN_REDIRECTS.includes(redirect) || (redirect.startsWith('http:') && isLoopback(redirect));
}

export interface Destination {
  /** In a person's words. */
  place: string;
  kind: 'this computer' | 'known site' | 'unknown site';
}

/** Where a code that is sent to this address ends up. */
export function describeDestination(redirect: string): Destination {
  const url = new URL(redirect);
  if (url.protocol === 'https:') {
    return { place: url.host, kind: KNOWN_REDIRECTS.includes(redirect) ? 'known site' : 'unknown site' };
  }
  return { place: `${APPS.get(url.protocol) ?? 'A program'} on this computer`, kind: 'this computer' };
}
