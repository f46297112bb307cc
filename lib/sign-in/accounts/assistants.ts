import type { KoaContextWithOIDC } from 'oidc-provider';
import { causeChain } from '../../core/failure.ts';
import { epochSeconds } from '../../stores/grants.ts';
import { renewOnce } from '../oauth/renewal.ts';
import type { Middleware } from '../pages/respond.ts';
import type { Site } from '../pages/site.ts';

/** Beyond this many, a person's ended sign-ins are looked for and dropped. */
const TIDY_FROM = 20;

/** An assistant that a person has signed in. */
export interface SignedInAssistant {
  grantId: string;
  name: string;
  /** The URL that it may use. */
  resource: string;
}

/** Times are in milliseconds. A call passes the gateway alone, so an assistant's last use is its last request for a token. */
export interface ListedAssistant extends SignedInAssistant {
  /** `undefined` once its sign-in has ended. */
  began: number | undefined;
  lastUsed: number | undefined;
}

/** A person's assistants, the last used first. Those that are signed out stay for a while. */
export async function listAssistants({ store, signIns }: Site, id: string): Promise<ListedAssistant[]> {
  const listed = (await store<SignedInAssistant[]>('Assistants').get(id))?.value ?? [];
  const looking = listed.map(async ({ grantId, name, resource }) => {
    const [signIn, use] = await Promise.all([signIns.current(grantId), store<number>('AssistantUse').get(grantId)]);
    return { grantId, name, resource, began: signIn?.began, lastUsed: use?.value };
  });
  return (await Promise.all(looking)).sort((a, b) => (b.lastUsed ?? 0) - (a.lastUsed ?? 0));
}

async function note(site: Site, personId: string, assistant: SignedInAssistant): Promise<void> {
  const lists = site.store<SignedInAssistant[]>('Assistants');
  const hasIt = (list: SignedInAssistant[]): boolean => list.some(({ grantId }) => grantId === assistant.grantId);
  const expires = epochSeconds() + site.options.signInSeconds;
  const used = site.store<number>('AssistantUse').put(assistant.grantId, Date.now(), expires);
  const [known] = await Promise.all([lists.get(personId), used]);
  if (known ? hasIt(known.value) : await lists.add(personId, [assistant], expires)) return;
  await renewOnce(lists, personId, hasIt, async (list) => {
    if (list.length >= TIDY_FROM)
      list.splice(0, list.length, ...(await listAssistants(site, personId)).filter(({ began }) => began));
    list.push(assistant);
    return true;
  });
  await lists.extend(personId, expires);
}

/** The table is keyed by hashes, so each person needs a list. Any token adds to it, so older sign-ins join by refreshing. */
export function noteAssistants(site: Site): Middleware {
  return async (context, next) => {
    await next();
    const { Grant, Client, AccessToken } = (context as Partial<KoaContextWithOIDC>).oidc?.entities ?? {};
    if (!Grant || !Client || !AccessToken || context.status !== 200) return;
    const assistant = {
      grantId: Grant.jti,
      name: Client.clientName ?? Client.clientId,
      resource: String(AccessToken.aud),
    };
    // The tokens are issued, and the next refresh tries again.
    await note(site, `person:${Grant.accountId}`, assistant).catch((error: unknown) =>
      site.options.telemetry.log('warn', 'an assistant was not listed', { cause: causeChain(error) }),
    );
  };
}
