import { ACCOUNT_PATHS } from '../identity/credentials/personal.ts';
import { OAUTH_PATHS } from '../identity/own-issuer.ts';

const { approval, authorization, consent, callback } = OAUTH_PATHS;
const { account, connect, connected } = ACCOUNT_PATHS;

/** Where a person is looking. An id may follow each. */
const PAGE_PATHS: string[] = [account, connect, connected, approval, authorization, consent, callback];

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

/** The id in `START/ID`, if the path reads so. */
export function idAfter(start: string, path: string): string | undefined {
  return path.startsWith(`${start}/`) ? path.slice(start.length + 1) : undefined;
}
