import type { Plan } from '../lib/config/plan.ts';
import { type GatewaySettings, gatewaySettings } from '../lib/config/settings/gateway.ts';
import { parseSettings } from '../lib/config/settings/values.ts';
import type { Lock } from '../lib/core/lock.ts';
import { lambdaTelemetry, type Telemetry } from '../lib/core/telemetry.ts';
import { createGateway } from '../lib/gateway/gateway.ts';
import type { AddToCount } from '../lib/gateway/policy/rules-and-rate.ts';
import { watchDrift } from '../lib/gateway/tool/drift.ts';
import { forward } from '../lib/gateway/upstream/forward.ts';
import { assertionKeys } from '../lib/identity/credentials/assertion.ts';
import { grantedOwners } from '../lib/identity/policy.ts';
import { table } from '../lib/platform/aws/table.ts';
import type { LambdaHandler } from '../lib/platform/lambda.ts';
import { createRedactor } from '../lib/safety/redact/redactor.ts';
import { revisableRecord } from '../lib/stores/audit.ts';
import { callerMeter, countRequest } from '../lib/stores/callers.ts';
import { awsAccess, awsClient } from './wiring/aws.ts';
import { identityFor } from './wiring/identity.ts';
import type * as optional from './wiring/optional.ts';

export type OptionalParts = typeof optional;

/** What the build compiles in. No code of the config reaches the gateway. */
export interface GatewayBuild extends Pick<Plan, 'services' | 'keep'>, Partial<OptionalParts> {
  lock: Lock;
}

export function gatewayLambda(
  { services, keep, lock, remoteFor, schemaFaults, findBrokenRule, approvalsFor }: GatewayBuild,
  settings: GatewaySettings = parseSettings(gatewaySettings, process.env),
  telemetry: Telemetry = lambdaTelemetry('notes-gateway', process.env.AWS_LAMBDA_FUNCTION_NAME),
  now: () => number = Date.now,
): LambdaHandler {
  const { issuer, resources, verify } = identityFor(settings);
  const dynamodb = awsClient('dynamodb', settings);
  const audit = table(dynamodb, settings.NOTES_AUDIT_TABLE);
  const callers = table(dynamodb, settings.NOTES_CALLERS_TABLE);
  const redact = createRedactor(settings.NOTES_REDACT, keep);
  const signingKey = settings.NOTES_SIGNING_KEY;
  const drift = watchDrift(telemetry);
  const addToCount: AddToCount = (counter, time, amount) => countRequest(callers, counter, time, amount);
  return createGateway({
    services,
    lock,
    resources,
    otherOrigins: settings.NOTES_ALLOWED_ORIGINS,
    assertionKeys: signingKey ? assertionKeys(awsClient('kms', settings), signingKey) : undefined,
    verify,
    readsNotes: (principal) =>
      grantedOwners(principal, settings.NOTES_OWNER_ALLOWLIST, settings.NOTES_GRANTS).length > 0,
    meter: callerMeter(callers, now),
    addToCount,
    approvals: approvalsFor?.({ settings, resources, callers, audit, addToCount, redact, telemetry, now }),
    drift,
    rateLimit: settings.NOTES_RATE_LIMIT,
    maxDescription: settings.NOTES_MAX_DESCRIPTION,
    contact: settings.NOTES_CONTACT,
    newRecord: () => revisableRecord(audit, settings.NOTES_AUDIT_DAYS),
    redact,
    remote: remoteFor?.({ services, settings, issuer, callers, redact, drift }),
    schemaFaults,
    findBrokenRule,
    mcpLambda: forward(settings.NOTES_MCP_URL, awsAccess(settings), resources),
    telemetry,
    now,
  });
}
