import type { Failure } from '../../core/failure.ts';
import { type Html, html, page } from './page.ts';

/** A page that only tells something. It is plain data, so it can be stored and shown again. */
export interface Notice {
  status: number;
  title: string;
  cause: string;
  remedy: string;
  warning?: string | undefined;
  /** The ways on from here. */
  actions?: Html[];
}

export const START_AGAIN = 'Start the sign-in again from your assistant.';
export const CLOSE = 'You can close this page.';

export const EXPIRED: Notice = {
  status: 400,
  title: 'This sign-in has expired',
  cause: 'It took too long, or began in another browser. It also needs cookies.',
  remedy: START_AGAIN,
};

/** A failure's message as a sentence. */
export function asSentence(message: string): string {
  return `${message.replace(/^[a-z]+ /, (word) => word.charAt(0).toUpperCase() + word.slice(1)).replace(/\.$/, '')}.`;
}

/** `again` says how to try once more. */
export function failureNotice({ kind, message }: Failure, again: string, contact: string): Notice {
  const isOutage = kind.status >= 500;
  return {
    status: kind.status > 500 ? 503 : kind.status,
    title: isOutage ? 'Sign-in is not available' : 'That did not work',
    cause: asSentence(message),
    remedy: `${isOutage ? 'Wait a moment. ' : ''}${again} If this lasts, tell ${contact}.`,
  };
}

export function link(href: string, words: string): Html {
  return html`<a class="button" href="${href}">${words}</a>`;
}

export function noticePage({ title, warning, cause, remedy, actions }: Notice): string {
  const first = warning && html`<p class="warning">${warning}</p>`;
  return page(title, html`${first}<p>${cause}</p><p><b>${remedy}</b></p>${actions && html`<nav>${actions}</nav>`}`);
}
