import { Failure } from '../core/failure.ts';
import type { Answer, Incoming } from '../core/http.ts';
import { isObject, type JsonObject } from '../core/json.ts';
import { differsFromPin, jsonDigest } from '../core/lock.ts';
import { remembered } from '../core/remember.ts';
import { errorAnswer, type Message, readMessage } from '../core/rpc/message.ts';
import {
  PIN_HEADER,
  PREVIEW_PATH,
  privatePath,
  REQUEST_ID_HEADER,
  SHARED_HEADER,
  TOKEN_HEADER,
} from '../core/rpc/private-hop.ts';
import { ALL_SERVICES } from '../core/service.ts';
import { logRequest, parseTraceId, type Telemetry } from '../core/telemetry.ts';
import { TIMEOUTS } from '../core/timeouts.ts';
import type { Verify } from '../identity/verify.ts';
import { fromEvent, type LambdaHandler, toResult } from '../platform/lambda.ts';
import type { Redactor } from '../safety/redact/redactor.ts';
import type { Served } from './run-tool.ts';
import { toolRunner } from './run-tool.ts';
import { SERVER_NAME, serveMcp } from './server.ts';

/** Above the gateway's limit, because writing a message out again can lengthen it: `1e20` becomes 21 digits. */
const MAX_BODY_BYTES = 512 * 1024;
/** A tool gives up this long before the Lambda would be stopped, so that it can still say why. */
const RESERVE_MS = 1000;

export interface McpParts {
  services: readonly Served[];
  verify: Verify;
  /** Whom a refused caller should ask. */
  contact: string;
  redact: Redactor;
  telemetry: Telemetry;
}

const digestOnce = remembered(jsonDigest);

function checkPin({ listing }: Served, { params }: Message, pinned: string | undefined): void {
  const definition = listing.tools.find(({ name }) => name === params?.name);
  if (pinned && definition && digestOnce(definition) !== pinned) throw differsFromPin(definition.name);
}

export function createMcpLambda({ services, verify, contact, redact, telemetry }: McpParts): LambdaHandler {
  const runTool = toolRunner({ contact, redact, telemetry });

  async function answer(request: Incoming, logFields: JsonObject): Promise<Answer> {
    const { path, headers } = request;
    if (path === '/health') return { status: 200, body: { status: 'ok', server: SERVER_NAME } };
    const isPreview = path.endsWith(PREVIEW_PATH);
    const served = services.find(({ service }) => privatePath(service.name) + (isPreview ? PREVIEW_PATH : '') === path);
    if (!served) throw new Failure('not_found', 'no such route');
    // A direct Invoke can forge `requestContext`, so only a token that is verified here names the caller.
    const caller = await verify(headers[TOKEN_HEADER], headers[SHARED_HEADER] ? ALL_SERVICES : served.service.name);
    const message = readMessage(request, MAX_BODY_BYTES);
    checkPin(served, message, headers[PIN_HEADER]);
    const timeoutMs = Math.min(request.remainingMs() - RESERVE_MS, isPreview ? TIMEOUTS.preview : TIMEOUTS.tool);
    const attempt = { caller, traceparent: headers.traceparent, timeoutMs, logFields, isPreview };
    // From the message, not from the SDK, whose copy may lose a key or an exact number.
    const args = isObject(message.params?.arguments) ? message.params.arguments : {};
    const call = (tool: string) => runTool(served, { ...attempt, tool, arguments: args });
    return serveMcp({ listing: served.listing, call }, message, headers);
  }

  return async (event, context) => {
    const request = fromEvent(event, context);
    const logFields = {
      requestId: request.headers[REQUEST_ID_HEADER],
      traceId: parseTraceId(request.headers.traceparent),
    };
    const outcome = await answer(request, logFields).catch(Failure.from);
    logRequest(telemetry, outcome, logFields);
    return toResult(outcome instanceof Failure ? errorAnswer(outcome, undefined) : outcome);
  };
}
