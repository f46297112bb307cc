import { createHash, randomBytes } from 'node:crypto';
import { Failure } from '../../core/failure.ts';
import type { Person } from '../../identity/claims.ts';
import { epochSeconds, type GrantStore } from '../../stores/grants.ts';
import { LIFE } from '../limits.ts';
import type { SignIns } from '../oauth/sign-ins.ts';
import { beginTrip, wantsOtherAccount } from '../oauth/trips.ts';
import type { SignInOptions } from '../options.ts';
import { type Html, html, page } from './page.ts';
import { postedForm, readCookie, setCookie, showPage, type WebContext } from './respond.ts';

const COOKIE = 'browser';
/** In the query of the page to which a person returns, when their form came with no session. */
const UNSENT = 'unsent';
const NOT_TAKEN = html`<p class="warning">You had to sign in again, so your answer was not taken. Give it once more.</p>`;

/** A signed-in person at one of our pages. */
export interface Visit {
  /** Not revoked, and with groups as fresh as an access token's. */
  person: Person;
  /** The fields of a POST that came from one of our forms in this browser. Any other POST has been refused. */
  posted: URLSearchParams | undefined;
  /** A form that posts these controls to this page. */
  form(controls: Html): Html;
  show(status: number, title: string | Html, body: Html): void;
}

/** Gives `undefined` when it has sent the browser to the provider, from where it returns to this URL with a GET. */
export type Visitor = (context: WebContext) => Promise<Visit | undefined>;

/** Makes the secret by which a browser is known from now on. It lasts as long as the sign-in behind it. */
export async function newBrowserSecret(store: GrantStore, signInId: string, seconds: number): Promise<string> {
  const secret = randomBytes(32).toString('base64url');
  await store<string>('Browser').put(secret, signInId, epochSeconds() + seconds);
  return secret;
}

export function giveBrowserSecret(context: WebContext, secret: string, seconds: number): void {
  setCookie(context, COOKIE, secret, seconds);
}

/** The one browser session of all our pages. */
export function visitor(store: GrantStore, signIns: SignIns, { origin, teamProvider }: SignInOptions): Visitor {
  async function findPerson(secret: string): Promise<Person | undefined> {
    const id = (await store<string>('Browser').get(secret))?.value;
    const signIn = id === undefined ? undefined : await signIns.current(id);
    if (!id || !signIn) return undefined;
    const isFresh = Date.now() < signIn.confirmedAt + LIFE.accessToken * 1000;
    return (isFresh ? signIn : await signIns.renewed(id))?.person;
  }

  return async (context) => {
    const posted = postedForm(context, origin);
    const query = new URLSearchParams(context.querystring);
    if (wantsOtherAccount(context)) query.delete('account');
    const isUnsent = query.has(UNSENT) && !posted;
    query.delete(UNSENT);
    const here = query.size > 0 ? `${context.path}?${query}` : context.path;
    const secret = wantsOtherAccount(context) ? undefined : readCookie(context, COOKIE);
    const person = secret && (await findPerson(secret));
    if (!person) {
      const back = posted ? `${here}${query.size > 0 ? '&' : '?'}${UNSENT}` : here;
      return void (await beginTrip(context, store, teamProvider, { page: back }));
    }

    const proof = createHash('sha256').update(`form ${secret}`).digest('base64url');
    if (posted && posted.get('proof') !== proof) {
      throw new Failure('forbidden', 'the form is from an earlier sign-in or another site, so nothing was done');
    }
    query.set('account', 'other');
    const footer = html`<footer>Signed in as <bdi>${person.name}</bdi>. <a href="${context.path}?${String(query)}">Use another account</a></footer>`;
    return {
      person,
      posted,
      form: (controls) =>
        html`<form method="post" action="${here}"><input type="hidden" name="proof" value="${proof}">${controls}</form>`,
      show: (status, title, body) =>
        showPage(context, status, page(title, html`${isUnsent && NOT_TAKEN}${body}${footer}`)),
    };
  };
}
