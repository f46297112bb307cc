import type { Interaction, InteractionResults } from 'oidc-provider';
import { epochSeconds, type GrantStore } from '../../stores/grants.ts';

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
