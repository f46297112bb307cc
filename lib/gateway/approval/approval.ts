import { asOutage, Failure } from '../../core/failure.ts';
import { ExactNumber, isObject, type JsonObject, mapLeaves, stringifyJson } from '../../core/json.ts';
import { jsonDigest } from '../../core/lock.ts';
import { OAUTH_PATHS } from '../../identity/own-issuer.ts';
import type { Table } from '../../platform/aws/table.ts';
import { findOrAsk, MAX_PENDING } from '../../stores/approval-queue.ts';
import { type Approval, returnApproval, useApproval } from '../../stores/approvals.ts';
import { isRevoked } from '../../stores/callers.ts';
import type { Approved, JudgedCall } from '../request/call.ts';
import type { Step } from '../request/steps.ts';
import type { Reply } from '../results/reply.ts';
import type { Pin } from '../tool/pins.ts';

type Approvable = JudgedCall & Approved;

/** It covers the pin and who approves, so that no approval outlives a deploy that changes either. */
function callDigest({ args }: JudgedCall, { service, name, digest, policy }: Pin): string {
  // As JSON, a long number and its digits as text would be one.
  const typed = mapLeaves(args, (leaf) => `${leaf instanceof ExactNumber ? 'number' : typeof leaf} ${leaf}`);
  return jsonDigest([service.name, name, digest, policy.approval, typed]);
}

function defaultsLeftOut(args: JsonObject, { schema: { properties } }: Pin): JsonObject {
  const stated = Object.entries(isObject(properties) ? properties : {}).flatMap(([name, schema]) =>
    isObject(schema) && 'default' in schema && !Object.hasOwn(args, name) ? [[name, schema.default]] : [],
  );
  return Object.fromEntries(stated);
}

function approvalNeeded({ request }: Approval, { policy: { approval } }: Pin, origin: string): Failure {
  const spent = request.isRepeat ? 'An approval of this very call was used already, so it may have run. ' : '';
  const who = typeof approval === 'object' ? `another person (${approval.by?.join(' or ')})` : 'they';
  return new Failure('forbidden', 'approval needed', {
    hint: `${spent}Show the user this url, where ${who} can approve the call within ten minutes. Once the user says that it is approved, repeat the call with the very same arguments.`,
    forModel: true,
    fields: { url: `${origin}${OAUTH_PATHS.approval}/${request.id}` },
    audit: { approvalId: request.id },
  });
}

function refusal(error: string, hint: string): Failure {
  return new Failure('forbidden', error, { hint, forModel: true });
}

/** With no report, the MCP Lambda refused before any tool ran. Once a hosted tool has begun, its own code may have acted. */
function neverBegan({ pin }: Approvable, { status, report }: Reply): boolean {
  if (!report) return status >= 400;
  return Boolean(report.notBegun || (report.url && pin?.service.kind !== 'hosted'));
}

/** The upstream was not reached or turned the call away, the tool has left its pin, or the caller has no account there. */
function changedNothing({ notDone, code, fields }: Failure): boolean {
  return notDone || code === 'unknown_tool' || fields?.url !== undefined;
}

export interface ApprovalSteps {
  /** Refuses a call whose tool has `approval`, until a person has approved these very arguments on our page. */
  requireApproval: Step<Approvable>;
  /** Uses the approval up. It comes after the last check, so that a call which is refused there keeps it. */
  spendApproval: Step<Approvable>;
}

export function approvalSteps(callers: Table, origin: string): ApprovalSteps {
  async function check(call: Approvable, pin: Pin): Promise<void> {
    const { id: principal, kind, name, client } = call.caller.principal;
    if (kind !== 'person' && pin.policy.approval === 'caller') {
      const hint =
        "Retrying will not help: a person must call it, or an operator must set the tool's approval to { by }.";
      throw refusal(`${pin.name} needs its caller's approval, and only a person can give that`, hint);
    }
    call.approvalAudit = undefined;
    const approval = await findOrAsk(callers, callDigest(call, pin), {
      principal,
      name,
      client,
      service: pin.service.name,
      tool: pin.name,
      arguments: stringifyJson(call.args),
      defaults: stringifyJson(defaultsLeftOut(call.args, pin)),
      askedAt: call.startedAt,
    });
    if (!approval) {
      const hint = `${MAX_PENDING} calls wait for approval already. Each goes when it is approved or denied, or after ten minutes.`;
      throw refusal('too many approvals are pending', hint);
    }
    const { request, verdict, state } = approval;
    if (!verdict) throw approvalNeeded(approval, pin, origin);
    call.approvalAudit = { approvalId: request.id, approval: { id: request.id, ...verdict } };
    if (state !== 'approved') {
      throw refusal('approval denied', 'A person denied this call. Do not repeat it or work around it: tell the user.');
    }
  }

  async function spend({ approvalAudit, caller, startedAt }: Approvable): Promise<boolean> {
    const approval = approvalAudit?.approval;
    if (!approval) return false;
    const isVoid =
      approval.by !== caller.principal.id &&
      (await isRevoked(callers, approval.by).catch(asOutage('revocations could not be checked')));
    return (await useApproval(callers, approval.id, startedAt)) && !isVoid;
  }

  /** If this fails, the approval stays used. */
  async function giveBack({ approvalAudit }: Approvable): Promise<void> {
    const approval = approvalAudit?.approval;
    if (approval) await returnApproval(callers, approval.id).catch(() => false);
  }

  return {
    requireApproval: { before: (call) => (call.pin?.policy.approval ? check(call, call.pin) : undefined) },
    spendApproval: {
      async before(call) {
        // Another call used it first, or its approver has been revoked. Looking again asks anew, and so throws.
        while (call.pin?.policy.approval && !(await spend(call))) await check(call, call.pin);
      },
      after: (call, reply) => (neverBegan(call, reply) ? giveBack(call) : undefined),
      onError: (call, failure) => (changedNothing(failure) ? giveBack(call) : undefined),
    },
  };
}
