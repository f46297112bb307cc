import { asOutage } from '../core/failure.ts';
import type { Principal } from '../core/principal.ts';
import { type Item, someItems, type Table } from '../platform/aws/table.ts';
import { SWITCHES_KEY, type Switch, switchesIn } from './switches.ts';

const WINDOW_MS = 60_000;

/**
 * Each kind of item has its own key prefix, because that is what IAM sees:
 * the gateway's role may write `count#` and `seen#`, and only read `revoked#`. The sign-in Lambda's may read
 * that and `ended#`, the time of the latest revocation, which outlasts a restore.
 */
export function callerKey(kind: 'count' | 'seen' | 'revoked' | 'ended' | 'operator', rest: string): Item {
  return { pk: { S: `${kind}#${rest}` } };
}

export interface Count {
  /** Requests in this clock minute, this one included. */
  count: number;
  secondsToReset: number;
}

export interface Standing extends Count {
  revoked: boolean;
  switches: Switch[];
}

/** Counts one request under `counter`: a principal's id, or that with a tool before it. */
export async function countRequest(callers: Table, counter: string, time: number, amount = 1): Promise<Count> {
  const window = Math.floor(time / WINDOW_MS);
  const { Attributes } = await callers('UpdateItem', {
    Key: callerKey('count', `${window}#${counter}`),
    UpdateExpression: 'ADD requests :amount SET expires = :expires',
    ExpressionAttributeValues: {
      ':amount': { N: String(amount) },
      ':expires': { N: String(((window + 2) * WINDOW_MS) / 1000) },
    },
    ReturnValues: 'UPDATED_NEW',
  });
  const count = Number(Attributes?.requests?.N ?? Number.POSITIVE_INFINITY);
  return { count, secondsToReset: Math.ceil((WINDOW_MS - (time % WINDOW_MS)) / 1000) };
}

/** Counts one request of a principal, and reads its revocation and the switches, in one round trip's wait. */
export type Meter = (principal: Principal) => Promise<Standing>;

export function callerMeter(callers: Table, now: () => number): Meter {
  let noted = { window: 0, visits: new Set<string>() };

  /** Once a minute on each instance, which is exact enough for "last seen". */
  async function noteSeen({ id, name, client }: Principal, window: number, time: number): Promise<void> {
    if (noted.window !== window) noted = { window, visits: new Set() };
    const visit = JSON.stringify([id, client]);
    if (noted.visits.has(visit)) return;
    await callers('UpdateItem', {
      Key: callerKey('seen', id),
      UpdateExpression: 'SET displayName = :name, lastClient = :client, lastSeen = :time',
      ExpressionAttributeValues: {
        ':name': { S: name },
        ':client': { S: client },
        ':time': { S: new Date(time).toISOString() },
      },
    });
    noted.visits.add(visit);
  }

  return async (principal) => {
    const time = now();
    const window = Math.floor(time / WINDOW_MS);
    const revocation = callerKey('revoked', principal.id);
    const [requests, items] = await Promise.all([
      countRequest(callers, principal.id, time),
      someItems(callers, [revocation, SWITCHES_KEY]),
      noteSeen(principal, window, time),
    ]);
    const found = (key: Item): Item | undefined => items.find(({ pk }) => pk?.S === key.pk?.S);
    return { ...requests, revoked: found(revocation) !== undefined, switches: switchesIn(found(SWITCHES_KEY)) };
  };
}

export async function isRevoked(callers: Table, id: string): Promise<boolean> {
  return (await callers('GetItem', { Key: callerKey('revoked', id), ConsistentRead: true })).Item !== undefined;
}

export async function hasCalled(callers: Table, id: string): Promise<boolean> {
  return (await callers('GetItem', { Key: callerKey('seen', id) })).Item !== undefined;
}

/** Refuses the principal until it is restored, and ends its sign-ins for good. Gives whether that was still to do. */
export async function revokeCaller(callers: Table, id: string): Promise<boolean> {
  const since = { S: new Date().toISOString() };
  const replace = async (kind: 'revoked' | 'ended'): Promise<string | undefined> => {
    const input = { Item: { ...callerKey(kind, id), since }, ReturnValues: 'ALL_OLD' };
    return (await callers('PutItem', input)).Attributes?.since?.S;
  };
  const [revoked, ended] = [await replace('revoked'), await replace('ended')];
  return revoked === undefined || revoked !== ended;
}

/** Whether a sign-in that began at this time, in milliseconds, may no longer be used. */
export async function isRevokedSince(callers: Table, id: string, began: number): Promise<boolean> {
  const [revoked, { Item: ended }] = await Promise.all([
    isRevoked(callers, id),
    callers('GetItem', { Key: callerKey('ended', id), ConsistentRead: true }),
  ]).catch(asOutage('revocations could not be checked'));
  return revoked || (ended !== undefined && !(Date.parse(ended.since?.S ?? '') < began));
}

/** Gives whether it had been revoked. */
export async function restoreCaller(callers: Table, id: string): Promise<boolean> {
  const { Attributes } = await callers('DeleteItem', { Key: callerKey('revoked', id), ReturnValues: 'ALL_OLD' });
  return Attributes !== undefined;
}
