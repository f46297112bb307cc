import type { Answer, Incoming } from '../core/http.ts';
import { ACCOUNT_PATHS } from '../identity/credentials/personal.ts';
import { OAUTH_PATHS } from '../identity/own-issuer.ts';
import { link, noticePage } from './pages/notice.ts';
import { PAGE_HEADERS } from './pages/page.ts';

const { approval, approvals, authorization, consent, callback } = OAUTH_PATHS;
const { account, connect, connected } = ACCOUNT_PATHS;

/** Where a person is looking. An id may follow each. */
const PAGE_PATHS: string[] = [account, connect, connected, approval, approvals, authorization, consent, callback];

const PAGE = new RegExp(`^(?:${PAGE_PATHS.join('|')})(?:/[\\w-]+)?$`);
const FOR_PROGRAMS = new RegExp(`^(?:/\\.well-known/[a-z-]+|${Object.values(OAUTH_PATHS).join('|')})$`);
const CLIENT_DOCUMENT = new RegExp(`^${ACCOUNT_PATHS.client}/[\\w-]+$`);

export function isPage(path: string): boolean {
  return PAGE.test(path);
}

/** oidc-provider's router also takes other spellings of a path, and those would miss our checks. */
export function isRoute(path: string): boolean {
  return (
    isPage(path) ||
    FOR_PROGRAMS.test(path) ||
    CLIENT_DOCUMENT.test(path) ||
    Object.values<string>(ACCOUNT_PATHS).includes(path)
  );
}

/** Whether the path is a step of an assistant's sign-in, which cannot simply be opened again. */
export function isSignInStep(path: string): boolean {
  return [authorization, consent, callback].some((start) => path.startsWith(start));
}

const NO_SUCH_PAGE = {
  status: 404,
  title: 'There is no such page',
  cause: 'The link may not be whole.',
  remedy: 'Copy it again, or start from one of these pages.',
  actions: [link(approvals, 'Approvals'), link(account, 'Your account')],
};

/** For a link that is no route. A chat may have taken the full stop or the bracket after it for a part of it. */
export function answerStrayLink({ method, path, headers }: Incoming): Answer | undefined {
  if (isRoute(path)) return undefined;
  const location = /^\/oauth(?:\/[\w-]+){1,2}/.exec(path)?.[0];
  if (method === 'GET' && location && isPage(location) && !isSignInStep(location))
    return { status: 303, headers: { location } };
  if (!headers.accept?.includes('text/html')) return undefined;
  return { status: NO_SUCH_PAGE.status, headers: PAGE_HEADERS, body: noticePage(NO_SUCH_PAGE) };
}

/** The id in `START/ID`, if the path reads so. */
export function idAfter(start: string, path: string): string | undefined {
  return path.startsWith(`${start}/`) ? path.slice(start.length + 1) : undefined;
}
