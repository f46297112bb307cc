import type { PersonalClient } from '../../core/api.ts';
import { asOutage, Failure } from '../../core/failure.ts';
import type { Principal } from '../../core/principal.ts';
import { remember } from '../../core/remember.ts';
import { origin } from '../../core/telemetry.ts';
import { fingerprint } from '../../identity/credentials/personal.ts';
import { type HeldGrant, refreshGrant, revokeGrant } from '../../identity/oauth-client/code-flow.ts';
import { isEncrypted } from '../../platform/http/safe-url.ts';
import { isRevokedSince } from '../../stores/callers.ts';
import { dropConnection, noteConnection } from '../../stores/connections.ts';
import { epochSeconds } from '../../stores/grants.ts';
import { renewOnce } from '../oauth/renewal.ts';
import type { Site } from '../pages/site.ts';
import { findRevokeUrl, namesTokenUrl } from './discover.ts';
import { type KnownService, noteServices } from './services.ts';
import { endsGrant, type ThirdParty } from './third-party.ts';

const LIFE_SECONDS = 365 * 86_400;
const MAX_WANTED = 50;
/** Slack's bot, whose token release 0.2 could store as a person's. The whole workspace shares it, so it is not revoked. */
const BOT_TOKEN = /^(?:xoxe\.)?xoxb-/;

type Person = Pick<Principal, 'id' | 'name'>;

/** A person's grant at one service's third party. */
export interface Account extends HeldGrant {
  person: Person;
  /** In milliseconds. */
  since: number;
  /** What the person agreed to. Their token must not follow a changed config to another API. */
  terms: string;
  renewals: number;
  /** Scopes that the server has asked for since, and that the person has yet to allow. */
  wanted?: string[];
}

export interface Accounts {
  known(): Promise<KnownService[]>;
  /** As it is stored, even if its service has left the config. */
  read(service: string, personId: string): Promise<Account | undefined>;
  /** Only if it may still be used. One that may not is ended. */
  find(party: ThirdParty, personId: string): Promise<Account | undefined>;
  connect(party: ThirdParty, person: Person, grant: HeldGrant): Promise<void>;
  want(party: ThirdParty, personId: string, scopes: string[]): Promise<void>;
  /** Gives whether the third party took the tokens back. */
  disconnect(service: string, personId: string): Promise<boolean>;
  /** Ends the account only if its person has been revoked since, and gives whether the third party still holds a grant. */
  sweep(service: string, personId: string): Promise<boolean>;
  /** With a good access token, or `undefined` if the person must connect. `refused` is the fingerprint of a token that met a 401. */
  usable(party: ThirdParty, personId: string, refused?: string): Promise<Account | undefined>;
}

function termsFor(url: string, { tokenUrl, clientId, scopes }: PersonalClient): string {
  return JSON.stringify([url, tokenUrl, clientId, scopes?.toSorted()]);
}

/** It is no change if the config comes to name the `tokenUrl` that had been discovered. */
function keepsTerms(party: ThirdParty, { terms, authority }: Account): boolean {
  const { url, config } = party;
  const wasDiscovered = terms === termsFor(url, { ...config, tokenUrl: undefined });
  return terms === termsFor(url, config) || (wasDiscovered && namesTokenUrl(party, authority));
}

/** The API or server for which the account was connected. */
export const connectedUrl = ({ terms }: Account): string => JSON.parse(terms)[0];

/** The config may have moved on to another app, or have lost the service. Its secret goes with its own app alone. */
async function revokeThere(service: string, party: ThirdParty | undefined, account: Account): Promise<boolean> {
  const { authority, client } = account;
  const isSameApp = party && namesTokenUrl(party, authority) && party.config.clientId === client.id;
  const earlier = {
    who: service,
    url: authority.tokenUrl,
    plaintext: !isEncrypted(authority.tokenUrl),
    tls: party?.tls,
  };
  const url = await findRevokeUrl(isSameApp ? party : earlier, authority);
  return url ? revokeGrant(isSameApp ? party : earlier, url, account) : false;
}

export function storedAccounts({ store, options }: Site): Accounts {
  const { callers, telemetry, recordAction } = options;
  const parties = new Map(options.accounts.services.map((party) => [party.service, party]));
  const known = remember(() => noteServices(store, [...parties.keys()]));
  const records = store<Account>('Account');
  const idFor = (service: string, personId: string): string => `${service} ${personId}`;
  const read: Accounts['read'] = async (service, personId) => (await records.get(idFor(service, personId)))?.value;

  function logFault(what: string, service: string): (error: unknown) => false {
    return (error) => {
      const failure = Failure.from(error);
      telemetry.log('warn', what, { mcpService: service, reason: failure.message, ...origin(failure) });
      return false;
    };
  }

  /** The grant is gone by now, and a table that is down must not keep it alive. */
  async function noteEnd(service: string, { person }: Account, cause: string, revokedThere: boolean): Promise<void> {
    await Promise.all([
      dropConnection(callers, person.id, service),
      recordAction(person, 'disconnect', { service, cause, revokedThere }),
    ]).catch(logFault('a disconnection was not recorded', service));
  }

  async function end(service: string, personId: string, cause: string, since?: number): Promise<boolean> {
    let taken: Account | undefined;
    const isAnother = (account: Account): boolean => since !== undefined && account.since !== since;
    // Under the lock, or a refresh that is under way would leave us revoking a token that has been replaced.
    await renewOnce(records, idFor(service, personId), isAnother, async (account) => {
      taken = account;
      return false;
    });
    if (!taken) return false;
    const revokedThere =
      !BOT_TOKEN.test(taken.tokens.access) &&
      (await revokeThere(service, parties.get(service), taken).catch(
        logFault('a grant was not revoked upstream', service),
      ));
    await noteEnd(service, taken, cause, revokedThere);
    return revokedThere;
  }

  async function whyEnded(party: ThirdParty, account: Account): Promise<string | undefined> {
    if (await isRevokedSince(callers, account.person.id, account.since)) return 'revoked';
    if ((await known()).some(({ service, since }) => service === party.service && account.since < since))
      return 'service removed';
    if (BOT_TOKEN.test(account.tokens.access)) return "a bot's token";
    return keepsTerms(party, account) ? undefined : 'config changed';
  }

  async function find(party: ThirdParty, personId: string): Promise<Account | undefined> {
    const account = await read(party.service, personId);
    const cause = account && (await whyEnded(party, account));
    if (!cause) return account;
    await end(party.service, personId, cause, account.since);
    return undefined;
  }

  function renew(party: ThirdParty, seen: Account): Promise<Account | undefined> {
    let hasEnded = false;
    const isRenewed = ({ since, renewals }: Account): boolean => since !== seen.since || renewals !== seen.renewals;
    return renewOnce(records, idFor(party.service, seen.person.id), isRenewed, async (account, save) => {
      const grant = await refreshGrant(party, account, (reply) => endsGrant(reply, account.client));
      hasEnded = !grant;
      if (!grant) return false;
      Object.assign(account, grant, { renewals: account.renewals + 1 });
      // The old refresh token is spent. If this write fails, the one that lets the lock go is a second chance.
      await save().catch(logFault('a renewed grant was not saved at once', party.service));
      return true;
    }).finally(() => hasEnded && noteEnd(party.service, seen, 'ended by the third party', false));
  }

  return {
    known,
    read,
    find,
    disconnect: (service, personId) => end(service, personId, 'by its owner'),

    async sweep(service, personId) {
      const account = await read(service, personId);
      if (!account || !(await isRevokedSince(callers, personId, account.since))) return false;
      return !(await end(service, personId, 'revoked', account.since));
    },

    async want({ service }, personId, scopes) {
      const hasThem = ({ wanted }: Account): boolean => scopes.every((scope) => wanted?.includes(scope));
      await renewOnce(records, idFor(service, personId), hasThem, async (account) => {
        account.wanted = [...new Set([...scopes, ...(account.wanted ?? [])])].slice(0, MAX_WANTED);
        return true;
      });
    },

    async connect(party, { id, name }, grant) {
      const { service } = party;
      const account = {
        ...grant,
        person: { id, name },
        since: Date.now(),
        terms: termsFor(party.url, party.config),
        renewals: 0,
      };
      const [key, expires] = [idFor(party.service, id), epochSeconds() + LIFE_SECONDS];
      const connection = { principal: id, name, service, since: new Date(account.since).toISOString() };
      await recordAction(account.person, 'connect', { service, scopes: grant.authority.scopes });
      await noteConnection(callers, connection, expires).catch(asOutage('the connection could not be stored'));
      // Waiting for the lock keeps a refresh of an earlier grant from writing over this one.
      await renewOnce(
        records,
        key,
        () => false,
        async () => false,
      );
      await records.put(key, account, expires);
    },

    async usable(party, personId, refused) {
      const account = await find(party, personId);
      if (!account) return undefined;
      const { access, refresh, renewAt = Number.POSITIVE_INFINITY, expiresAt = renewAt } = account.tokens;
      const isRefused = refused === fingerprint(access);
      if (!isRefused && Date.now() < (refresh ? renewAt : expiresAt)) return account;
      try {
        return await renew(party, account);
      } catch (error) {
        if (isRefused || Date.now() >= expiresAt) throw error;
        return account;
      }
    },
  };
}
