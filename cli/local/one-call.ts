import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Context } from 'aws-lambda';
import { gatewayLambda } from '../../functions/gateway.ts';
import { type McpBuild, mcpLambda } from '../../functions/mcp.ts';
import * as optional from '../../functions/wiring/optional.ts';
import type { Answer } from '../../lib/core/http.ts';
import { stringifyJson } from '../../lib/core/json.ts';
import type { Lock } from '../../lib/core/lock.ts';
import { LAST_OLD } from '../../lib/core/rpc/message.ts';
import { endpointPath, type Service } from '../../lib/core/service.ts';
import type { Telemetry } from '../../lib/core/telemetry.ts';
import type { LambdaHandler } from '../../lib/platform/lambda.ts';
import { takeInventory } from '../project/inventory.ts';
import type { Target } from '../project/target.ts';
import type { StandIn } from '../terminal/loopback-server.ts';
import { startDynamoDb } from './dynamodb.ts';
import { localSettings } from './environment.ts';
import { answerWith, type Invoke, startFunctionUrl } from './function-url.ts';
import { startIssuer } from './issuer/issuer.ts';
import { startKms } from './kms.ts';
import { localTarget, localToken } from './target.ts';

/** Nothing listens there: the gateway's handler is called directly. */
const GATEWAY = 'http://127.0.0.1:9';
const RESOURCE = GATEWAY + endpointPath('notes');
const LAMBDA_MS = 29_000;
/** The settings that shape a call. Any other could point it at a real provider or API. */
const TAKEN = /^NOTES_(?:OWNER_ALLOWLIST|GRANTS|REDACT|MAX_RESULTS|QUERY_RULE|API_CREDENTIAL|CONTACT)$/;

const INITIALIZE = {
  id: 0,
  method: 'initialize',
  params: { protocolVersion: LAST_OLD, capabilities: {}, clientInfo: { name: 'notes-mcp/testing', version: '1' } },
};

/** Making an RSA key is slow, so the calls of one process share theirs. */
const keys = new Map<string, Buffer>();

export interface OneCall {
  build: McpBuild;
  lock: Lock;
  /** In place of the steps that would ask a person. */
  approvalsFor: typeof optional.approvalsFor;
  service: Service;
  account: string;
  params: object;
  telemetry: Telemetry;
  /** Fills the empty tables. */
  prepare(target: Target): Promise<void>;
}

function invoking(handler: LambdaHandler): Invoke {
  const end = performance.now() + LAMBDA_MS;
  const context = { awsRequestId: 'local', getRemainingTimeInMillis: () => end - performance.now() };
  return (event) => handler(event, context as Context);
}

async function callThrough(call: OneCall, data: string, started: StandIn[]): Promise<string> {
  const { build, lock, service, telemetry } = call;
  async function start(starting: Promise<StandIn>): Promise<string> {
    const standIn = await starting;
    started.push(standIn);
    return standIn.url;
  }
  const apis = service.api ? [service.api.url] : [];
  const urls = {
    gateway: GATEWAY,
    functionUrl: await start(startFunctionUrl(0, (event) => invoking(mcpLambda(build, mcp, telemetry))(event))),
    issuer: await start(startIssuer(0, { data, resource: RESOURCE, audience: RESOURCE, scope: 'notes:read', apis })),
    dynamodb: await start(startDynamoDb(0)),
    kms: service.api ? await start(startKms(0, data, process.env)) : GATEWAY,
    invoke: GATEWAY,
    sampleApi: GATEWAY,
  };
  const shell = Object.fromEntries(Object.entries(process.env).filter(([name]) => TAKEN.test(name)));
  const { environment, gateway, mcp } = localSettings({
    urls,
    open: false,
    sampleApi: false,
    services: [service],
    shell,
  });
  await call.prepare(localTarget(data, environment, takeInventory(build.config, build, lock)));

  const handler = gatewayLambda({ ...build, lock, ...optional, approvalsFor: call.approvalsFor }, gateway, telemetry);
  const token = await localToken(data, environment, call.account, service.name);
  const headers = { host: new URL(GATEWAY).host, 'content-type': 'application/json', authorization: `Bearer ${token}` };
  function send(method: string, message: object): Promise<Answer> {
    const body = Buffer.from(stringifyJson({ jsonrpc: '2.0', ...message }));
    return answerWith(invoking(handler), { method, target: endpointPath(service.name), headers, body });
  }
  if (service.kind === 'remote') {
    const session = (await send('POST', INITIALIZE)).headers?.['mcp-session-id'];
    if (session) Object.assign(headers, { 'mcp-session-id': session });
    await send('POST', { method: 'notifications/initialized' });
  }
  const { body } = await send('POST', { id: 1, method: 'tools/call', params: call.params });
  if ('mcp-session-id' in headers) await send('DELETE', {});
  return String(body);
}

/** Sends one `tools/call` through the real Lambdas' handlers, and gives the reply's text. Nothing is left running. */
export async function callOnce(call: OneCall): Promise<string> {
  const data = mkdtempSync(join(tmpdir(), 'notes-mcp-'));
  const started: StandIn[] = [];
  try {
    for (const [file, key] of keys) writeFileSync(join(data, file), key);
    return await callThrough(call, data, started);
  } finally {
    await Promise.all(started.map((standIn) => standIn.stop()));
    for (const file of readdirSync(data)) if (file.endsWith('.pem')) keys.set(file, readFileSync(join(data, file)));
    rmSync(data, { recursive: true });
  }
}
