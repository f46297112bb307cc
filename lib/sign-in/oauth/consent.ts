import { errors, type Interaction } from 'oidc-provider';
import { OAUTH_PATHS } from '../../identity/own-issuer.ts';
import { noticeForFault } from '../pages/faults.ts';
import { EXPIRED, link } from '../pages/notice.ts';
import { type Middleware, postedForm, seeOther, showNotice, showPage, type WebContext } from '../pages/respond.ts';
import type { Site } from '../pages/site.ts';
import { idAfter } from '../routes.ts';
import { consentPage } from './consent-page.ts';
import { askedEndpoint, CANCELLED, decide, decisionNotice, findDecision, returnLink } from './decisions.ts';
import { isTrusted } from './redirects.ts';
import { beginTrip } from './trips.ts';

export function consentPath({ uid }: Interaction): string {
  return `${OAUTH_PATHS.consent}/${uid}`;
}

/**
 * Asks the person before anything goes to the provider. The provider knows us as one client and may let them through
 * unasked, so this page is all that stands between a stranger's client and their access.
 */
export function askConsent(site: Site): Middleware {
  const { provider, store, options } = site;
  const { teamProvider, origin } = options;

  async function show(context: WebContext, interaction: Interaction): Promise<void> {
    const clientId = String(interaction.params.client_id);
    const consent = {
      clientId,
      clientName: (await provider.Client.find(clientId))?.clientName,
      redirect: String(interaction.params.redirect_uri),
      endpoint: askedEndpoint(interaction, options),
      providerHost: new URL(teamProvider.issuer.url).host,
      action: context.path,
    };
    showPage(context, 200, consentPage(consent));
  }

  async function allow(context: WebContext, interaction: Interaction): Promise<void> {
    await beginTrip(context, store, teamProvider, { uid: interaction.uid }).catch((error: unknown) => {
      const actions = [returnLink(interaction), link(context.path, 'Try again')];
      showNotice(context, { ...noticeForFault(error, options), actions });
    });
  }

  return async (context, next) => {
    const uid = idAfter(OAUTH_PATHS.consent, context.path);
    if (!uid) return next();
    const interaction = await provider.interactionDetails(context.req, context.res).catch((error: unknown) => {
      if (!(error instanceof errors.SessionNotFound)) throw error;
    });
    // Another site cannot know the id in the path, and its posts carry no cookie.
    if (!interaction || interaction.uid !== uid) return showNotice(context, EXPIRED);

    const form = postedForm(context, origin);
    const cancels = form && form.get('decision') !== 'allow';
    const decision = await (cancels ? decide(store, interaction, CANCELLED) : findDecision(store, uid));
    if (!decision) return form ? allow(context, interaction) : show(context, interaction);
    const goesBack = decision.error ? cancels && isTrusted(String(interaction.params.redirect_uri)) : form && !cancels;
    if (goesBack) seeOther(context, interaction.returnTo);
    else showNotice(context, await decisionNotice(site, interaction, decision));
  };
}
