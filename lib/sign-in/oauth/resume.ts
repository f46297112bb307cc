import { OAUTH_PATHS } from '../../identity/own-issuer.ts';
import { CLOSE, EXPIRED, link, SIGNED_IN } from '../pages/notice.ts';
import { type Middleware, showNotice, type WebContext } from '../pages/respond.ts';
import type { Site } from '../pages/site.ts';
import { idAfter } from '../routes.ts';
import { decide, isRedeemed, REFUSED } from './decisions.ts';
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

/** A redirect to an app leaves the browser on the page before, which then looks unfinished. A script gets the redirect. */
export function openAppFromPage(context: WebContext): void {
  const target = context.response.get('location');
  if (!target || !isApp(target) || context.get('sec-fetch-dest') !== 'document') return;
  const isRefused = new URL(target).searchParams.has('error');
  showNotice(context, {
    status: 200,
    title: isRefused ? 'You were not signed in' : SIGNED_IN.title,
    cause: `${describeDestination(target).place} is being opened. If nothing happens, use the button.`,
    remedy: CLOSE,
    actions: [link(target, 'Return to the assistant')],
  });
  context.set('refresh', `0; url=${target}`);
}

/** The last step, which tells the assistant the decision. To go back with none is to give up. */
export function returnToAssistant({ provider, store }: Site): Middleware {
  return async (context, next) => {
    const uid = idAfter(OAUTH_PATHS.authorization, context.path);
    if (!uid) return next();
    const isThisBrowser = context.cookies.get(RESUME_COOKIE, { signed: true }) === uid;
    const interaction = isThisBrowser && (await provider.Interaction.find(uid));
    if (!interaction) return showNotice(context, EXPIRED);
    interaction.result = await decide(store, interaction, REFUSED);
    if (await isRedeemed(store, interaction.result)) return showNotice(context, SIGNED_IN);
    await interaction.persist();
    await next();
    keepCookie(context, RESUME_COOKIE);
    openAppFromPage(context);
  };
}
