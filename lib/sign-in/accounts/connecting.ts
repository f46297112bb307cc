import type { Person } from '../../identity/claims.ts';
import { ACCOUNT_PATHS } from '../../identity/credentials/personal.ts';
import { authorizationUrl, type Flow, flowSecrets, redeemCode } from '../../identity/oauth-client/code-flow.ts';
import type { Authority } from '../../identity/oauth-client/discovery.ts';
import type { Registration } from '../../identity/oauth-client/tokens.ts';
import { epochSeconds } from '../../stores/grants.ts';
import { LIFE } from '../limits.ts';
import { waitFor } from '../oauth/renewal.ts';
import { noticeForFault } from '../pages/faults.ts';
import type { Site } from '../pages/site.ts';
import type { Accounts } from './accounts.ts';
import { findAuthority } from './discover.ts';
import { connectedPath, knownClient, register, type ThirdParty } from './third-party.ts';

/** How a visit to a third party ended. It is stored, so that a reload or a second click gets the same. */
export interface Outcome {
  service?: string;
  fault?: { status: number; cause: string };
}

export interface Connecting {
  /** Gives the third party's page to send this person to. */
  begin(party: ThirdParty, person: Person, moreScopes: string[]): Promise<string>;
  /** `arrivedFor` is the service whose redirect the answer came to. */
  finish(person: Person, arrivedFor: string | undefined, answer: URLSearchParams): Promise<Outcome>;
}

const EXPIRED = { status: 400, cause: 'It took too long, or did not begin here.' };
const BY_ANOTHER = {
  status: 403,
  cause: 'Another person, or another account of yours, began this. Nothing was connected.',
};

const ASTRAY = {
  status: 403,
  cause:
    "The answer came to another address than this service's own, so it may be from another third party. It was not used.",
};

export function connecting({ store, options }: Site, accounts: Accounts): Connecting {
  const redirectFor = ({ service }: ThirdParty): string => options.origin + connectedPath(service);
  const flows = store<Flow & { service: string; personId: string }>('AccountFlow');
  const outcomes = store<Outcome>('AccountOutcome');
  /** Those that have worked, and who has set out with one and not come back. */
  const [registrations, unfinished] = [store<Registration>('Registration'), store<true>('UnfinishedFlow')];
  const registrationId = (party: ThirdParty, { tokenUrl, scopes }: Authority): string =>
    JSON.stringify([tokenUrl, scopes, redirectFor(party)]);
  const soon = (): number => epochSeconds() + LIFE.trip;

  /** A server that has forgotten us says so only to the person, so whoever tries again gets a new registration. */
  async function findClient(party: ThirdParty, authority: Authority, person: Person): Promise<Registration> {
    const known = knownClient(party, authority, `${options.origin}${ACCOUNT_PATHS.client}/${party.service}`);
    if (known) return known;
    const isFirstTry = await unfinished.add(`${party.service} ${person.id}`, true, soon());
    const kept = isFirstTry ? await registrations.get(registrationId(party, authority)) : undefined;
    return kept?.value ?? register(party, authority, redirectFor(party));
  }

  async function connect(party: ThirdParty, person: Person, flow: Flow, answer: URLSearchParams): Promise<void> {
    const grant = await redeemCode(party, flow, answer);
    if (grant.client.isDynamic) {
      await registrations.put(registrationId(party, grant.authority), grant.client, epochSeconds() + LIFE.usedClient);
      await unfinished.remove(`${party.service} ${person.id}`);
    }
    await accounts.connect(party, person, grant);
  }

  return {
    async begin(party, person, moreScopes) {
      const found = await findAuthority(party);
      const authority = { ...found, scopes: [...new Set([...found.scopes, ...moreScopes])] };
      const client = await findClient(party, authority, person);
      const flow = { authority, client, redirectUri: redirectFor(party), ...flowSecrets() };
      await flows.put(flow.state, { ...flow, service: party.service, personId: person.id }, soon());
      return authorizationUrl(flow);
    },

    async finish(person, arrivedFor, answer) {
      const flow = (await flows.get(answer.get('state') ?? ''))?.value;
      const party = options.accounts.services.find(({ service }) => service === flow?.service);
      if (!flow || !party) return { fault: EXPIRED };
      const { state, service } = flow;
      const isFirst = await flows.use(state);
      // The state is spent even so: the code in this answer is for the wrong person's account at the third party.
      let fault = flow.personId === person.id ? undefined : BY_ANOTHER;
      if (arrivedFor !== service) fault ??= ASTRAY;
      if (!isFirst && fault) return { service, fault };
      if (!isFirst) return waitFor('this connection', async () => (await outcomes.get(state))?.value);
      fault ??= await connect(party, person, flow, answer).then(
        () => undefined,
        (error: unknown) => noticeForFault(error, options),
      );
      await outcomes.put(state, { service, fault }, soon());
      return { service, fault };
    },
  };
}
