import type Provider from 'oidc-provider';
import { Failure } from '../../core/failure.ts';
import { type Notice, noticePage } from './notice.ts';
import { PAGE_HEADERS } from './page.ts';

export type Middleware = Parameters<Provider['use']>[0];
export type Context = Parameters<Middleware>[0];

export function showPage(context: Context, status: number, markup: string): void {
  context.remove('location');
  context.status = status;
  context.set(PAGE_HEADERS);
  context.body = markup;
}

export function showNotice(context: Context, notice: Notice): void {
  showPage(context, notice.status, noticePage(notice));
}

export function seeOther(context: Context, url: string): void {
  context.status = 303;
  context.set({ location: url, 'cache-control': 'no-store', 'referrer-policy': 'no-referrer' });
}

/** The fields of a POST, or `undefined` for any other method. */
export function postedForm(context: Context, origin: string): URLSearchParams | undefined {
  if (context.method !== 'POST') return undefined;
  if (![origin, ''].includes(context.get('origin'))) {
    throw new Failure('forbidden', 'the answer came from another site');
  }
  return new URLSearchParams(context.state.body);
}
