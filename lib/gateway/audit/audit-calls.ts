import { clip } from '../../core/clip.ts';
import { Failure, outage } from '../../core/failure.ts';
import { remembered } from '../../core/remember.ts';
import type { Report } from '../../core/rpc/private-hop.ts';
import { ALL_SERVICES } from '../../core/service.ts';
import type { Telemetry } from '../../core/telemetry.ts';
import type { Redactor } from '../../safety/redact/redactor.ts';
import { auditRecord, type StoreRevision } from '../../stores/audit.ts';
import { OverLimit } from '../caller/admit.ts';
import type { Approved, Call, JudgedCall, Parsed, Pinned, Routed, Settled, SignedIn } from '../request/call.ts';
import type { Step } from '../request/steps.ts';
import type { Reply } from '../results/reply.ts';
import { recordableArguments, recordableDetails, startOfResult } from './recordable.ts';

const INTENT: Report = { outcome: 'unknown', reason: 'the call was begun, and no outcome is on record' };

type Audited = Call & Routed & SignedIn & Parsed & Approved & Partial<Pinned & Settled>;

interface Options {
  newRecord(): StoreRevision;
  redact: Redactor;
  telemetry: Telemetry;
  now: () => number;
}

const isWrite = ({ pin }: Audited): boolean => pin?.policy.writes === true;

/** How a call ended, for an upstream that gave no report. */
function inferReport({ status, body }: Reply): Report {
  if (body?.result) return { outcome: body.result.isError ? 'error' : 'ok', reason: null };
  const refused = status < 500 && body?.error?.code !== -32603;
  return { outcome: refused ? 'refused' : 'error', reason: String(body?.error?.message) };
}

interface AuditSteps {
  /** One record for each tool call within the rate limit. No result leaves until its call is on record. */
  auditCalls: Step<Audited>;
  /** Stores the record of a write before the call. It stands as it is if the gateway dies in the middle. */
  auditIntent: Step<Audited & JudgedCall>;
}

export function auditSteps({ newRecord, redact, telemetry, now }: Options): AuditSteps {
  const recordStore = remembered<Audited, StoreRevision>(newRecord);
  const onRecord = new WeakSet<Audited>();

  async function record(call: Audited, report: Report): Promise<void> {
    if (call.parsed instanceof Failure || call.parsed.method !== 'tools/call') return;
    const { params = {} } = call.parsed;
    const { id, name, client } = call.caller.principal;
    const { outcome, reason, details = {}, input } = report;
    const pin = call.endpoint.find(params.name);
    const facts = {
      time: new Date(call.startedAt).toISOString(),
      principal: id,
      name,
      client,
      service: pin?.service.name ?? (call.endpoint.name === ALL_SERVICES ? '(unknown)' : call.endpoint.name),
      tool: pin?.name ?? (clip(redact(typeof params.name === 'string' ? params.name : ''), 128) || '(unnamed)'),
      // Only a call that was refused before its arguments were settled is on record as it was sent.
      arguments: recordableArguments(input ?? call.args ?? params.arguments, isWrite(call), redact),
      outcome,
      reason: reason && clip(redact(reason), 256),
      durationMs: now() - call.startedAt,
      requestId: call.requestId,
      traceId: call.traceId,
      approval: call.approval,
    };
    const entry = auditRecord(facts, recordableDetails(details, redact));
    // The logger keeps the key `service` for the Lambda's own name.
    const { service: mcpService, ...logged } = entry;
    const isIntent = report === INTENT;
    const failed = !isIntent && (outcome === 'error' || outcome === 'unknown');
    if (failed) telemetry.count('ToolErrors', 1);
    try {
      await recordStore(call)(entry);
      onRecord.add(call);
      telemetry.log('info', isIntent ? 'audit intent' : 'audit', { ...logged, mcpService });
    } catch (cause) {
      telemetry.log('error', 'audit record not stored', { ...logged, mcpService });
      if (!onRecord.has(call))
        throw outage(`the call could not be audited, so it ${isIntent ? 'was not made' : 'has no result'}`, cause);
      // To withhold how a write ended would only invite a second one.
      if (!failed) telemetry.count('ToolErrors', 1);
    }
  }

  return {
    auditCalls: {
      after(call, reply) {
        const report = reply.report ?? inferReport(reply);
        const result = isWrite(call) ? reply.body?.result : undefined;
        return record(
          call,
          result ? { ...report, details: { ...report.details, result: startOfResult(result) } } : report,
        );
      },
      onError: (call, failure) =>
        failure instanceof OverLimit
          ? undefined
          : record(call, {
              outcome: failure.kind.outcome,
              reason: String(failure.audit?.reason ?? failure.message),
              details: failure.audit,
            }),
    },
    auditIntent: { before: (call) => (isWrite(call) ? record(call, INTENT) : undefined) },
  };
}
