import { randomUUID } from 'node:crypto';
import { Failure, failureOfWrite } from '../core/failure.ts';
import type { Lock } from '../core/lock.ts';
import type { Principal } from '../core/principal.ts';
import { remembered } from '../core/remember.ts';
import { type FindBrokenRule, mainService, type Service } from '../core/service.ts';
import { joinTrace, logRequest, type Telemetry } from '../core/telemetry.ts';
import type { Resources } from '../identity/resource.ts';
import type { Verify } from '../identity/verify.ts';
import { fromEvent, type LambdaHandler, toResult } from '../platform/lambda.ts';
import type { FindFaults } from '../safety/faults.ts';
import type { Redactor } from '../safety/redact/redactor.ts';
import type { StoreRevision } from '../stores/audit.ts';
import type { Meter } from '../stores/callers.ts';
import type { ApprovalSteps } from './approval/approval.ts';
import { askAfterReport } from './approval/ask-to-open.ts';
import { auditSteps } from './audit/audit-calls.ts';
import { admit, nameCaller } from './caller/admit.ts';
import { originalsOnly } from './policy/marks.ts';
import { type AddToCount, keepRules, toolRate } from './policy/rules-and-rate.ts';
import { answerFailure, type Unfinished } from './request/answer-failure.ts';
import type { Call, JudgedCall, RemoteServers, Upstream } from './request/call.ts';
import { checkOrigin } from './request/check-origin.ts';
import { findEndpoint, serviceEndpoint, sharedEndpoint } from './request/endpoint.ts';
import { knownMethodsOnly } from './request/known-methods.ts';
import { publicRoutes } from './request/public-routes.ts';
import { steps } from './request/steps.ts';
import { parseOnce, validMessagesOnly } from './request/valid-message.ts';
import { cleanResults } from './results/clean-results.ts';
import { cutResults } from './results/cut-results.ts';
import { type Reply, writeReply } from './results/reply.ts';
import { scrubDefinitions } from './results/scrub-definitions.ts';
import type { Drift } from './tool/drift.ts';
import { findTool, switchedOnOnly } from './tool/find-tool.ts';
import { judgePins } from './tool/pins.ts';
import { settle } from './tool/settle.ts';
import { endSession, ownReply } from './upstream/own-reply.ts';

/** For a gateway that was built without the code for approvals. It fails closed. */
const NO_APPROVALS: ApprovalSteps = {
  requireApproval: {
    before({ pin }) {
      if (pin?.policy.approval) throw new Error('a tool needs approval, and the gateway was built without it');
    },
  },
  spendApproval: {},
};

export interface GatewayParts {
  services: readonly Service[];
  lock: Lock;
  resources: Resources;
  otherOrigins: readonly string[];
  assertionKeys: (() => Promise<object>) | undefined;
  verify: Verify;
  readsNotes(principal: Principal): boolean;
  meter: Meter;
  addToCount: AddToCount;
  /** Absent if no tool has `approval`. */
  approvals: ApprovalSteps | undefined;
  drift: Drift;
  rateLimit: number;
  maxDescription: number;
  /** Whom a refused caller should ask. */
  contact: string;
  newRecord(): StoreRevision;
  redact: Redactor;
  mcpLambda: Upstream;
  /** Absent if no service is remote. */
  remote: RemoteServers | undefined;
  /** Absent if the notes are the only service. */
  schemaFaults: FindFaults | undefined;
  /** Absent if no tool has rules. */
  findBrokenRule: FindBrokenRule | undefined;
  telemetry: Telemetry;
  now: () => number;
}

export function createGateway(parts: GatewayParts): LambdaHandler {
  const { services, lock, resources, remote, drift, contact, redact, telemetry, now } = parts;
  const mainUrl = resources.url(mainService(services));
  const pinsFor = remembered((service: Service) => {
    const locked = lock.services[service.name] ?? { tools: [] };
    return judgePins(service, locked, service.maxDescription ?? parts.maxDescription, telemetry);
  });
  const endpoints = services.map((service) => serviceEndpoint(service, pinsFor));
  endpoints.push(sharedEndpoint(services, pinsFor, parts.readsNotes));
  const { requireApproval, spendApproval } = parts.approvals ?? NO_APPROVALS;
  const { auditCalls, auditIntent } = auditSteps({ newRecord: parts.newRecord, redact, telemetry, now });

  const forward = async (call: JudgedCall): Promise<Reply> => {
    const { pin, endpoint } = call;
    const service = pin?.service ?? endpoint.upstream;
    if (!service) return ownReply(call);
    const upstream = remote && service.kind === 'remote' ? remote.answer : parts.mcpLambda;
    return upstream(call, service).catch((error: unknown) => {
      throw pin?.policy.writes ? failureOfWrite(Failure.from(error)) : error;
    });
  };

  // A call goes down this list, and its reply, or its refusal, comes back up.
  const judge = steps<Call>()
    .use(checkOrigin(mainUrl, parts.otherOrigins))
    .use(publicRoutes(services, resources, parts.assertionKeys))
    .use(findEndpoint(endpoints, mainUrl))
    .use(nameCaller(parts.verify))
    .use(parseOnce())
    .use(askAfterReport())
    .use(auditCalls)
    .use(admit(parts.meter, parts.rateLimit, contact))
    .use(endSession(remote))
    .use(validMessagesOnly())
    .use(knownMethodsOnly())
    .use(findTool(drift, contact))
    .use(switchedOnOnly(contact))
    .use(originalsOnly(parts.schemaFaults))
    .use(settle(parts.schemaFaults))
    .use(keepRules(parts.findBrokenRule))
    .use(requireApproval)
    .use(toolRate(parts.addToCount))
    .use(spendApproval)
    .use(auditIntent)
    .use(cutResults())
    .use(cleanResults(redact))
    .use(scrubDefinitions(drift, contact))
    .handler(forward);

  return async (event, context) => {
    const request = fromEvent(event, context);
    const call: Unfinished = {
      ...request,
      ...joinTrace(request.headers.traceparent),
      requestId: randomUUID(),
      startedAt: now(),
    };
    const outcome = await judge(call, context).then(writeReply).catch(Failure.from);
    const answer = outcome instanceof Failure ? answerFailure(call, outcome, parts) : outcome;
    const { requestId, traceId, caller } = call;
    const logFields = { requestId, traceId, awsRequestId: context.awsRequestId, principal: caller?.principal.id };
    logRequest(telemetry, answer.status === 200 ? answer : outcome, logFields);
    return toResult({ ...answer, headers: { ...answer.headers, 'x-request-id': requestId } });
  };
}
