import { approvalUrl } from '../../../lib/approval/notify.ts';
import { parseJsonExactly } from '../../../lib/core/json.ts';
import { redactJson } from '../../../lib/safety/redact/json.ts';
import { createRedactor } from '../../../lib/safety/redact/redactor.ts';
import type { Approval, ApprovalRequest } from '../../../lib/stores/approvals/approval.ts';
import { listWaiting } from '../../../lib/stores/approvals/items.ts';
import { auditTrail } from '../../../lib/stores/audit-trail.ts';
import type { Target } from '../../project/target.ts';

export interface PendingView extends Pick<ApprovalRequest, 'principal' | 'name' | 'client' | 'service' | 'tool'> {
  /** Redacted, as the audit trail holds them. */
  arguments: unknown;
  asked: string;
  expires: string;
  /** The page on which a person signs in and decides. */
  url: string;
}

/** A request's own copy is sealed, so they come from the record of the call that opened it. */
async function argumentsOf({ request, call }: Approval, { tables, redactKinds }: Target): Promise<unknown> {
  if (typeof call !== 'string') return redactJson(parseJsonExactly(call.arguments), createRedactor(redactKinds));
  const filter = { principal: request.principal, since: new Date(request.askedAt), request: request.requestId };
  for await (const record of auditTrail(tables.audit, filter)) return record.arguments;
  return {};
}

/** The console only shows these: an approval is a person's own, and an operator's rights do not give one. */
export async function approvalsView(target: Target): Promise<PendingView[]> {
  const views = (await listWaiting(target.tables.callers)).map(async (approval) => {
    const { id, principal, name, client, service, tool, askedAt } = approval.request;
    return {
      ...{ principal, name, client, service, tool },
      arguments: await argumentsOf(approval, target),
      asked: new Date(askedAt).toISOString(),
      expires: new Date(approval.until).toISOString(),
      url: approvalUrl(new URL(target.url).origin, id),
    };
  });
  return Promise.all(views);
}
