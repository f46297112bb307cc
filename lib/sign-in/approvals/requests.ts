import type { ECDH } from 'node:crypto';
import type { Notify } from '../../approval/notify.ts';
import type { RecordApproval } from '../../approval/records.ts';
import { type ApprovalTerms, approvalTerms } from '../../core/approval.ts';
import { isNamedBy } from '../../core/principal.ts';
import type { Service } from '../../core/service.ts';
import type { Person } from '../../identity/claims.ts';
import type { Table } from '../../platform/aws/table.ts';
import type { Approval, AskedCall } from '../../stores/approvals/approval.ts';
import { readApproval, unanswered } from '../../stores/approvals/items.ts';
import { isRevoked } from '../../stores/callers.ts';
import { unseal } from '../../stores/encryption.ts';

/** What the sign-in Lambda needs to take verdicts. */
export interface VerdictOptions {
  services: readonly Service[];
  notify: Notify;
  record: RecordApproval;
  redact(text: string): Promise<string>;
}

export interface OpenedRequest {
  approval: Approval;
  call: AskedCall;
  /** From the config as it is now, and never from what the gateway stored. */
  terms: ApprovalTerms;
}

export type OpenRequest = (id: string, now: number) => Promise<OpenedRequest | undefined>;

export function isAmong(person: Person, { by = [] }: ApprovalTerms): boolean {
  return by.some((holder) => isNamedBy(person, holder));
}

export function mayApprove(person: Person, { approval: { request }, terms }: OpenedRequest): boolean {
  return person.id === request.principal ? !terms.by : isAmong(person, terms);
}

/** It finds nothing where the tool needs approval no longer, or the request was sealed to an earlier key. */
export function requestOpener(callers: Table, services: readonly Service[], key: ECDH): OpenRequest {
  return async (id, now) => {
    const approval = await readApproval(callers, id, now);
    if (!approval) return undefined;
    const { request, verdict, state, call: stored } = approval;
    // The gateway finds this out only when the call is repeated.
    if (verdict && state === 'approved' && (await isRevoked(callers, verdict.by).catch(unanswered)))
      approval.state = 'void';
    const tools = services.find(({ name }) => name === request.service)?.tools;
    const options = tools?.find(({ name }) => name === request.tool)?.policy.approval;
    const call = typeof stored === 'string' ? (unseal(key, id, stored) as AskedCall | undefined) : stored;
    return options && call && { approval, call, terms: approvalTerms(options) };
  };
}
