import { noticePage, START_AGAIN } from '../../../lib/sign-in/pages/notice.ts';
import { html, page } from '../../../lib/sign-in/pages/page.ts';
import { ACCOUNTS } from './accounts.ts';

export function signInPage(clientName: string): string {
  const buttons = ACCOUNTS.filter(({ kind }) => kind === 'person').map(
    ({ id, groups }) =>
      html`<button class="wide" name="account" value="${id}">${id}<small>in ${groups.join(' and ')}</small></button>`,
  );
  return page(
    'Choose a sample account',
    html`<p><b>${clientName}</b> asks who you are.</p>
<form method="post">${buttons}<button name="cancel" value="yes">Cancel</button></form>
<small>This is the local issuer. It runs on this machine alone, so it asks for no password.</small>`,
  );
}

export function errorPage(cause: string): string {
  return noticePage({ status: 400, title: 'Sign-in failed', cause, remedy: START_AGAIN });
}
