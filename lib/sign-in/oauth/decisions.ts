import type { Interaction, InteractionResults } from 'oidc-provider';
import { Failure } from '../../core/failure.ts';
import { ACCOUNT_PATHS } from '../../identity/credentials/personal.ts';
import { epochSeconds, type GrantStore } from '../../stores/grants.ts';
import type { Audience, SignInOptions } from '../options.ts';
import { CLOSE, link, type Notice, START_AGAIN } from '../pages/notice.ts';
import type { Html } from '../pages/page.ts';
import type { Site } from '../pages/site.ts';
import { closedServices, sayClosed } from './admission.ts';
import { describeDestination } from './redirects.ts';

/** How an assistant's request to sign in was answered. */
export type Decision = InteractionResults;

export const CANCELLED: Decision = { error: 'access_denied', error_description: 'the person did not allow it' };
export const REFUSED: Decision = { error: 'access_denied', error_description: 'the sign-in was refused' };

export async function findDecision(store: GrantStore, uid: string): Promise<Decision | undefined> {
  return (await store<Decision>('Decision').get(uid))?.value;
}

/** Gives the decision that stands. That is the first, whichever tab or click made it. */
export async function decide(store: GrantStore, { uid, exp }: Interaction, decision: Decision): Promise<Decision> {
  const isFirst = await store<Decision>('Decision').add(uid, decision, exp ?? epochSeconds());
  return isFirst ? decision : ((await findDecision(store, uid)) ?? REFUSED);
}

/** Whether the assistant has traded a code of this decision for tokens. */
export async function isRedeemed(store: GrantStore, { consent }: Decision): Promise<boolean> {
  return consent?.grantId !== undefined && (await store('Grant').get(consent.grantId))?.usedAt !== undefined;
}

export function askedEndpoint({ params }: Interaction, { endpoints }: SignInOptions): Audience {
  const endpoint = endpoints.find(({ url }) => url === params.resource);
  if (!endpoint) throw new Failure('not_found', 'the service is no longer offered');
  return endpoint;
}

/** Following it tells the assistant, so that it stops waiting. */
export function returnLink({ returnTo }: Interaction): Html {
  return link(returnTo, 'Return to the assistant');
}

function refusalNotice(interaction: Interaction, { error_description }: Decision): Notice {
  return {
    status: 200,
    title: error_description === CANCELLED.error_description ? 'You cancelled the sign-in' : 'You were not signed in',
    cause: `${describeDestination(String(interaction.params.redirect_uri)).place} was given no access.`,
    remedy: `${CLOSE} To sign in after all, start again from your assistant.`,
    actions: [returnLink(interaction)],
  };
}

/** Where a decided sign-in stands now. Only the use of its code shows that the assistant has heard of it. */
export async function decisionNotice(site: Site, interaction: Interaction, decision: Decision): Promise<Notice> {
  if (decision.error) return refusalNotice(interaction, decision);
  const { store, signIns, options } = site;
  const person = (await signIns.current(String(decision.consent?.grantId)))?.person;
  if (!person)
    return { status: 200, title: 'This sign-in has ended', cause: 'It can no longer be renewed.', remedy: START_AGAIN };

  const closed = closedServices(person, askedEndpoint(interaction, options).services, options);
  const notice = { status: 200, warning: closed.length > 0 ? sayClosed(person, closed, options) : undefined };
  if (await isRedeemed(store, decision)) {
    return {
      ...notice,
      title: 'You are signed in',
      cause: `The assistant is signed in as ${person.name}. Nothing that you chose after that has changed it.`,
      remedy: 'To end this, or before you use another account, sign the assistant out on your account page.',
      actions: [link(ACCOUNT_PATHS.account, 'Your accounts and assistants')],
    };
  }
  return {
    ...notice,
    title: 'This sign-in is not finished yet',
    cause: `It is for ${person.name}, and the assistant has yet to take it up.`,
    remedy:
      'Continue to finish it. If the assistant has stopped waiting, or you want another account, start again from there.',
    actions: [link(interaction.returnTo, 'Continue to the assistant')],
  };
}
