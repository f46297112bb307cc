import { text } from 'node:stream/consumers';
import type { Interaction, InteractionResults, default as Provider } from 'oidc-provider';
import { CANCELLED } from '../../../lib/sign-in/oauth/decisions.ts';
import { keepCookie, openAppFromPage } from '../../../lib/sign-in/oauth/resume.ts';
import { CLOSE, EXPIRED, link, type Notice } from '../../../lib/sign-in/pages/notice.ts';
import { type Middleware, seeOther, showNotice, showPage } from '../../../lib/sign-in/pages/respond.ts';
import { findAccount } from './accounts.ts';
import { errorPage, signInPage } from './pages.ts';

function alreadyChosen({ result, returnTo }: Interaction): Notice {
  const chosen = result?.login?.accountId;
  if (chosen) return { status: 200, title: 'This step is done', cause: `You chose ${chosen}.`, remedy: CLOSE };
  const actions = [link(returnTo, 'Continue')];
  return { status: 200, title: 'You cancelled the sign-in', cause: 'No account was chosen.', remedy: CLOSE, actions };
}

/** Shows the accounts; choosing one both signs in and consents. The first choice stands. */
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
      if (interaction.result) return showNotice(context, alreadyChosen(interaction));
      const clientId = String(interaction.params.client_id);
      return showPage(context, 200, signInPage((await provider.Client.find(clientId))?.clientName ?? clientId));
    }
    interaction.result ??= await choose(interaction, form);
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
