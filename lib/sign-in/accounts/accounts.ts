import { asOutage, Failure } from '../../core/failure.ts';
import type { Principal } from '../../core/principal.ts';
import { origin } from '../../core/telemetry.ts';
import { fingerprint } from '../../identity/credentials/personal.ts';
import { type HeldGrant, refreshGrant, revokeGrant } from '../../identity/oauth-client/code-flow.ts';
import { isRevokedSince } from '../../stores/callers.ts';
import { dropConnection, noteConnection } from '../../stores/connections.ts';
import { epochSeconds } from '../../stores/grants.ts';
import { renewOnce } from '../oauth/renewal.ts';
import type { Site } from '../pages/site.ts';
import { findRevokeUrl } from './discover.ts';
import { endsGrant, type ThirdParty } from './third-party.ts';

const LIFE_SECONDS = 365 * 86_400;

type Person = Pick<Principal, 'id' | 'name'>;

/** A person's grant at one service's third party. */
export interface Account extends HeldGrant {
  person: Person;
  /** In milliseconds. */
  since: number;
  /** What the person agreed to. Their token must not follow a changed config to another API. */
  terms: string;
  renewals: number;
}

export interface Accounts {
  find(party: ThirdParty, personId: string): Promise<Account | undefined>;
  connect(party: ThirdParty, person: Person, grant: HeldGrant): Promise<void>;
  /** Gives whether the third party took the tokens back. */
  disconnect(party: ThirdParty, personId: string): Promise<boolean>;
  /** Ends the account only if its person has been revoked since, and gives whether the third party still holds a grant. */
  sweep(party: ThirdParty, personId: string): Promise<boolean>;
  /** With a good access token, or `undefined` if the person must connect. `refused` is the fingerprint of a token that met a 401. */
  usable(party: ThirdParty, personId: string, refused?: string): Promise<Account | undefined>;
}

function termsFor({ url, config: { tokenUrl, clientId, scopes } }: ThirdParty): string {
  return JSON.stringify([url, tokenUrl, clientId, scopes?.toSorted()]);
}

async function revokeThere(party: ThirdParty, grant: HeldGrant): Promise<boolean> {
  const url = await findRevokeUrl(party, grant.authority);
  return url ? revokeGrant(party, url, grant) : false;
}

export function storedAccounts({ store, options: { callers, telemetry, recordAction } }: Site): Accounts {
  const records = store<Account>('Account');
  const idFor = ({ service }: ThirdParty, personId: string): string => `${service} ${personId}`;
  const read = async (party: ThirdParty, id: string): Promise<Account | undefined> =>
    (await records.get(idFor(party, id)))?.value;

  function logFault(what: string, { service }: ThirdParty): (error: unknown) => false {
    return (error) => {
      const failure = Failure.from(error);
      telemetry.log('warn', what, { mcpService: service, reason: failure.message, ...origin(failure) });
      return false;
    };
  }

  /** The grant is gone by now, and a table that is down must not keep it alive. */
  async function noteEnd(party: ThirdParty, { person }: Account, cause: string, revokedThere: boolean): Promise<void> {
    const { service } = party;
    await Promise.all([
      dropConnection(callers, person.id, service),
      recordAction(person, 'disconnect', { service, cause, revokedThere }),
    ]).catch(logFault('a disconnection was not recorded', party));
  }

  async function end(party: ThirdParty, personId: string, cause: string, since?: number): Promise<boolean> {
    let taken: Account | undefined;
    const isAnother = (account: Account): boolean => since !== undefined && account.since !== since;
    // Under the lock, or a refresh that is under way would leave us revoking a token that has been replaced.
    await renewOnce(records, idFor(party, personId), isAnother, async (account) => {
      taken = account;
      return false;
    });
    if (!taken) return false;
    const revokedThere = await revokeThere(party, taken).catch(logFault('a grant was not revoked upstream', party));
    await noteEnd(party, taken, cause, revokedThere);
    return revokedThere;
  }

  async function find(party: ThirdParty, personId: string): Promise<Account | undefined> {
    const account = await read(party, personId);
    if (!account) return undefined;
    const isRevoked = await isRevokedSince(callers, personId, account.since);
    if (!isRevoked && account.terms === termsFor(party)) return account;
    await end(party, personId, isRevoked ? 'revoked' : 'config changed', account.since);
    return undefined;
  }

  function renew(party: ThirdParty, seen: Account): Promise<Account | undefined> {
    let hasEnded = false;
    const isRenewed = ({ since, renewals }: Account): boolean => since !== seen.since || renewals !== seen.renewals;
    return renewOnce(records, idFor(party, seen.person.id), isRenewed, async (account, save) => {
      const grant = await refreshGrant(party, account, (reply) => endsGrant(reply, account.client));
      hasEnded = !grant;
      if (!grant) return false;
      Object.assign(account, grant, { renewals: account.renewals + 1 });
      // The old refresh token is spent. If this write fails, the one that lets the lock go is a second chance.
      await save().catch(logFault('a renewed grant was not saved at once', party));
      return true;
    }).finally(() => hasEnded && noteEnd(party, seen, 'ended by the third party', false));
  }

  return {
    find,
    disconnect: (party, personId) => end(party, personId, 'by its owner'),

    async sweep(party, personId) {
      const account = await read(party, personId);
      if (!account || !(await isRevokedSince(callers, personId, account.since))) return false;
      return !(await end(party, personId, 'revoked', account.since));
    },

    async connect(party, { id, name }, grant) {
      const { service } = party;
      const account = { ...grant, person: { id, name }, since: Date.now(), terms: termsFor(party), renewals: 0 };
      const [key, expires] = [idFor(party, id), epochSeconds() + LIFE_SECONDS];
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
