import { randomUUID } from 'node:crypto';
import { outage } from '../core/failure.ts';
import { type Table, writeIf } from '../platform/aws/table.ts';
import {
  APPROVAL_MS,
  type Approval,
  type ApprovalRequest,
  approvalKey,
  keptFrom,
  readApproval,
  readItem,
  readVerdict,
  storeRequest,
  unanswered,
} from './approvals.ts';

export const MAX_PENDING = 20;

/** A try is lost only to another request that got in, and few more than the limit can. */
const MAX_TRIES = 2 * MAX_PENDING;

/** One of a principal's recent requests, found by the digest of its call. They are all one item, changed as a whole. */
interface Entry extends Pick<ApprovalRequest, 'id' | 'askedAt' | 'isRepeat'> {
  digest: string;
}

export type AskedCall = Omit<ApprovalRequest, 'id' | 'isRepeat'>;

async function isFull(callers: Table, entries: Entry[], now: number): Promise<boolean> {
  const recent = entries.filter(({ askedAt }) => now < askedAt + APPROVAL_MS);
  if (recent.length < MAX_PENDING) return false;
  const verdicts = await Promise.all(recent.map(({ id }) => readVerdict(callers, id)));
  return verdicts.filter((verdict) => !verdict).length >= MAX_PENDING;
}

/** The request is stored after its entry, and by whoever finds it missing, so that a fault in between loses nothing. */
async function open(callers: Table, { id, askedAt, isRepeat }: Entry, call: AskedCall): Promise<Approval> {
  const request = { ...call, id, askedAt, isRepeat };
  await storeRequest(callers, request);
  return { request, verdict: undefined, state: call.askedAt < askedAt + APPROVAL_MS ? 'pending' : 'expired' };
}

/**
 * The approval that stands for the call with this digest: pending, approved or denied. If there is none, it asks for
 * one, and calls that race get the same. It gives `undefined` if the principal has too many pending.
 */
export async function findOrAsk(callers: Table, digest: string, call: AskedCall): Promise<Approval | undefined> {
  const { principal, askedAt: now } = call;
  const key = approvalKey('pending', principal);
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const stored = (await readItem(callers, key))?.entries;
    const entries = (JSON.parse(stored?.S ?? '[]') as Entry[]).filter(({ askedAt }) => now < askedAt + 2 * APPROVAL_MS);
    const known = entries.find((entry) => entry.digest === digest);
    const found = known && ((await readApproval(callers, known.id, now)) ?? (await open(callers, known, call)));
    if (found && !['used', 'expired'].includes(found.state)) return found;

    const others = entries.filter((entry) => entry !== known);
    if (await isFull(callers, others, now)) return undefined;
    const entry = { digest, id: randomUUID(), askedAt: now, isRepeat: found?.state === 'used' };
    const Item = { ...key, entries: { S: JSON.stringify([...others, entry]) }, ...keptFrom(now) };
    const unchanged = stored
      ? { ConditionExpression: 'entries = :read', ExpressionAttributeValues: { ':read': stored } }
      : { ConditionExpression: 'attribute_not_exists(pk)' };
    if (await writeIf(callers, 'PutItem', { Item, ...unchanged }).catch(unanswered)) return open(callers, entry, call);
  }
  throw outage('too many approvals were asked for at once', undefined);
}
