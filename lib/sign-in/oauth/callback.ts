import { randomUUID } from 'node:crypto';
import type { Interaction } from 'oidc-provider';
import type { Person } from '../../identity/claims.ts';
import type { Tokens } from '../../identity/oauth-client/tokens.ts';
import { OAUTH_PATHS } from '../../identity/own-issuer.ts';
import { epochSeconds } from '../../stores/grants.ts';
import { LIFE } from '../limits.ts';
import { giveBrowserSecret, newBrowserSecret } from '../pages/browser.ts';
import { noticeForFault } from '../pages/faults.ts';
import { CLOSE, EXPIRED, link, type Notice } from '../pages/notice.ts';
import { type Html, html } from '../pages/page.ts';
import { type Middleware, seeOther, showNotice } from '../pages/respond.ts';
import type { Site } from '../pages/site.ts';
import { closedServices, whyRefused } from './admission.ts';
import { consentPath } from './consent.ts';
import { askedEndpoint, CANCELLED, decide, findDecision, returnLink } from './decisions.ts';
import { isTrusted } from './redirects.ts';
import { waitFor } from './renewal.ts';
import { isSeen } from './resume.ts';
import { findTrip, type Trip } from './trips.ts';

/** How an answer of the provider's ended. It is stored, so that a reload gets the same. */
type Ending = Notice | { next: string; browserSecret?: string; pageFirst?: string | undefined };

/** What a trip is for. */
interface Purpose {
  interaction?: Interaction;
  /** For a person who is let in. */
  finish(person: Person, tokens: Tokens): Promise<Ending>;
  cancel(): Promise<Ending>;
  /** Where to go if the trip has let someone in, which no later refusal undoes. */
  standing(): Promise<Ending | undefined>;
  afterFault: Html[];
  afterRefusal: Html[];
}

function forPage({ store, signIns, options }: Site, state: string, page: string): Purpose {
  const firsts = store<Ending>('TripEnding');
  const standing = async (): Promise<Ending | undefined> => (await firsts.get(state))?.value;
  const afterFault = [link(page, 'Try again')];
  return {
    async finish(person, tokens) {
      const id = randomUUID();
      await signIns.begin(id, person, tokens);
      const ending = { next: page, browserSecret: await newBrowserSecret(store, id, options.signInSeconds) };
      if (await firsts.add(state, ending, epochSeconds() + LIFE.trip)) return ending;
      await signIns.end(id);
      return (await standing()) ?? EXPIRED;
    },
    cancel: async () => ({
      status: 200,
      title: 'You cancelled the sign-in',
      cause: 'The page that you opened needs to know who you are.',
      remedy: CLOSE,
      actions: afterFault,
    }),
    standing,
    afterFault,
    afterRefusal: [link(`${page}${page.includes('?') ? '&' : '?'}account=other`, 'Use another account')],
  };
}

function forAssistant({ provider, store, signIns, options }: Site, interaction: Interaction): Purpose {
  const {
    client_id: clientId = '',
    scope = '',
    resource = '',
    redirect_uri: redirect = '',
  } = interaction.params as Record<string, string>;
  // Once there is a decision, the consent page says where it stands.
  const status = consentPath(interaction);
  const otherAccount = html`<form method="post" action="${status}?account=other"><button name="decision" value="allow">Use another account</button></form>`;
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
      if (decision !== granted) await signIns.end(grantId);
      if (decision.login?.accountId !== accountId) return { next: status };
      await store('Client').extend(clientId, epochSeconds() + LIFE.usedClient);
      const browserSecret = await newBrowserSecret(store, String(decision.consent?.grantId), options.signInSeconds);
      const closed = closedServices(person, askedEndpoint(interaction, options).services, options);
      return { next: interaction.returnTo, browserSecret, pageFirst: closed.length > 0 ? status : undefined };
    },
    async cancel() {
      const { error } = await decide(store, interaction, CANCELLED);
      return { next: error && isTrusted(redirect) ? interaction.returnTo : status };
    },
    standing: async () => ((await findDecision(store, interaction.uid))?.login ? { next: status } : undefined),
    afterFault: [returnLink(interaction), link(status, 'Try again')],
    afterRefusal: [returnLink(interaction), otherAccount],
  };
}

/** Takes the person back from the provider, and signs in their browser and the assistant that they allowed. */
export function finishSignIn(site: Site): Middleware {
  const { provider, store, options } = site;
  const endings = store<Ending>('TripEnding');

  async function admit(purpose: Purpose, trip: Trip, answer: URLSearchParams): Promise<Ending> {
    const { interaction, finish, cancel, afterRefusal } = purpose;
    // Another provider's `access_denied` may be its own refusal, whose words the person needs to read.
    if (answer.get('error_description') === CANCELLED.error_description) return cancel();
    const tokens = await options.teamProvider.redeem(answer, trip);
    const person = await options.teamProvider.identify(tokens, { nonce: trip.nonce });
    if (!person) throw new Error('the provider named nobody');
    const refusal = await whyRefused(person, interaction && askedEndpoint(interaction, options), options);
    const { client_id: client, resource } = interaction?.params ?? {};
    options.telemetry.log('info', 'sign-in', { principal: person.id, client, resource, refused: refusal?.title });
    return refusal ? { ...refusal, actions: afterRefusal } : finish(person, tokens);
  }

  async function findPurpose(trip: Trip): Promise<Purpose | undefined> {
    if ('page' in trip) return forPage(site, trip.state, trip.page);
    const interaction = await provider.Interaction.find(trip.uid);
    return interaction && forAssistant(site, interaction);
  }

  /** After Back, the provider may answer one trip again, for another account. Each answer is judged once. */
  async function end(purpose: Purpose, trip: Trip, answer: URLSearchParams): Promise<Ending> {
    const id = `${trip.state} ${answer.get('code') ?? answer.get('error')}`;
    const expires = epochSeconds() + LIFE.trip;
    if (!(await store<true>('TripAnswer').add(id, true, expires))) {
      return waitFor('this sign-in', async () => (await endings.get(id))?.value);
    }
    const ending = await admit(purpose, trip, answer).catch((error: unknown) => ({
      ...noticeForFault(error, options),
      actions: purpose.afterFault,
    }));
    await endings.put(id, ending, expires);
    return ending;
  }

  return async (context, next) => {
    if (context.path !== OAUTH_PATHS.callback) return next();
    const trip = await findTrip(context, store);
    const purpose = trip && (await findPurpose(trip));
    if (!purpose) return showNotice(context, EXPIRED);
    const own = await end(purpose, trip, new URLSearchParams(context.querystring));
    const ending = 'next' in own ? own : ((await purpose.standing()) ?? own);
    if (!('next' in ending)) return showNotice(context, ending);
    if (ending.browserSecret) giveBrowserSecret(context, ending.browserSecret, options.signInSeconds);
    seeOther(context, (isSeen(context) && ending.pageFirst) || ending.next);
  };
}
