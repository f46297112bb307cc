import { randomUUID } from 'node:crypto';
import type { Interaction } from 'oidc-provider';
import { groupsRead } from '../../core/principal.ts';
import type { Service } from '../../core/service.ts';
import type { Person } from '../../identity/claims.ts';
import type { Tokens } from '../../identity/oauth-client/tokens.ts';
import { OAUTH_PATHS } from '../../identity/own-issuer.ts';
import { mayCall } from '../../identity/policy.ts';
import { isRevokedSince } from '../../stores/callers.ts';
import { epochSeconds } from '../../stores/grants.ts';
import { LIFE } from '../limits.ts';
import type { Audience, SignInOptions } from '../options.ts';
import { giveBrowserSecret, newBrowserSecret } from '../pages/browser.ts';
import { noticeForFault } from '../pages/faults.ts';
import { EXPIRED, link, type Notice } from '../pages/notice.ts';
import { type Html, html } from '../pages/page.ts';
import { type Middleware, seeOther, showNotice } from '../pages/respond.ts';
import type { Site } from '../pages/site.ts';
import { askedEndpoint, consentPath, decisionNotice, returnLink } from './consent.ts';
import { decide } from './decisions.ts';
import { waitFor } from './renewal.ts';
import { findTrip, type Trip } from './trips.ts';

/** The gateway would refuse them too, but an assistant shows that only as "needs authentication". */
async function whyRefused(
  person: Person,
  endpoint: Audience | undefined,
  { callers, contact }: SignInOptions,
): Promise<Notice | undefined> {
  const who = `You signed in as ${person.name} (${person.id})`;
  if (await isRevokedSince(callers, person.id, Date.now())) {
    return {
      status: 403,
      title: 'Your access was revoked',
      cause: `${who}, whose access to this server was revoked.`,
      remedy: `Ask ${contact} to restore it, then sign in again.`,
    };
  }
  const principal = { ...person, kind: 'person', client: '' } as const;
  const mayUse = (service: Service): boolean => service.tools.some((tool) => mayCall(principal, service, tool));
  if (!endpoint || endpoint.services.some(mayUse)) return undefined;
  return {
    status: 403,
    title: `You may not use ${endpoint.name}`,
    cause: `${endpoint.services.length > 1 ? 'Their' : 'Its'} tools are for other groups. ${who}. ${groupsRead(person)}`,
    remedy: `Use another account, or ask ${contact} to allow you.`,
  };
}

/** How a trip ended. It is stored, so that a reload or a second click gets the same. */
type Ending = Notice | { next: string; browserSecret?: string };

/** What a trip is for. */
interface Purpose {
  interaction?: Interaction;
  /** For a person who is let in. */
  finish(person: Person, tokens: Tokens): Promise<Ending>;
  afterFault: Html[];
  afterRefusal: Html[];
}

function forPage({ store, signIns, options }: Site, page: string): Purpose {
  return {
    async finish(person, tokens) {
      const id = randomUUID();
      await signIns.begin(id, person, tokens);
      return { next: page, browserSecret: await newBrowserSecret(store, id, options.signInSeconds) };
    },
    afterFault: [link(page, 'Try again')],
    afterRefusal: [link(`${page}${page.includes('?') ? '&' : '?'}account=other`, 'Use another account')],
  };
}

function forAssistant({ provider, store, signIns, options }: Site, interaction: Interaction): Purpose {
  const { client_id: clientId = '', scope = '', resource = '' } = interaction.params as Record<string, string>;
  const otherAccount = html`<form method="post" action="${consentPath(interaction)}?account=other"><button name="decision" value="allow">Use another account</button></form>`;
  return {
    interaction,
    async finish(person, tokens) {
      const accountId = person.id.replace(/^person:/, '');
      const grant = new provider.Grant({ accountId, clientId });
      grant.addOIDCScope(scope);
      grant.addResourceScope(resource, scope);
      const grantId = await grant.save();
      await signIns.begin(grantId, person, tokens);
      const granted = { login: { accountId, remember: false }, consent: { grantId } };
      const decision = await decide(store, interaction, granted);
      if (decision !== granted) {
        await signIns.end(grantId);
        return decision.error ? decisionNotice(interaction, decision) : { next: interaction.returnTo };
      }
      await store('Client').extend(clientId, epochSeconds() + LIFE.usedClient);
      const browserSecret = await newBrowserSecret(store, grantId, options.signInSeconds);
      return { next: interaction.returnTo, browserSecret };
    },
    afterFault: [returnLink(interaction), link(consentPath(interaction), 'Try again')],
    afterRefusal: [returnLink(interaction), otherAccount],
  };
}

/** Takes the person back from the provider, and signs in their browser and the assistant that they allowed. */
export function finishSignIn(site: Site): Middleware {
  const { provider, store, options } = site;
  const endings = store<Ending>('TripEnding');

  async function admit({ interaction, finish, afterRefusal }: Purpose, trip: Trip, query: string): Promise<Ending> {
    const tokens = await options.teamProvider.redeem(new URLSearchParams(query), trip);
    const person = await options.teamProvider.identify(tokens, { nonce: trip.nonce });
    if (!person) throw new Error('the provider named nobody');
    const refusal = await whyRefused(person, interaction && askedEndpoint(interaction, options), options);
    const { client_id: client, resource } = interaction?.params ?? {};
    options.telemetry.log('info', 'sign-in', { principal: person.id, client, resource, refused: refusal?.title });
    return refusal ? { ...refusal, actions: afterRefusal } : finish(person, tokens);
  }

  async function findPurpose(trip: Trip): Promise<Purpose | undefined> {
    if ('page' in trip) return forPage(site, trip.page);
    const interaction = await provider.Interaction.find(trip.uid);
    return interaction && forAssistant(site, interaction);
  }

  async function end(purpose: Purpose, trip: Trip, query: string): Promise<Ending> {
    if (!(await store('Trip').use(trip.state))) {
      return waitFor('this sign-in', async () => (await endings.get(trip.state))?.value);
    }
    const ending = await admit(purpose, trip, query).catch((error: unknown) => ({
      ...noticeForFault(error, options),
      actions: purpose.afterFault,
    }));
    await endings.put(trip.state, ending, epochSeconds() + LIFE.trip);
    return ending;
  }

  return async (context, next) => {
    if (context.path !== OAUTH_PATHS.callback) return next();
    const trip = await findTrip(context, store);
    const purpose = trip && (await findPurpose(trip));
    const ending = purpose ? await end(purpose, trip, context.querystring) : EXPIRED;
    if (!('next' in ending)) return showNotice(context, ending);
    if (ending.browserSecret) giveBrowserSecret(context, ending.browserSecret, options.signInSeconds);
    seeOther(context, ending.next);
  };
}
