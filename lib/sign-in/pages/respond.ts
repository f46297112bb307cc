import type Provider from 'oidc-provider';
import { Failure } from '../../core/failure.ts';
import { type Notice, noticePage } from './notice.ts';
import { PAGE_HEADERS } from './page.ts';

export type Middleware = Parameters<Provider['use']>[0];
export type WebContext = Parameters<Middleware>[0];

export function showPage(context: WebContext, status: number, markup: string): void {
  context.remove('location');
  context.status = status;
  context.set(PAGE_HEADERS);
  context.body = markup;
}

export function showNotice(context: WebContext, notice: Notice): void {
  showPage(context, notice.status, noticePage(notice));
}

export function seeOther(context: WebContext, url: string): void {
  context.status = 303;
  context.set({ location: url, 'cache-control': 'no-store', 'referrer-policy': 'no-referrer' });
}

/** The fields of a POST, or `undefined` for any other method. */
export function postedForm(context: WebContext, origin: string): URLSearchParams | undefined {
  if (context.method !== 'POST') return undefined;
  if (![origin, ''].includes(context.get('origin'))) {
    throw new Failure('forbidden', 'the answer came from another site');
  }
  return new URLSearchParams(context.state.body);
}

const ATTRIBUTES = { path: '/', httpOnly: true, sameSite: 'lax', signed: false } as const;

/** `__Host-` keeps a sibling domain from planting one. Cookies know no ports, and local stacks differ by port alone. */
function fullName({ secure, URL: { port } }: WebContext, name: string): string {
  return secure ? `__Host-notes_${name}` : `notes${port}_${name}`;
}

export function readCookie(context: WebContext, name: string): string | undefined {
  return context.cookies.get(fullName(context, name), ATTRIBUTES);
}

export function setCookie(context: WebContext, name: string, value: string, seconds: number): void {
  context.cookies.set(fullName(context, name), value, { ...ATTRIBUTES, maxAge: seconds * 1000 });
}
