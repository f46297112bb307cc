import * as z from 'zod';
import type { Notify } from '../../approval/notify.ts';
import type { RecordApproval } from '../../approval/records.ts';
import { approvalTerms, hookSecret, type MadePreview } from '../../core/approval.ts';
import { clip } from '../../core/clip.ts';
import { Failure } from '../../core/failure.ts';
import { ExactNumber, isObject, mapLeaves, parseJson, stringifyJson } from '../../core/json.ts';
import { jsonDigest } from '../../core/lock.ts';
import { remember } from '../../core/remember.ts';
import { TIMEOUTS } from '../../core/timeouts.ts';
import { OAUTH_PATHS } from '../../identity/own-issuer.ts';
import type { Table } from '../../platform/aws/table.ts';
import { callFault, statusFault } from '../../platform/http/faults.ts';
import { send } from '../../platform/http/send.ts';
import { type Approval, type ApprovalRequest, type AskedCall, approvalAt } from '../../stores/approvals/approval.ts';
import { noteNotified, readApproval, storeRequest } from '../../stores/approvals/items.ts';
import { areUnanswered, findOrQueue, listForOthers, MAX_PENDING, type Opening } from '../../stores/approvals/queue.ts';
import { seal } from '../../stores/encryption.ts';
import type { JudgedCall } from '../request/call.ts';
import type { Pin } from '../tool/pins.ts';

/** A hook hears no more of a principal that has asked this often in this time, and has had no answer. */
const MAX_UNANSWERED_MESSAGES = 5;
const QUIET_MS = 10 * 60_000;

const MAX_DESCRIPTION = 500;
const MAX_DESCRIBED = 50;
const KEEP_KEY_MS = 5 * 60_000;

/** It covers the pin and the terms, so that no approval outlives a deploy that changes either. */
function callDigest({ args }: JudgedCall, { service, name, digest, policy }: Pin): string {
  // As JSON, a long number and its digits as text would be one.
  const typed = mapLeaves(args, (leaf) => `${leaf instanceof ExactNumber ? 'number' : typeof leaf} ${leaf}`);
  return jsonDigest([service.name, name, digest, policy.approval, typed]);
}

function descriptionIn(described: unknown): string | undefined {
  const text = isObject(described) && described.description;
  return typeof text === 'string' ? clip(text, MAX_DESCRIPTION) : undefined;
}

function askedCall({ args }: JudgedCall, { definition, schema }: Pin, preview: MadePreview | undefined): AskedCall {
  const about = Object.entries(isObject(schema.properties) ? schema.properties : {}).flatMap(([name, property]) => {
    const description = Object.hasOwn(args, name) && descriptionIn(property);
    return description ? [[name, description]] : [];
  });
  return {
    arguments: stringifyJson(args),
    preview: preview?.shown,
    description: descriptionIn(definition),
    about: Object.fromEntries(about.slice(0, MAX_DESCRIBED)),
  };
}

/** Over HTTPS like anyone, so that the gateway needs no right to the sign-in Lambda's key. */
async function fetchSealingKey(origin: string): Promise<Buffer> {
  const who = 'the sign-in Lambda';
  const limits = { timeoutMs: TIMEOUTS.ownIssuer, maxBytes: 4096 };
  const { status, body } = await send(new URL(OAUTH_PATHS.approvalKey, origin), limits).catch((cause: unknown) =>
    Promise.reject(callFault(who, cause)),
  );
  const { data } = z.object({ key: z.base64() }).safeParse(parseJson(body));
  if (!data) throw statusFault(who, status);
  return Buffer.from(data.key, 'base64');
}

export interface AskingParts {
  callers: Table;
  /** The gateway's, under which the sign-in Lambda's pages are too. */
  origin: string;
  notify: Notify;
  record: RecordApproval;
}

export interface Asked {
  approval: Approval;
  /** Whether this very call opened the request. */
  isNew: boolean;
}

/** The approval that stands for a call. If there is none, it makes the preview, opens a request and announces it. */
export type Ask = (call: JudgedCall, pin: Pin, preview: () => Promise<MadePreview | undefined>) => Promise<Asked>;

export function asker({ callers, origin, notify, record }: AskingParts): Ask {
  const sealingKey = remember(
    () => fetchSealingKey(origin),
    () => KEEP_KEY_MS,
  );

  async function announce(request: ApprovalRequest, { policy }: Pin, { entry, ahead }: Opening) {
    const { notify: hook } = approvalTerms(policy.approval);
    if (!hook) return undefined;
    const recent = ahead.filter((other) => other.hook === entry.hook && request.askedAt < other.askedAt + QUIET_MS);
    const isFlood = await areUnanswered(callers, recent, MAX_UNANSWERED_MESSAGES);
    const notified = isFlood ? 'held' : await notify(hook, request, 'asked');
    await noteNotified(callers, request.id, notified).catch(() => false);
    return notified;
  }

  async function open(call: JudgedCall, pin: Pin, opening: Opening, preview: MadePreview | undefined): Promise<Asked> {
    const { entry, earlier } = opening;
    const { id: principal, name, client } = call.caller.principal;
    const request: ApprovalRequest = {
      id: entry.id,
      principal,
      name,
      client,
      service: pin.service.name,
      tool: pin.name,
      askedAt: entry.askedAt,
      minutes: entry.minutes,
      requestId: call.requestId,
      previewDigest: preview?.digest,
      earlier: earlier && { id: earlier.request.id, state: earlier.state },
      lastRunId: earlier?.usedAt ? earlier.request.id : earlier?.request.lastRunId,
    };
    const sealed = seal(await sealingKey(), request.id, askedCall(call, pin, preview));
    if (approvalTerms(pin.policy.approval).by) await listForOthers(callers, request);
    const isNew = await storeRequest(callers, request, sealed);
    const stored = isNew ? undefined : await readApproval(callers, request.id, call.startedAt);
    const notified = isNew ? await announce(request, pin, opening) : undefined;
    return { approval: stored ?? approvalAt({ request, call: sealed, notified }, call.startedAt), isNew };
  }

  return async (call, pin, preview) => {
    const { minutes, notify: hook } = approvalTerms(pin.policy.approval);
    const found = await findOrQueue(callers, {
      principal: call.caller.principal.id,
      digest: callDigest(call, pin),
      askedAt: call.startedAt,
      minutes,
      hook: hook && hookSecret(hook).secret,
      prepare: async (earlier) => {
        if (earlier?.state === 'lapsed') await record(earlier);
        await Promise.all([preview(), sealingKey()]);
      },
    });
    if (found === 'full') {
      const hint = `${MAX_PENDING} calls wait already, at ${origin}${OAUTH_PATHS.approvals}. Each goes when it is approved, is denied or lapses.`;
      throw new Failure('forbidden', 'too many approvals are pending', { hint, forModel: true });
    }
    return 'entry' in found ? open(call, pin, found, await preview()) : { approval: found, isNew: false };
  };
}
