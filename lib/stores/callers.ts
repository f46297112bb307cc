import { outage } from '../core/failure.ts';
import type { Principal } from '../core/principal.ts';
import { allItems, type Item, type Table } from '../platform/aws/table.ts';

const WINDOW_MS = 60_000;

/**
 * Beside the sessions, the table has four kinds of item. Each has its own key prefix, because that is what IAM sees:
 * the gateway's role may write `count#` and `seen#`, and only read `revoked#`. The sign-in Lambda's may read
 * that and `ended#`, the time of the latest revocation, which outlasts a restore.
 */
function callerKey(kind: 'count' | 'seen' | 'revoked' | 'ended', rest: string): Item {
  return { pk: { S: `${kind}#${rest}` } };
}

export interface Count {
  /** Requests in this clock minute, this one included. */
  count: number;
  secondsToReset: number;
}

export interface Standing extends Count {
  revoked: boolean;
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

/** Counts one request of a principal and looks for its revocation, in one round trip's wait. */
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
    const [requests, revoked] = await Promise.all([
      countRequest(callers, principal.id, time),
      isRevoked(callers, principal.id),
      noteSeen(principal, window, time),
    ]);
    return { revoked, ...requests };
  };
}

async function isRevoked(callers: Table, id: string): Promise<boolean> {
  return (await callers('GetItem', { Key: callerKey('revoked', id), ConsistentRead: true })).Item !== undefined;
}

export async function hasCalled(callers: Table, id: string): Promise<boolean> {
  return (await callers('GetItem', { Key: callerKey('seen', id) })).Item !== undefined;
}

/** Refuses the principal until it is restored, and ends the sign-ins that it has now for good. */
export async function revokeCaller(callers: Table, id: string): Promise<void> {
  const since = { S: new Date().toISOString() };
  await callers('PutItem', { Item: { ...callerKey('revoked', id), since } });
  await callers('PutItem', { Item: { ...callerKey('ended', id), since } });
}

/** Whether a sign-in that began at this time, in milliseconds, may no longer be used. */
export async function isRevokedSince(callers: Table, id: string, began: number): Promise<boolean> {
  const [revoked, { Item: ended }] = await Promise.all([
    isRevoked(callers, id),
    callers('GetItem', { Key: callerKey('ended', id), ConsistentRead: true }),
  ]).catch((cause: unknown) => {
    throw outage('revocations could not be checked', cause);
  });
  return revoked || (ended !== undefined && !(Date.parse(ended.since?.S ?? '') < began));
}

/** Gives whether it had been revoked. */
export async function restoreCaller(callers: Table, id: string): Promise<boolean> {
  const { Attributes } = await callers('DeleteItem', { Key: callerKey('revoked', id), ReturnValues: 'ALL_OLD' });
  return Attributes !== undefined;
}

export interface KnownCaller {
  id: string;
  kind: string;
  name: string | null;
  lastSeen: string | null;
  /** The assistant or job of that request. The first release did not record it. */
  client?: string | undefined;
  state: 'active' | 'revoked';
}

/** Everyone who has called or is revoked, in the order of their ids. */
export async function listCallers(callers: Table): Promise<KnownCaller[]> {
  const rows = new Map<string, KnownCaller>();
  const aboutCallers = {
    FilterExpression: 'begins_with(pk, :seen) OR begins_with(pk, :revoked)',
    ExpressionAttributeValues: { ':seen': callerKey('seen', '').pk, ':revoked': callerKey('revoked', '').pk },
    ConsistentRead: true,
  };
  for await (const item of allItems(callers, 'Scan', aboutCallers)) {
    const [, kind, id = ''] = /^(\w+)#(.*)$/s.exec(item.pk?.S ?? '') ?? [];
    const row = rows.get(id) ?? { id, kind: id.replace(/:.*/s, ''), name: null, lastSeen: null, state: 'active' };
    const seen = { name: item.displayName?.S ?? null, lastSeen: item.lastSeen?.S ?? null, client: item.lastClient?.S };
    rows.set(id, { ...row, ...(kind === 'revoked' ? { state: 'revoked' } : seen) });
  }
  return [...rows.values()].sort((a, b) => a.id.localeCompare(b.id));
}
