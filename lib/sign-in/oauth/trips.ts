import { type FlowSecrets, flowSecrets } from '../../identity/oauth-client/code-flow.ts';
import { epochSeconds, type GrantStore } from '../../stores/grants.ts';
import { LIFE } from '../limits.ts';
import { readCookie, seeOther, setCookie, type WebContext } from '../pages/respond.ts';
import type { TeamProvider } from './team-provider.ts';

/** Why a person goes to the provider: for the assistant's request `uid`, or to see one of our pages. */
export type Errand = { uid: string } | { page: string };

export type Trip = FlowSecrets & Errand;

/** Each trip has a cookie of its own, so that two tabs can sign in at once. */
const cookieName = (state: string): string => `trip_${state.slice(0, 8)}`;

export function wantsOtherAccount(context: WebContext): boolean {
  return context.query.account === 'other';
}

/** Sends the browser to the team's provider. */
export async function beginTrip(
  context: WebContext,
  store: GrantStore,
  to: TeamProvider,
  errand: Errand,
): Promise<void> {
  const secrets = flowSecrets();
  const url = await to.signInUrl(secrets, wantsOtherAccount(context));
  await store<Trip>('Trip').put(secrets.state, { ...secrets, ...errand }, epochSeconds() + LIFE.trip);
  setCookie(context, cookieName(secrets.state), secrets.state, LIFE.trip);
  seeOther(context, url);
}

/** The trip that this browser is back from. A link that another browser was given finds none. */
export async function findTrip(context: WebContext, store: GrantStore): Promise<Trip | undefined> {
  const state = String(context.query.state);
  if (!/^[\w-]+$/.test(state) || readCookie(context, cookieName(state)) !== state) return undefined;
  return (await store<Trip>('Trip').get(state))?.value;
}
