import { projectModel } from '../../cli/import/model/project-model.ts';
import { startDynamoDb } from '../../cli/local/dynamodb.ts';
import { localSettings } from '../../cli/local/environment.ts';
import { answerWith, startFunctionUrl } from '../../cli/local/function-url.ts';
import { startIssuer } from '../../cli/local/issuer/issuer.ts';
import { startKms } from '../../cli/local/kms.ts';
import { startSampleApi } from '../../cli/local/sample-api.ts';
import { localTarget, localToken } from '../../cli/local/target.ts';
import { compileConfig } from '../../cli/project/compile-config.ts';
import { takeInventory } from '../../cli/project/inventory.ts';
import { buildLock } from '../../cli/project/lock-file.ts';
import { askServers } from '../../cli/project/lock-remote.ts';
import { NOTES_ALONE } from '../../cli/project/project.ts';
import { serve } from '../../cli/terminal/loopback-server.ts';
import { gatewayLambda } from '../../functions/gateway.ts';
import { mcpLambda } from '../../functions/mcp.ts';
import { signInLambda } from '../../functions/sign-in.ts';
import * as optional from '../../functions/wiring/optional.ts';
import { buildPlan, LOCAL_STAGE } from '../../lib/config/plan.ts';
import { parseConfig } from '../../lib/config/schema/parse.ts';
import { parseLock } from '../../lib/core/lock.ts';
import { endpointPath } from '../../lib/core/service.ts';
import { TIMEOUTS } from '../../lib/core/timeouts.ts';
import { publishNotes } from '../../lib/services/notes/sources/publish.ts';
import { auditTrail } from '../../lib/stores/audit-trail.ts';
import { httpEvent, lambdaContext, toolCall } from './events.ts';
import { placeKeys } from './keys.ts';
import { tempFolder } from './processes.ts';
import { calledBy } from './table-calls.ts';

/** Routes as the HTTP API does, which also carries cookies apart from the headers. */
export async function asHttpApi({ gateway, signIn }, { headers: { cookie, ...headers }, ...event }) {
  const isSignIn =
    signIn && /^\/(oauth\/|\.well-known\/(oauth-authorization-server|openid-configuration)$)/.test(event.rawPath);
  const sent = { ...event, headers, ...(cookie && { cookies: cookie.split('; ') }) };
  const result = await (isSignIn ? signIn : gateway)(sent, lambdaContext());
  return { ...result, headers: { ...result.headers, ...(result.cookies && { 'set-cookie': result.cookies }) } };
}

/**
 * The real handlers in this process, each behind a real HTTP server, with the local stack's stand-ins on free ports.
 * `settings` are `NOTES_` variables, or a function from the stand-ins' URLs to them, and so is `config`.
 * `notes` are published first, `secrets` are the config's by name, and `lock` is by default what the config gives.
 */
export async function startInProcess(options = {}) {
  const { open = false, sampleApi = false, now, notes, secrets, settings = {} } = options;
  const { path: data, stop: removeData } = tempFolder();
  placeKeys(data);

  const logs = [];
  const metrics = [];
  const apiLog = [];
  /** Every event that reached the MCP Lambda. */
  const forwarded = [];
  const telemetry = (service) => ({
    log: (level, message, fields) => logs.push({ service, level, message, ...fields }),
    count: (metric, amount) => metrics.push({ metric, amount }),
  });

  // Tests may replace any handler, to stand for a fresh instance or a faulty one.
  const handlers = {};
  const gateway = await serve(0, (request) => answerWith((event) => asHttpApi(handlers, event), request));
  const functionUrl = await startFunctionUrl(0, (event) => {
    forwarded.push(event);
    return handlers.mcp(event, lambdaContext(TIMEOUTS.tool + 1000));
  });
  const dynamodb = await startDynamoDb(0);
  const kms = await startKms(0, data, secrets);
  const url = `${gateway.url}/notes/mcp`;
  const apis = [];
  const issuer = await startIssuer(0, { data, resource: url, audience: url, scope: 'notes:read', apis });
  const api = await startSampleApi(0, { issuer: issuer.url, gateway: gateway.url, log: (entry) => apiLog.push(entry) });
  const parts = { gateway, functionUrl, issuer, dynamodb, sampleApi: api, kms };
  const urls = Object.fromEntries(Object.entries(parts).map(([part, standIn]) => [part, standIn.url]));

  const shell = typeof settings === 'function' ? settings(urls) : settings;
  const parsed = parseConfig(
    typeof options.config === 'function' ? await options.config(urls) : (options.config ?? NOTES_ALONE),
  );
  const config = await compileConfig(parsed, data);
  const { model = await projectModel({ root: data, config }) } = options;
  const plan = buildPlan(config, { name: 'sandbox', isLocal: true });
  const lock = options.lock ? parseLock(options.lock) : buildLock(config, await askServers(config, LOCAL_STAGE));
  const local = localSettings({ urls, open, sampleApi, services: plan.services, shell });
  apis.push(api.url, local.mcp.NOTES_API_URL, ...plan.services.map((service) => service.api?.url));
  if (notes) await publishNotes(dynamodb.tables.notes, notes, { redactKinds: local.mcp.NOTES_REDACT, model });

  const newGateway = (changed = {}) =>
    gatewayLambda(
      { ...plan, lock, ...optional },
      { ...calledBy('Gateway', local.gateway), ...changed },
      telemetry('gateway'),
      now,
    );
  const newMcp = (changed = {}) =>
    mcpLambda({ ...plan, config, model }, { ...calledBy('Mcp', local.mcp), ...changed }, telemetry('mcp'));
  const newSignIn = (changed = {}) =>
    signInLambda(plan, { ...calledBy('SignIn', local.signIn), ...changed }, telemetry('sign-in'));
  Object.assign(handlers, { gateway: newGateway(), mcp: newMcp(), signIn: local.signIn && newSignIn() });

  const tokens = new Map();
  function token(account) {
    if (!tokens.has(account)) tokens.set(account, localToken(data, local.environment, account));
    return tokens.get(account);
  }

  /** One event to a gateway handler, as `platform-dev` unless `as` or `token` says otherwise; `as: null` sends none. */
  async function send(
    body,
    { as = 'platform-dev', token: given, headers, handler, remainingMs, service = 'notes', ...event } = {},
  ) {
    const bearer = given ?? (as && (await token(as)));
    const sent = {
      host: new URL(url).host,
      'content-type': 'application/json',
      authorization: bearer ? `Bearer ${bearer}` : undefined,
      ...headers,
    };
    const answer = await (handler ?? handlers.gateway)(
      httpEvent({ path: endpointPath(service), headers: sent, body, ...event }),
      lambdaContext(remainingMs),
    );
    const json = answer.headers['content-type'] === 'application/json' ? JSON.parse(answer.body) : undefined;
    return { status: answer.statusCode, headers: answer.headers, text: answer.body, json };
  }

  /** A tool's result, with `value` holding the parsed `content[0].text`. */
  async function call(name, args, sendOptions) {
    const { json, text } = await send(toolCall(name, args), sendOptions);
    if (!json?.result) throw new Error(`no result: ${text}`);
    return { ...json.result, value: JSON.parse(json.result.content[0].text) };
  }

  async function audit(filter = {}) {
    const records = [];
    for await (const record of auditTrail(dynamodb.tables.audit, filter)) records.push(record);
    return records;
  }

  async function stop() {
    await Promise.all(Object.values(parts).map((part) => part.stop()));
    removeData();
  }

  const { environment } = local;
  const seen = { logs, metrics, apiLog, forwarded, audit };
  const services = plan.services.map(({ name }) => name);
  const stack = {
    url,
    data,
    environment,
    services,
    build: { config, plan, lock },
    parts,
    tables: dynamodb.tables,
    target: localTarget(data, environment, takeInventory(config, plan, lock)),
  };
  return { ...stack, ...seen, handlers, newGateway, newMcp, newSignIn, token, send, call, stop };
}
