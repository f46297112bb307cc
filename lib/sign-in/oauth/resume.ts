import { OAUTH_PATHS } from '../../identity/own-issuer.ts';
import { CLOSE, EXPIRED, link } from '../pages/notice.ts';
import { type Middleware, showNotice, type WebContext } from '../pages/respond.ts';
import type { Site } from '../pages/site.ts';
import { idAfter } from '../routes.ts';
import { decide, decisionNotice, isRedeemed, REFUSED } from './decisions.ts';
import { describeDestination, isApp } from './redirects.ts';

export const RESUME_COOKIE = 'notes_resume';

/**
 * oidc-provider clears its cookie at the last step. But the second of two clicks makes the browser drop the answer to the
 * first, wherever that had got to, so every step must bear repeating.
 */
export function keepCookie(context: WebContext, name: string): void {
  const lines = [context.response.get('set-cookie') || []].flat();
  context.set(
    'set-cookie',
    lines.filter((line) => !line.startsWith(name)),
  );
}

/** Whether a person will see the answer. A script that signs in gets redirects where they get a page. */
export function isSeen(context: WebContext): boolean {
  return context.get('sec-fetch-dest') === 'document';
}

/** A redirect to an app leaves the browser on the page before, which then looks unfinished. */
export function openAppFromPage(context: WebContext): void {
  const target = context.response.get('location');
  if (!target || !isApp(target) || !isSeen(context)) return;
  const isRefused = new URL(target).searchParams.has('error');
  showNotice(context, {
    status: 200,
    title: isRefused ? 'You were not signed in' : 'Finish in your assistant',
    cause: `${describeDestination(target).place} is being opened. If nothing happens, use the button.`,
    remedy: isRefused ? CLOSE : 'Once it shows that it is connected, you can close this page.',
    actions: [link(target, 'Return to the assistant')],
  });
  context.set('refresh', `0; url=${target}`);
}

/** The last step, which tells the assistant the decision. To go back with none is to give up. */
export function returnToAssistant(site: Site): Middleware {
  const { provider, store } = site;
  return async (context, next) => {
    const uid = idAfter(OAUTH_PATHS.authorization, context.path);
    if (!uid) return next();
    const isThisBrowser = context.cookies.get(RESUME_COOKIE, { signed: true }) === uid;
    const interaction = isThisBrowser && (await provider.Interaction.find(uid));
    if (!interaction) return showNotice(context, EXPIRED);
    interaction.result = await decide(store, interaction, REFUSED);
    if (await isRedeemed(store, interaction.result))
      return showNotice(context, await decisionNotice(site, interaction, interaction.result));
    await interaction.persist();
    await next();
    keepCookie(context, RESUME_COOKIE);
    openAppFromPage(context);
  };
}
