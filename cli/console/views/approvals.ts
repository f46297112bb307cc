import { parseJsonExactly } from '../../../lib/core/json.ts';
import { OAUTH_PATHS } from '../../../lib/identity/own-issuer.ts';
import { redactJson } from '../../../lib/safety/redact/json.ts';
import { createRedactor } from '../../../lib/safety/redact/redactor.ts';
import { listPendingApprovals, type PendingApproval } from '../../../lib/stores/approvals.ts';
import type { Target } from '../../project/target.ts';

export interface PendingView extends Pick<PendingApproval, 'principal' | 'name' | 'client' | 'service' | 'tool'> {
  /** Redacted, as the audit trail will hold them. */
  arguments: unknown;
  asked: string;
  expires: string;
  /** The page on which a person signs in and decides. */
  url: string;
}

/** The console only shows these: an approval is a person's own, and an operator's rights do not give one. */
export async function approvalsView({ tables, url, redactKinds }: Target): Promise<PendingView[]> {
  const redact = createRedactor(redactKinds);
  return (await listPendingApprovals(tables.callers)).map((pending) => {
    const { id, principal, name, client, service, tool, askedAt, expiresAt } = pending;
    return {
      ...{ principal, name, client, service, tool },
      arguments: redactJson(parseJsonExactly(pending.arguments), redact),
      asked: new Date(askedAt).toISOString(),
      expires: new Date(expiresAt).toISOString(),
      url: new URL(`${OAUTH_PATHS.approval}/${id}`, url).href,
    };
  });
}
