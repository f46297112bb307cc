import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { unzipSync } from 'fflate';
import { LOCAL_AWS } from '../../../cli/local/credentials.ts';
import { startDynamoDb } from '../../../cli/local/dynamodb.ts';
import { answerWith, startFunctionUrl } from '../../../cli/local/function-url.ts';
import {
  LOCAL_SECRET_PARAMETER,
  LOCAL_SECRETS_PATH,
  LOCAL_SIGN_IN_KEY,
  LOCAL_SIGNING_KEY,
  startKms,
} from '../../../cli/local/kms.ts';
import { serve } from '../../../cli/terminal/loopback-server.ts';
import { SAMPLE_NOTES } from '../../../lib/services/notes/sources/sample.ts';
import { asHttpApi } from '../../support/in-process.ts';
import { startMockIssuer } from '../../support/mock-issuer.ts';
import { SIGN_IN_CLIENT } from '../../support/mock-provider.ts';
import { tempFolder } from '../../support/processes.ts';
import { startTableProxy } from '../../support/table-proxy.ts';
import { arnsFor, functionUrlRequests, requestsForCall, runtimeRequests } from './aws-requests.ts';
import { ofType, resolve } from './template.ts';

const TABLES = { NotesTable: 'notes', CallersTable: 'callers', AuditTable: 'audit', SignInTable: 'sign-in' };
const KEYS = { SigningKey: LOCAL_SIGNING_KEY, SignInKey: LOCAL_SIGN_IN_KEY };

/** One function, from its zip alone, with the template's environment and what Lambda itself adds. */
function bootFunction(zip, cwd, { Handler, FunctionName, Environment }, endpoints, localize) {
  for (const [name, bytes] of Object.entries(unzipSync(readFileSync(zip)))) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), name.endsWith('.mjs') ? localize(Buffer.from(bytes).toString()) : bytes);
  }
  const env = {
    ...Environment.Variables,
    ...endpoints,
    AWS_LAMBDA_FUNCTION_NAME: FunctionName,
    AWS_REGION: LOCAL_AWS.region,
    AWS_ACCESS_KEY_ID: LOCAL_AWS.credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: LOCAL_AWS.credentials.secretAccessKey,
    AWS_SESSION_TOKEN: LOCAL_AWS.credentials.sessionToken,
  };
  const runtime = join(import.meta.dirname, 'lambda-runtime.mjs');
  const child = fork(runtime, [Handler], { cwd, env, execArgv: [], silent: true });
  const booted = { log: '', stop: () => child.kill() };
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (text) => Object.assign(booted, { log: booted.log + text }));
  booted.invoke = (event) =>
    new Promise((done, fail) => {
      const id = randomUUID();
      const ended = () => fail(new Error(booted.log));
      const answered = (reply) =>
        reply.id === id && child.off('message', answered).off('exit', ended) && done(reply.result);
      child.on('message', answered).on('exit', ended).send({ id, event });
    });
  return booted;
}

/** The name of the function to which the template's own routes send a request. */
function routedTo(template, { method, target }) {
  const path = target.replace(/\?.*/, '');
  const matches = ([, { Properties }]) => {
    const [verb, pattern] = Properties.RouteKey.split(' ');
    const form = new RegExp(`^${pattern.replace(/\{\w+\+\}/, '.+').replaceAll(/\{\w+\}/g, '[^/]+')}$`);
    return [method, 'ANY'].includes(verb) && form.test(path);
  };
  const [, route] = ofType(template, 'ApiGatewayV2::Route').find(matches) ?? [];
  return route && resolve(route.Properties.Target).replace('integrations/HttpApiIntegration', '');
}

/**
 * A packaged variant, running. Each resource and outside address of its template is a local stand-in: `addresses` maps
 * more of them, and `secrets` are the config's. The sign-in Lambda runs only if there is a `provider` for it.
 */
export async function boot({ folder, template }, provider?, { addresses = {}, secrets = {} } = {}) {
  const home = tempFolder();
  const functions = {};
  const issuer = provider ?? (await startMockIssuer());
  issuer.onToken = () => ({ status: 200, body: { access_token: 'exchanged', token_type: 'Bearer', expires_in: 60 } });
  const dynamodb = await startDynamoDb(0);
  const kms = await startKms(0, home.path, { SIGN_IN: SIGN_IN_CLIENT.secret, ...secrets });
  const notes = [{ ...SAMPLE_NOTES[1], owner: 'sre' }, SAMPLE_NOTES[1]];
  const api = await serve(0, () => ({ status: 200, body: { notes, total: 2 } }));
  const front = await serve(0, (request) => {
    const invoke = functions[routedTo(template, request)]?.invoke;
    return invoke ? answerWith((event) => asHttpApi({ gateway: invoke }, event), request) : { status: 404 };
  });
  const seen = [];
  const functionUrl = await startFunctionUrl(0, (event) => {
    seen.push(...functionUrlRequests('Gateway', resources.McpLambdaFunction.Properties));
    return functions.Mcp.invoke(event);
  });
  const parts = [issuer, dynamodb, kms, api, front, functionUrl, home];

  /** Endpoints that note what `by` asks of AWS. */
  async function endpointsFor(by) {
    const note = (call) => void seen.push(...requestsForCall(by, call));
    const [tables, others] = [await startTableProxy(dynamodb.url, note), await startTableProxy(kms.url, note)];
    parts.push(tables, others);
    return { AWS_ENDPOINT_URL: others.url, AWS_ENDPOINT_URL_DYNAMODB: tables.url };
  }

  const known = {
    ...TABLES,
    ...KEYS,
    ...arnsFor(template, { ...TABLES, ...KEYS }),
    'HttpApi.ApiEndpoint': front.url,
    'McpLambdaFunctionUrl.FunctionUrl': `${functionUrl.url}/`,
    'UserPool.ProviderURL': issuer.url,
    SignInClient: SIGN_IN_CLIENT.id,
  };
  const outside = [
    ['https://issuer.example', issuer.url],
    ['https://api.example', api.url],
    ['https://notes.example', front.url],
    ['/notes-mcp/sign-in', `${LOCAL_SECRETS_PATH}/SIGN_IN`],
    ['/notes-mcp/secret', LOCAL_SECRET_PARAMETER],
    ['/notes-mcp/prod', LOCAL_SECRETS_PATH],
    [/https:\/\/notes-uuid[^"]+\.amazoncognito\.com\/oauth2/g, issuer.url],
    ...Object.entries(addresses),
  ];
  const localize = (text) => outside.reduce((all, [from, to]) => all.replaceAll(from, to), text);
  const { Resources: resources, Outputs } = JSON.parse(localize(JSON.stringify(resolve(template, known))));

  for (const name of ['Gateway', 'Mcp', ...(provider ? ['SignIn'] : [])]) {
    const { Properties } = resources[`${name}LambdaFunction`];
    const zip = join(folder, basename(Properties.Code.S3Key));
    functions[name] = bootFunction(zip, join(home.path, name), Properties, await endpointsFor(name), localize);
    seen.push(...runtimeRequests(name, Properties));
  }

  const outputs = Object.fromEntries(Object.entries(Outputs).map(([name, { Value }]) => [name, Value]));
  const stop = () => Promise.all([...Object.values(functions), ...parts].map((part) => part.stop()));
  return {
    outputs,
    resources,
    metadata: template.Metadata,
    keys: KEYS,
    functions,
    requests: seen,
    endpointsFor,
    issuer,
    dynamodb,
    stop,
  };
}
