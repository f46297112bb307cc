import type { KeyObject } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { APIGatewayProxyEventV2, Context } from 'aws-lambda';
import Provider from 'oidc-provider';
import serverless from 'serverless-http';
import { Failure } from '../core/failure.ts';
import { remember } from '../core/remember.ts';
import { logRequest } from '../core/telemetry.ts';
import { EXCHANGE_GRANT } from '../identity/credentials/exchange.ts';
import { OAUTH_PATHS } from '../identity/own-issuer.ts';
import { isLoopback } from '../platform/http/loopback.ts';
import { fromEvent, type LambdaHandler, type LambdaResult, toResult } from '../platform/lambda.ts';
import { grantStore } from '../stores/grants.ts';
import { accountPage } from './accounts/account-page.ts';
import { storedAccounts } from './accounts/accounts.ts';
import { noteAssistants } from './accounts/assistants.ts';
import { connectPages } from './accounts/connect-page.ts';
import { accountRoutes } from './accounts/for-programs.ts';
import { approvalMiddleware } from './approvals/list.ts';
import { MAX_REQUEST_BYTES } from './limits.ts';
import { spendRefreshToken } from './oauth/adapter.ts';
import { finishSignIn } from './oauth/callback.ts';
import { configuration } from './oauth/configuration.ts';
import { askConsent } from './oauth/consent.ts';
import { loadKeys } from './oauth/key.ts';
import { exchangeRelay, relay } from './oauth/relay.ts';
import { authorizationQuery, registrationBody, tokenForm } from './oauth/requests.ts';
import { returnToAssistant } from './oauth/resume.ts';
import { storedSignIns } from './oauth/sign-ins.ts';
import type { SignInOptions } from './options.ts';
import { visitor } from './pages/browser.ts';
import { failureAnswer, showFaults } from './pages/faults.ts';
import type { Middleware } from './pages/respond.ts';
import type { Site } from './pages/site.ts';
import { answerStrayLink, isRoute } from './routes.ts';

/** All that serves a person's accounts and assistants. `ownKey` is the public key of our access tokens. */
async function accountMiddleware(site: Site, ownKey: KeyObject): Promise<Middleware[]> {
  const accounts = storedAccounts(site);
  // At every start, so that a service is seen to have left. The keys need no table, and an account's next use tries again.
  await accounts.known().catch(() => undefined);
  return [
    accountRoutes(site, accounts, site.options.accounts.verifier(ownKey)),
    connectPages(site, accounts),
    accountPage(site, accounts),
    noteAssistants(site),
  ];
}

/** Of what oidc-provider lists, we answer in the query alone; and it does not know of the grant that we relay. */
const correctMetadata: Middleware = async (context, next) => {
  await next();
  if (!context.path.startsWith('/.well-known/') || context.status !== 200) return;
  const grant_types_supported = ['authorization_code', 'refresh_token', 'client_credentials'];
  context.body = { ...(context.body as object), grant_types_supported, response_modes_supported: ['query'] };
};

/** Koa as a Lambda handler. What a middleware throws is thrown here, not hidden behind Koa's own 500. */
function asHandler(provider: Provider, origin: URL): LambdaHandler {
  const faults = new WeakMap<object, unknown>();
  provider.use(async (context, next) => {
    const { event } = (context.req as IncomingMessage & { apiGateway: { event: APIGatewayProxyEventV2 } }).apiGateway;
    // oidc-provider builds its URLs from these, and serverless-http takes every request for HTTPS.
    context.req.headers.host = origin.host;
    Object.assign(context.req.socket, { encrypted: origin.protocol === 'https:' });
    context.state.body = event.body;
    await next().catch((error: unknown) => faults.set(event.requestContext, error));
  });
  const run = serverless(provider);
  return async (event, context) => {
    const result = await run(event, context);
    if (faults.has(event.requestContext)) throw faults.get(event.requestContext);
    return result as LambdaResult;
  };
}

async function start(options: SignInOptions): Promise<LambdaHandler> {
  const keys = await loadKeys(options.key);
  const store = grantStore(options.grants, keys.storage);
  const signIns = storedSignIns(store, options);
  const publicKey = await keys.signing.keyObject();
  const relayExchange = exchangeRelay(options, publicKey, signIns);
  const provider = new Provider(options.origin, configuration(options, keys, store, signIns));
  const run = asHandler(provider, new URL(options.origin));
  provider.use(showFaults(provider, options));
  provider.on('grant.error', (_context, error) =>
    options.telemetry.log('warn', 'token refused', { reason: error.error_detail ?? error.error_description }),
  );
  provider.use(correctMetadata);
  provider.use(spendRefreshToken(store));
  const site = { options, provider, store, signIns, visit: visitor(store, signIns, options) };
  provider.use(askConsent(site));
  provider.use(finishSignIn(site));
  provider.use(returnToAssistant(site));
  for (const middleware of approvalMiddleware(site, keys.approvals)) provider.use(middleware);
  for (const middleware of await accountMiddleware(site, publicKey)) provider.use(middleware);

  return async (event, context) => {
    const { method, path, headers, body: bytes } = fromEvent(event, context);
    if (method === 'OPTIONS') return toResult({ status: 204 });
    let query = event.rawQueryString ?? '';
    let body = bytes.toString();
    if (path === OAUTH_PATHS.authorization) query = authorizationQuery(query, options);
    if (method === 'POST' && path === OAUTH_PATHS.registration) body = registrationBody(body);
    if (method === 'POST' && path === OAUTH_PATHS.token) {
      const form = new URLSearchParams(body);
      const grantType = form.getAll('grant_type').join();
      // A job's client is the provider's: it finds this endpoint in the metadata, and gets the provider's token.
      if (grantType === 'client_credentials')
        return toResult(await relay(options.teamProvider.issuer, form, headers.authorization));
      if (grantType === EXCHANGE_GRANT) return toResult(await relayExchange(form));
      body = tokenForm(body, options);
    }
    headers['content-length'] = String(Buffer.byteLength(body));
    return run({ ...event, rawPath: path, rawQueryString: query, headers, body, isBase64Encoded: false }, context);
  };
}

function checkRequest(event: APIGatewayProxyEventV2, context: Context, origin: string): void {
  const { path, headers, body } = fromEvent(event, context);
  if (!isRoute(path)) throw new Failure('not_found', 'there is no such route');
  const asked = `${new URL(origin).protocol}//${headers.host}`;
  const isOurs = URL.canParse(asked) && (isLoopback(origin) ? isLoopback(asked) : new URL(asked).origin === origin);
  if (!isOurs) throw new Failure('forbidden', "the Host is not this gateway's");
  if (Math.max(body.length, event.rawQueryString?.length ?? 0) > MAX_REQUEST_BYTES) {
    throw new Failure('too_large', `the request is over ${MAX_REQUEST_BYTES} bytes`);
  }
}

/** The authorization server that assistants see. It signs nobody in itself: the team's provider does. */
export function createSignIn(options: SignInOptions): LambdaHandler {
  const started = remember(() => start(options));

  const answer: LambdaHandler = async (event, context) => {
    const stray = answerStrayLink(fromEvent(event, context));
    if (stray) return toResult(stray);
    checkRequest(event, context, options.origin);
    return (await started())(event, context);
  };

  return async (event, context) => {
    const path = event.rawPath ?? '';
    const outcome = await answer(event, context).catch(Failure.from);
    // Never the query or the end of a path: they hold codes and ids.
    const fields = { route: path.split('/', 3).join('/'), awsRequestId: context.awsRequestId };
    logRequest(options.telemetry, outcome instanceof Failure ? outcome : { status: outcome.statusCode }, fields);
    return outcome instanceof Failure ? toResult(failureAnswer(outcome, path, options.contact)) : outcome;
  };
}
