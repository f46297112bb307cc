import { text } from 'node:stream/consumers';
import type { Interaction, InteractionResults, default as Provider } from 'oidc-provider';
import { CANCELLED } from '../../../lib/sign-in/oauth/decisions.ts';
import { keepCookie, openAppFromPage } from '../../../lib/sign-in/oauth/resume.ts';
import { EXPIRED, noticePage, START_AGAIN } from '../../../lib/sign-in/pages/notice.ts';
import { html, page } from '../../../lib/sign-in/pages/page.ts';
import { type Middleware, seeOther, showNotice, showPage } from '../../../lib/sign-in/pages/respond.ts';
import { ACCOUNTS, findAccount } from './accounts.ts';

/** It cannot know what came of an earlier choice, so it says neither that the sign-in worked nor that it failed. */
function signInPage(clientName: string, chosen: string | undefined): string {
  const buttons = ACCOUNTS.filter(({ kind }) => kind === 'person').map(
    ({ id, groups }) =>
      html`<button class="wide" name="account" value="${id}">${id}<small>in ${groups.join(' and ')}</small></button>`,
  );
  return page(
    'Choose a sample account',
    html`<p><b>${clientName}</b> asks who you are.</p>
${chosen && html`<p class="warning">You chose ${chosen} before. If the sign-in is not finished, choose again to go on.</p>`}
<form method="post">${buttons}<button name="cancel" value="yes">Cancel</button></form>
<small>This is the local issuer. It runs on this machine alone, so it asks for no password.</small>`,
  );
}

export function errorPage(cause: string): string {
  return noticePage({ status: 400, title: 'Sign-in failed', cause, remedy: START_AGAIN });
}

/** Shows the accounts; choosing one both signs in and consents. Each choice is a new answer to the client. */
export function chooseAccount(provider: Provider): Middleware {
  async function choose({ params }: Interaction, form: URLSearchParams): Promise<InteractionResults | undefined> {
    if (form.has('cancel')) return CANCELLED;
    const account = findAccount(form.get('account'));
    if (account?.kind !== 'person') return undefined;
    const { client_id: clientId, scope = '', resource } = params as Record<string, string>;
    const grant = new provider.Grant({ accountId: account.id, clientId });
    grant.addOIDCScope(scope);
    if (resource) grant.addResourceScope(resource, scope);
    return { login: { accountId: account.id }, consent: { grantId: await grant.save() } };
  }

  return async (context, next) => {
    if (!context.path.startsWith('/interaction/')) return next();
    const form = new URLSearchParams(await text(context.req));
    const interaction = await provider.interactionDetails(context.req, context.res).catch(() => undefined);
    if (!interaction) return showNotice(context, EXPIRED);
    if (context.method !== 'POST') {
      const clientId = String(interaction.params.client_id);
      const name = (await provider.Client.find(clientId))?.clientName ?? clientId;
      return showPage(context, 200, signInPage(name, interaction.result?.login?.accountId));
    }
    interaction.result = await choose(interaction, form);
    if (!interaction.result) return showPage(context, 400, errorPage('There is no such account.'));
    await interaction.persist();
    seeOther(context, interaction.returnTo);
  };
}

export const repeatableReturn: Middleware = async (context, next) => {
  await next();
  if (!context.path.startsWith('/auth/')) return;
  keepCookie(context, '_interaction_resume');
  openAppFromPage(context);
};
