import { notifier } from '../../lib/approval/notify.ts';
import { approvalRecorder } from '../../lib/approval/records.ts';
import type { GatewaySettings } from '../../lib/config/settings/gateway.ts';
import { PREVIEW_PATH } from '../../lib/core/rpc/private-hop.ts';
import type { Telemetry } from '../../lib/core/telemetry.ts';
import { type ApprovalParts, type ApprovalSteps, approvalSteps } from '../../lib/gateway/approval/approval.ts';
import { forward } from '../../lib/gateway/upstream/forward.ts';
import type { Resources } from '../../lib/identity/resource.ts';
import type { Table } from '../../lib/platform/aws/table.ts';
import { awsAccess, configSecrets } from './aws.ts';

export interface ApprovalWiring extends Pick<ApprovalParts, 'callers' | 'addToCount' | 'redact' | 'now'> {
  settings: GatewaySettings;
  resources: Resources;
  audit: Table;
  telemetry: Telemetry;
}

export function previewsFor({ settings, resources }: ApprovalWiring): ApprovalParts['previews'] {
  return forward(settings.NOTES_MCP_URL, awsAccess(settings), resources, PREVIEW_PATH);
}

export function approvalsFor(wiring: ApprovalWiring): ApprovalSteps {
  const { settings, audit, telemetry } = wiring;
  const { origin } = new URL(settings.NOTES_PUBLIC_URL);
  return approvalSteps({
    ...wiring,
    origin,
    previews: previewsFor(wiring),
    notify: notifier(origin, configSecrets(settings), telemetry),
    record: approvalRecorder(audit, settings.NOTES_AUDIT_DAYS, telemetry),
  });
}
