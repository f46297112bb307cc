import { randomUUID } from 'node:crypto';
import { CALLER_MINUTES } from '../../core/approval.ts';
import { outage } from '../../core/failure.ts';
import { type Item, type Table, writeIf } from '../../platform/aws/table.ts';
import { type Approval, type ApprovalRequest, keptUntil, lapsesAt, stands } from './approval.ts';
import { approvalKey, expiresAt, hasItem, readApproval, readItem, unanswered } from './items.ts';

// How requests are found: `pending#PRINCIPAL` lists a principal's own, and `waiting#SERVICE/TOOL` those for others.

export const MAX_PENDING = 20;
/** Older entries go once their request is over, which keeps the item small. */
const MAX_ENTRIES = 200;
/** A try is lost only to another request that got in, and few more than the limit can. */
const MAX_TRIES = 2 * MAX_PENDING;

/** One of a principal's recent requests, found by the digest of its call. They are all one item, changed as a whole. */
export interface QueueEntry extends Pick<ApprovalRequest, 'id' | 'askedAt' | 'minutes'> {
  digest: string;
  /** The name of the secret of the hook that is told of it. */
  hook?: string | undefined;
}

function entriesIn(item: Item | undefined, now: number): QueueEntry[] {
  const stored: Omit<QueueEntry, 'minutes'>[] = JSON.parse(item?.entries?.S ?? '[]');
  const mayStand = (entry: QueueEntry): boolean => now < lapsesAt({ ...entry, minutes: 2 * entry.minutes });
  return stored
    .map((entry) => ({ minutes: CALLER_MINUTES, ...entry }))
    .filter((entry, at) => (at < stored.length - MAX_ENTRIES ? mayStand(entry) : now < keptUntil(entry)));
}

/** Whether `limit` or more of these have no verdict. */
export async function areUnanswered(callers: Table, entries: QueueEntry[], limit: number): Promise<boolean> {
  if (entries.length < limit) return false;
  const answers = await Promise.all(entries.map(({ id }) => hasItem(callers, 'verdict', id)));
  return answers.filter((isAnswered) => !isAnswered).length >= limit;
}

/** A request that has its place in the queue, and is yet to be stored. */
export interface Opening {
  entry: QueueEntry;
  /** The principal's requests before it. */
  ahead: QueueEntry[];
  /** The last one for the same call. */
  earlier: Approval | undefined;
}

export interface Asking extends Omit<QueueEntry, 'id'> {
  principal: string;
  /** Runs before a new request takes a place, and throws if there should be none. */
  prepare(earlier: Approval | undefined): Promise<unknown>;
}

/** A repeat that came during a run opened a new request. If that run gave its approval back, the approval still serves. */
async function givenBack(callers: Table, { state, request }: Approval, now: number): Promise<Approval | undefined> {
  if (state !== 'waiting' || request.earlier?.state !== 'running') return undefined;
  const earlier = await readApproval(callers, request.earlier.id, now);
  return earlier?.state === 'approved' ? earlier : undefined;
}

/**
 * The approval that stands for a call, or else the place for a new request; calls that race get the same. Whoever
 * finds a place without its request gets it too, so that a fault in between loses nothing.
 */
export async function findOrQueue(callers: Table, asking: Asking): Promise<Approval | Opening | 'full'> {
  const { principal, prepare, ...asked } = asking;
  const { digest, askedAt: now } = asked;
  const key = approvalKey('pending', principal);
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const item = await readItem(callers, key);
    const entries = entriesIn(item, now);
    const [last, previous] = entries.filter((entry) => entry.digest === digest).reverse();
    const found = await readApproval(callers, last?.id, now);
    if (found && stands(found, now)) return (await givenBack(callers, found, now)) ?? found;

    const earlier = found ?? (await readApproval(callers, previous?.id, now));
    const open = entries.filter((entry) => now < lapsesAt(entry));
    if (last && !found && open.includes(last)) {
      return { entry: last, ahead: entries.slice(0, entries.indexOf(last)), earlier };
    }
    if (await areUnanswered(callers, open, MAX_PENDING)) return 'full';
    await prepare(earlier);

    const entry = { ...asked, id: randomUUID() };
    const all = [...entries, entry];
    const Item = { ...key, entries: { S: JSON.stringify(all) }, ...expiresAt(Math.max(...all.map(keptUntil))) };
    const unchanged = item
      ? { ConditionExpression: 'entries = :read', ExpressionAttributeValues: { ':read': item.entries } }
      : { ConditionExpression: 'attribute_not_exists(pk)' };
    const isQueued = await writeIf(callers, 'PutItem', { Item, ...unchanged }).catch(unanswered);
    if (isQueued) return { entry, ahead: entries, earlier };
  }
  throw outage('too many approvals were asked for at once', undefined);
}

/** The ids of a principal's recent requests, oldest first. */
export async function idsAskedBy(callers: Table, principal: string, now: number): Promise<string[]> {
  return entriesIn(await readItem(callers, approvalKey('pending', principal)), now).map(({ id }) => id);
}

type ToolName = Pick<ApprovalRequest, 'service' | 'tool'>;

const ID_PREFIX = 'id:';
/** Well within the 4 KB of an expression. */
const MAX_REMOVALS = 100;

const waitingKey = ({ service, tool }: ToolName): Item => approvalKey('waiting', `${service}/${tool}`);

function idsIn(item: Item | undefined, isWanted: (lapse: number) => boolean): string[] {
  return Object.entries(item ?? {})
    .filter(([name, lapse]) => name.startsWith(ID_PREFIX) && isWanted(Number(lapse?.N)))
    .map(([name]) => name.slice(ID_PREFIX.length));
}

/** Lets those who may approve a request find it. Each is an attribute of one item, which those that have lapsed leave. */
export async function listForOthers(callers: Table, request: ApprovalRequest): Promise<void> {
  const Key = waitingKey(request);
  const lapsed = idsIn(await readItem(callers, Key), (lapse) => lapse < request.askedAt).slice(0, MAX_REMOVALS);
  const names = [request.id, ...lapsed].map((id, at) => [`#n${at}`, ID_PREFIX + id]);
  const removals = lapsed.map((_, at) => `#n${at + 1}`).join();
  await callers('UpdateItem', {
    Key,
    UpdateExpression: `SET #n0 = :lapse, expires = :expires${removals && ` REMOVE ${removals}`}`,
    ExpressionAttributeNames: Object.fromEntries(names),
    ExpressionAttributeValues: {
      ':lapse': { N: String(lapsesAt(request)) },
      ':expires': expiresAt(keptUntil(request)).expires,
    },
  }).catch(unanswered);
}

/** The ids of the requests for one tool that have not lapsed. Some may have a verdict. */
export async function idsForOthers(callers: Table, tool: ToolName, now: number): Promise<string[]> {
  return idsIn(await readItem(callers, waitingKey(tool)), (lapse) => now < lapse);
}
