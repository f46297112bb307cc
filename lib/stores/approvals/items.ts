import { CALLER_MINUTES } from '../../core/approval.ts';
import { asOutage } from '../../core/failure.ts';
import { type JsonObject, parseJson, stringifyJson, withExactNumbers } from '../../core/json.ts';
import { type Item, itemsUnder, someItems, type Table, writeIf } from '../../platform/aws/table.ts';
import {
  type Approval,
  type ApprovalFacts,
  type ApprovalRequest,
  type AskedCall,
  approvalAt,
  type CallEnding,
  type Cancellation,
  keptUntil,
  type Notified,
  type Verdict,
} from './approval.ts';

// An approval is up to three items of the callers table, because IAM sees only a key's prefix. The gateway writes
// `asked#ID`. The sign-in Lambda alone writes `verdict#ID` and `withdrawn#ID`, so the gateway can neither grant an
// approval nor bring one back.

const PARTS = ['asked', 'verdict', 'withdrawn'] as const;

export function approvalKey(kind: (typeof PARTS)[number] | 'pending' | 'waiting', rest: string): Item {
  return { pk: { S: `${kind}#${rest}` } };
}

export const expiresAt = (time: number): Item => ({ expires: { N: String(Math.ceil(time / 1000)) } });
export const unanswered = asOutage('approvals could not be checked');

export async function readItem(callers: Table, Key: Item): Promise<Item | undefined> {
  return (await callers('GetItem', { Key, ConsistentRead: true }).catch(unanswered)).Item;
}

const asJson = (value: unknown): Item[string] => ({ S: JSON.stringify(value) });
const fromJson = (attribute: Item[string]) => attribute?.S && JSON.parse(attribute.S);

function addItem(callers: Table, key: Item, request: ApprovalRequest, attributes: Item): Promise<boolean> {
  const Item = { ...key, ...attributes, ...expiresAt(keptUntil(request)) };
  return writeIf(callers, 'PutItem', { Item, ConditionExpression: 'attribute_not_exists(pk)' }).catch(unanswered);
}

/** Of any number of callers, one gets `true`. */
export function storeRequest(callers: Table, request: ApprovalRequest, sealed: string): Promise<boolean> {
  return addItem(callers, approvalKey('asked', request.id), request, {
    request: asJson(request),
    sealed: { B: sealed },
  });
}

/** The first verdict stands, and so does the first withdrawal. It tells whether this is the one. */
export function storeVerdict(callers: Table, request: ApprovalRequest, verdict: Verdict): Promise<boolean> {
  const key = approvalKey(verdict.decision === 'withdrawn' ? 'withdrawn' : 'verdict', request.id);
  return addItem(callers, key, request, { verdict: asJson(verdict) });
}

function update(callers: Table, id: string, change: string, condition: string, values: Item): Promise<boolean> {
  return writeIf(callers, 'UpdateItem', {
    Key: approvalKey('asked', id),
    UpdateExpression: change,
    ConditionExpression: `attribute_exists(pk)${condition && ` AND ${condition}`}`,
    ExpressionAttributeValues: values,
  }).catch(unanswered);
}

const UNUSED = 'attribute_not_exists(usedAt) AND attribute_not_exists(cancelled)';

export function noteNotified(callers: Table, id: string, notified: Notified): Promise<boolean> {
  return update(callers, id, 'SET notified = :notified', '', { ':notified': asJson(notified) });
}

export function cancelApproval(callers: Table, id: string, why: Cancellation): Promise<boolean> {
  return update(callers, id, 'SET cancelled = :why', UNUSED, { ':why': asJson(why) });
}

/** Of any number of calls, one gets `true`. */
export function useApproval(callers: Table, id: string, requestId: string, time: number): Promise<boolean> {
  const values = { ':call': { S: requestId }, ':time': { N: String(time) } };
  return update(callers, id, 'SET usedAt = :time, usedBy = :call REMOVE ending', UNUSED, values);
}

export function noteEnding(callers: Table, id: string, requestId: string, ending: CallEnding): Promise<boolean> {
  const values = { ':call': { S: requestId }, ':ending': asJson(ending) };
  return update(callers, id, 'SET ending = :ending', 'usedBy = :call', values);
}

/** For a call that is known to have changed nothing. It cannot give back what another call has used. */
export function returnApproval(callers: Table, id: string, requestId: string, ending: CallEnding): Promise<boolean> {
  const values = { ':call': { S: requestId }, ':ending': asJson(ending) };
  const isFree = '(usedBy = :call OR attribute_not_exists(usedAt))';
  return update(callers, id, 'SET ending = :ending REMOVE usedAt, usedBy', isFree, values);
}

export async function hasItem(callers: Table, kind: 'verdict' | 'withdrawn', id: string): Promise<boolean> {
  return (await someItems(callers, [approvalKey(kind, id)]).catch(unanswered)).length > 0;
}

/** An earlier release stored the arguments in the clear, and their defaults apart. */
function plainCall(given = '{}', defaults = '{}'): AskedCall {
  const parse = (json: string): JsonObject => withExactNumbers(parseJson(json), json) as JsonObject;
  return { arguments: stringifyJson({ ...parse(given), ...parse(defaults) }) };
}

function toApproval(items: Map<string | undefined, Item>, id: string, now: number): Approval | undefined {
  const [asked, verdict, withdrawn] = PARTS.map((kind) => items.get(`${kind}#${id}`));
  // DynamoDB may keep an expired item for days.
  if (!asked || now >= Number(asked.expires?.N) * 1000) return undefined;
  const { defaults, ...request } = fromJson(asked.request);
  const facts: ApprovalFacts = {
    request: { minutes: CALLER_MINUTES, ...request },
    call: asked.sealed?.B ?? plainCall(asked.arguments?.S, defaults),
    notified: fromJson(asked.notified),
    verdict: fromJson(verdict?.verdict),
    withdrawal: fromJson(withdrawn?.verdict),
    cancelled: fromJson(asked.cancelled),
    usedAt: asked.usedAt && Number(asked.usedAt.N),
    ending: fromJson(asked.ending),
  };
  return approvalAt(facts, now);
}

const byKey = (items: Item[]): Map<string | undefined, Item> => new Map(items.map((item) => [item.pk?.S, item]));

export async function readApproval(callers: Table, id: string | undefined, now: number): Promise<Approval | undefined> {
  if (!id) return undefined;
  const keys = PARTS.map((kind) => approvalKey(kind, id));
  return toApproval(byKey(await someItems(callers, keys).catch(unanswered)), id, now);
}

/** Everything that waits for a person, oldest first. It scans the table, so it is for operators. */
export async function listWaiting(callers: Table, now = Date.now()): Promise<Approval[]> {
  const all: Item[] = [];
  for await (const item of itemsUnder(callers, 'asked#', 'verdict#')) all.push(item);
  const items = byKey(all);
  return all
    .flatMap(({ request }) => (request && toApproval(items, fromJson(request).id, now)) ?? [])
    .filter(({ state }) => state === 'waiting')
    .sort((a, b) => a.request.askedAt - b.request.askedAt);
}
