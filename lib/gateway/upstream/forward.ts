import { beforeSending, Failure, outage, RETRY } from '../../core/failure.ts';
import { isObject, type JsonObject, parseJson, stringifyJson } from '../../core/json.ts';
import {
  PIN_HEADER,
  privatePath,
  REPORT_KEY,
  REQUEST_ID_HEADER,
  type Report,
  reportSchema,
  SHARED_HEADER,
  TOKEN_HEADER,
} from '../../core/rpc/private-hop.ts';
import { ALL_SERVICES } from '../../core/service.ts';
import { TIMEOUTS } from '../../core/timeouts.ts';
import type { Resources } from '../../identity/resource.ts';
import { type AwsAccess, sendSigned } from '../../platform/aws/signed.ts';
import { type Received, SendError } from '../../platform/http/send.ts';
import { type JudgedCall, timeLeft, type Upstream } from '../request/call.ts';
import { nonsense, type Reply, readReply } from '../results/reply.ts';

const FORWARDED =
  /^(?:accept|content-type|last-event-id|tracestate|mcp-(?:session-id|protocol-version|method|name|param-[\w.-]+))$/;

const MAX_REPLY_BYTES = 2 * 1024 * 1024;

function headersFor({
  requestId,
  traceparent,
  xRayHeader,
  endpoint,
  caller,
  pin,
  headers: sent,
}: JudgedCall): Record<string, string> {
  const headers: Record<string, string> = { [REQUEST_ID_HEADER]: requestId, traceparent };
  for (const [name, value = ''] of Object.entries(sent)) {
    if (!FORWARDED.test(name)) continue;
    if (/[^\t -~]/.test(value)) throw new Failure('invalid_request', `the ${name} header is not printable ASCII`);
    headers[name] = value;
  }
  // Without it, X-Ray would show the two Lambdas as two traces.
  if (xRayHeader) headers['x-amzn-trace-id'] = xRayHeader;
  if (caller.token) headers[TOKEN_HEADER] = caller.token;
  if (endpoint.name === ALL_SERVICES) headers[SHARED_HEADER] = 'true';
  if (pin) headers[PIN_HEADER] = pin.digest;
  if (pin && headers['mcp-name']) headers['mcp-name'] = pin.name;
  return headers;
}

function unanswered(cause: unknown): never {
  if (!(cause instanceof SendError)) throw cause;
  if (cause.reason === 'too_large') throw nonsense('it is too large');
  const options = { hint: RETRY, cause, notDone: cause.notSent };
  if (cause.reason === 'timeout') throw new Failure('timed_out', 'the MCP server did not answer in time', options);
  throw new Failure('bad_upstream', 'the MCP server could not be reached', options);
}

/** What the function URL answers by itself, before our code runs, is not JSON-RPC. */
function explainLambdasRefusal({ status, body }: Received): void {
  if (status !== 403 && status !== 429) return;
  const json = parseJson(body);
  if (isObject(json) && json.jsonrpc) return;
  if (status === 429) beforeSending(outage('the MCP server is at its concurrency limit', undefined));
  throw new Failure('bad_upstream', "the MCP server's function URL refused the gateway (HTTP 403)", {
    hint: "Retrying will not help: an operator must give the gateway's role the permissions lambda:InvokeFunctionUrl and lambda:InvokeFunction on the MCP Lambda.",
    notDone: true,
  });
}

/** Takes the MCP Lambda's report out of a result. */
function takeReport(result: JsonObject): Report | undefined {
  const { [REPORT_KEY]: report, ...rest } = isObject(result._meta) ? result._meta : {};
  if (Object.keys(rest).length > 0) result._meta = rest;
  else delete result._meta;
  return reportSchema.safeParse(report).data;
}

/** The MCP Lambda refused before any tool ran. Its message is a cause and a remedy. */
function refusedWith({ status, body }: Reply): Failure {
  const [cause = '', ...remedy] = String(body?.error?.message).split('. ');
  const hint = remedy.join('. ') || undefined;
  return new Failure(status < 500 ? 'invalid_request' : 'unavailable', cause, { hint, notDone: true });
}

/** Sends the judged message to the MCP Lambda's private function URL, signed, and once. `path` follows the service's. */
export function forward(privateUrl: string, aws: AwsAccess, resources: Resources, path = ''): Upstream {
  return async (call, service) => {
    const { endpoint, pin, args } = call;
    const params = pin && { ...call.message.params, name: pin.name, arguments: args };
    const message = { ...call.message, ...(params && { params }) };
    const sent = await sendSigned(aws, 'lambda', new URL(privatePath(service.name) + path, privateUrl), {
      method: 'POST',
      headers: headersFor(call),
      body: stringifyJson(message),
      timeoutMs: timeLeft(call, TIMEOUTS.mcpLambda),
      maxBytes: MAX_REPLY_BYTES,
    }).catch(unanswered);
    explainLambdasRefusal(sent);
    const reply = readReply(sent, message);
    // A token can expire between the two checks, and the client then needs the challenge to renew it.
    if (reply.status === 401) reply.headers = resources.challenge(endpoint.name, 'invalid_token');
    else if (reply.status >= 400 && endpoint.name === ALL_SERVICES) throw refusedWith(reply);
    if (pin && reply.body?.result) reply.report = takeReport(reply.body.result);
    return reply;
  };
}
