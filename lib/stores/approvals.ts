import { asOutage } from '../core/failure.ts';
import { type Item, itemsUnder, type Table, writeIf } from '../platform/aws/table.ts';

// An approval is two items of the callers table, because IAM sees only a key's prefix. The gateway writes `asked#ID`
// and marks it used. The sign-in Lambda alone writes `verdict#ID`, so the gateway can never grant one.

/** How long a request waits for its verdict, and then how long the verdict holds. */
export const APPROVAL_MS = 10 * 60_000;

/** A request holds its arguments unredacted, so it is kept only while a link to it may still be opened. */
const KEEP_MS = 60 * 60_000;

export interface ApprovalRequest {
  id: string;
  principal: string;
  name: string;
  client: string;
  service: string;
  tool: string;
  /** JSON, exactly as it will be sent. */
  arguments: string;
  /** JSON: the defaults that the tool states for the arguments that were left out. */
  defaults: string;
  /** In milliseconds. */
  askedAt: number;
  /** An approval of the very same call was spent within the last minutes. */
  isRepeat: boolean;
}

export interface Verdict {
  decision: 'approved' | 'denied';
  /** The principal's id, and their name. */
  by: string;
  name: string;
  at: string;
}

export interface Approval {
  request: ApprovalRequest;
  verdict: Verdict | undefined;
  state: 'pending' | Verdict['decision'] | 'used' | 'expired';
}

export function approvalKey(kind: 'asked' | 'verdict' | 'pending', rest: string): Item {
  return { pk: { S: `${kind}#${rest}` } };
}

export function keptFrom(time: number): Item {
  return { expires: { N: String(Math.ceil((time + KEEP_MS) / 1000)) } };
}

export const unanswered = asOutage('approvals could not be checked');

export async function readItem(callers: Table, Key: Item): Promise<Item | undefined> {
  return (await callers('GetItem', { Key, ConsistentRead: true }).catch(unanswered)).Item;
}

function addItem(callers: Table, Item: Item): Promise<boolean> {
  return writeIf(callers, 'PutItem', { Item, ConditionExpression: 'attribute_not_exists(pk)' }).catch(unanswered);
}

export async function storeRequest(callers: Table, { arguments: args, ...request }: ApprovalRequest): Promise<void> {
  const texts = { request: { S: JSON.stringify(request) }, arguments: { S: args } };
  await addItem(callers, { ...approvalKey('asked', request.id), ...texts, ...keptFrom(request.askedAt) });
}

/** Tells whether this is the first verdict, which is the one that stands. */
export function storeVerdict(callers: Table, id: string, verdict: Verdict): Promise<boolean> {
  const text = { verdict: { S: JSON.stringify(verdict) } };
  return addItem(callers, { ...approvalKey('verdict', id), ...text, ...keptFrom(Date.parse(verdict.at)) });
}

/** Of any number of callers, one gets `true`. */
export function useApproval(callers: Table, id: string, time: number): Promise<boolean> {
  return writeIf(callers, 'UpdateItem', {
    Key: approvalKey('asked', id),
    UpdateExpression: 'SET usedAt = :time',
    ConditionExpression: 'attribute_exists(pk) AND attribute_not_exists(usedAt)',
    ExpressionAttributeValues: { ':time': { N: String(time) } },
  }).catch(unanswered);
}

/** For a call that used its approval, and is known to have done nothing. */
export function returnApproval(callers: Table, id: string): Promise<boolean> {
  const update = { UpdateExpression: 'REMOVE usedAt', ConditionExpression: 'attribute_exists(pk)' };
  return writeIf(callers, 'UpdateItem', { Key: approvalKey('asked', id), ...update });
}

export async function readVerdict(callers: Table, id: string): Promise<Verdict | undefined> {
  const text = (await readItem(callers, approvalKey('verdict', id)))?.verdict?.S;
  return text ? JSON.parse(text) : undefined;
}

function toApproval(asked: Item, verdict: Verdict | undefined, now: number): Approval {
  const request: ApprovalRequest = { ...JSON.parse(asked.request?.S ?? ''), arguments: asked.arguments?.S };
  if (asked.usedAt) return { request, verdict, state: 'used' };
  const holds = now < (verdict ? Date.parse(verdict.at) : request.askedAt) + APPROVAL_MS;
  return { request, verdict, state: holds ? (verdict?.decision ?? 'pending') : 'expired' };
}

export async function readApproval(callers: Table, id: string, now: number): Promise<Approval | undefined> {
  const [asked, verdict] = await Promise.all([readItem(callers, approvalKey('asked', id)), readVerdict(callers, id)]);
  // DynamoDB may keep an expired item for days.
  return asked && now < Number(asked.expires?.N) * 1000 ? toApproval(asked, verdict, now) : undefined;
}

export interface PendingApproval extends ApprovalRequest {
  expiresAt: number;
}

/** Everything that waits for a person, oldest first. */
export async function listPendingApprovals(callers: Table, now = Date.now()): Promise<PendingApproval[]> {
  const items = new Map<string, Item>();
  for await (const item of itemsUnder(callers, 'asked#', 'verdict#')) items.set(item.pk?.S ?? '', item);
  return [...items.values()]
    .flatMap((item) => (item.request ? toApproval(item, undefined, now) : []))
    .filter(({ state, request }) => state === 'pending' && !items.has(`verdict#${request.id}`))
    .map(({ request }) => ({ ...request, expiresAt: request.askedAt + APPROVAL_MS }))
    .sort((a, b) => a.askedAt - b.askedAt);
}
