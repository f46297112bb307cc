import { clip } from '../../core/clip.ts';
import { beforeSending, Failure, outage } from '../../core/failure.ts';
import { isObject, type JsonObject, mapLeaves } from '../../core/json.ts';
import { remembered } from '../../core/remember.ts';
import type { Report } from '../../core/rpc/private-hop.ts';
import { ALL_SERVICES } from '../../core/service.ts';
import type { Telemetry } from '../../core/telemetry.ts';
import { redactJson } from '../../safety/redact/json.ts';
import type { Redactor } from '../../safety/redact/redactor.ts';
import { auditRecord, type StoreRevision } from '../../stores/audit.ts';
import { OverLimit } from '../caller/admit.ts';
import type { Approved, Call, JudgedCall, Parsed, Pinned, Routed, Settled, SignedIn } from '../request/call.ts';
import type { Step } from '../request/steps.ts';
import type { Reply } from '../results/reply.ts';

// What of a call goes into its audit record. Everything is redacted first and cut second, so that no cut can leave part
// of a secret.

const MAX_UNSENT_LENGTH = 1024;
/** More than a request can hold, and within a table's item of 400 KB in any script. */
const MAX_SENT_LENGTH = 100_000;
const MAX_SENT_ARGUMENTS = 500;
const MAX_DETAIL_ITEMS = 100;
const MAX_DETAIL_LENGTH = 1024;

const fits = (value: unknown, room: number): boolean => JSON.stringify(value).length <= room;
const truncated = (value: unknown, room: number): JsonObject => ({ truncated: clip(JSON.stringify(value), room / 2) });

/** Long texts are cut first, so that the fields beside them stay. */
function shortened(value: unknown, room: number): unknown {
  for (let length = Math.floor(room); length >= 32; length = Math.floor(length / 2)) {
    const cut = mapLeaves(value, (leaf) => (typeof leaf === 'string' ? clip(leaf, length) : leaf));
    if (fits(cut, room)) return cut;
  }
  return fits(value, room) ? value : truncated(value, room);
}

/** Of a call that `mayLeave`, all is kept. If redaction or a tool has made it too long, each argument gets an equal share. */
export function recordableArguments(args: unknown, mayLeave: boolean, redact: Redactor): unknown {
  const clean = redactJson(args ?? {}, redact);
  const room = mayLeave ? MAX_SENT_LENGTH : MAX_UNSENT_LENGTH;
  if (fits(clean, room)) return clean;
  const all = mayLeave && isObject(clean) ? Object.entries(clean) : [];
  if (all.length === 0 || all.length > MAX_SENT_ARGUMENTS) return truncated(clean, room);
  return Object.fromEntries(all.map(([name, value]) => [clip(name, 64), shortened(value, room / all.length)]));
}

function recordableDetails(details: JsonObject, redact: Redactor): JsonObject {
  return JSON.parse(JSON.stringify(redactJson(details, redact)), (_key, value) => {
    if (typeof value === 'string') return clip(value, MAX_DETAIL_LENGTH);
    return Array.isArray(value) ? value.slice(0, MAX_DETAIL_ITEMS) : value;
  });
}

/** How a result that has been redacted begins. For a write, that is where the id of what it made stands. */
export function startOfResult({ content, structuredContent }: JsonObject): string {
  const texts = (Array.isArray(content) ? content : []).flatMap((block) => block.text ?? []);
  return clip(texts.join('\n') || (JSON.stringify(structuredContent) ?? ''), MAX_DETAIL_LENGTH);
}

const INTENT: Report = { outcome: 'unknown', reason: 'the call was begun, and no outcome is on record' };

type Audited = Call & Routed & SignedIn & Parsed & Approved & Partial<Pinned & Settled>;

interface Options {
  newRecord(): StoreRevision;
  redact: Redactor;
  telemetry: Telemetry;
  now: () => number;
}

const isWrite = ({ pin }: Audited): boolean => pin?.policy.writes === true;

/** A read's arguments reach someone else's system too. Those of the notes' tools are only ever sent as plain words. */
const mayLeave = (call: Audited): boolean =>
  isWrite(call) || (call.args !== undefined && call.pin !== undefined && call.pin.service.kind !== 'notes');

/** How a call ended. Only the MCP Lambda gives a report of its own. */
export function reportOf({ status, body, report }: Reply): Report {
  if (report) return report;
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
      arguments: recordableArguments(input ?? call.args ?? params.arguments, mayLeave(call), redact),
      outcome,
      reason: reason && clip(redact(reason), 256),
      durationMs: now() - call.startedAt,
      requestId: call.requestId,
      traceId: call.traceId,
      ...call.approvalAudit,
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
      if (isIntent) beforeSending(outage('the call could not be audited, so it was not made', cause));
      if (!onRecord.has(call)) throw outage('the call could not be audited, so it has no result', cause);
      // To withhold how a write ended would only invite a second one.
      if (!failed) telemetry.count('ToolErrors', 1);
    }
  }

  return {
    auditCalls: {
      after(call, reply) {
        const report = reportOf(reply);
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
