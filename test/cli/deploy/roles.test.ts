// The zips of the project with everything run each feature, and an IAM simulator that is not ours judges every request
// that they make against the packaged template. The later tests use what the first ones recorded.
import { readFileSync } from 'node:fs';
import { describe, expect, inject, onTestFailed, test, vi } from 'vitest';
import { findTarget } from '../../../cli/operate/find-target.ts';
import { serve } from '../../../cli/terminal/loopback-server.ts';
import { newAssistant } from '../../sign-in/assistant.ts';
import { toolCall } from '../../support/events.ts';
import { startMockProvider } from '../../support/mock-provider.ts';
import { jsonLines } from '../../support/processes.ts';
import { startRemoteServer } from '../../support/remote-server.ts';
import { startThirdParty, THEIR_CLIENT } from '../../support/third-party.ts';
import { shared } from '../../support/use.ts';
import { arn, requestsForCall, STACK_ARN, tableRequest } from './aws-requests.ts';
import { boot } from './boot.ts';
import { startControlPlane } from './control-plane.ts';
import { SECRETS } from './everything.ts';
import { FEATURES, FORBIDDEN } from './features.ts';
import { allowedAmong, allowsAll, deniedAmong, hasSimulator, isAllowed, withoutEachRight } from './iam.ts';

const LAMBDAS = ['Gateway', 'Mcp', 'SignIn'];
const ROLES = [...LAMBDAS, 'Import'];

let provider;
const tokenEndpoint = shared(() =>
  serve(0, () => ({ status: 200, body: { access_token: 'own', token_type: 'Bearer' } })),
);
const hook = shared(() => serve(0, () => ({ status: 200, body: 'ok' })));
const remote = shared(() => startRemoteServer('sessions'));
const party = shared(() => startThirdParty(remote));
const stage = shared(async () => {
  provider = await startMockProvider('cognito', { secret: null });
  const addresses = {
    'https://remote.example/mcp': remote.url,
    'https://machine.example': tokenEndpoint.url,
    'https://party.example': party.url,
  };
  return boot(inject('packaged').everything, provider, {
    addresses,
    secrets: { ...SECRETS, APP_SECRET: THEIR_CLIENT.secret, HOOK: hook.url },
  });
});
const controlPlane = shared(() => startControlPlane('notes-mcp-prod', stage));

/** The stage as a subcommand finds it, with its requests noted as those of `by`. */
async function targetAs(by) {
  vi.stubEnv('AWS_ENDPOINT_URL', controlPlane.url);
  vi.stubEnv('AWS_ENDPOINT_URL_DYNAMODB', (await stage.endpointsFor(by)).AWS_ENDPOINT_URL_DYNAMODB);
  const target = await findTarget({ stage: 'prod' });
  const operator = await target.operator();
  // Anyone may ask STS who they are.
  const actions = controlPlane.actions.splice(0).filter((action) => action !== 'sts:GetCallerIdentity');
  stage.requests.push(...actions.map((action) => ({ by, action, resource: STACK_ARN })));
  const inventory = by === 'Operator' && (await target.inventory());
  controlPlane.actions.length = 0;
  vi.unstubAllEnvs();
  return { ...target, operator: async () => operator, inventory: async () => inventory };
}

/** The provider's person, signed in at a service, or with none at /mcp. */
async function signIn(service) {
  const url = new URL(service ? `/${service}/mcp` : '/mcp', stage.outputs.McpUrl).href;
  const assistant = await newAssistant({ url });
  const tokens = await assistant.refresh(await assistant.signIn());
  const always = { authorization: `Bearer ${tokens.access_token}`, 'content-type': 'application/json' };
  const send = (message, headers, method = 'POST') =>
    fetch(url, { method, headers: { ...always, ...headers }, body: JSON.stringify(message) });
  async function call(name, args, headers) {
    const reply = await (await send(toolCall(name, args), headers)).json();
    return reply.result?.content[0].text ?? JSON.stringify(reply);
  }
  return { send, call, refresh: () => assistant.refresh(tokens) };
}

const world = shared(async () => ({
  url: stage.outputs.McpUrl,
  provider,
  stage,
  signIn,
  asImport: await targetAs('Import'),
  asOperator: await targetAs('Operator'),
}));

const madeBy = (...roles) => stage.requests.filter(({ by }) => roles.includes(by));

/** Requests are of one kind if they differ only in what follows a key's prefix. */
const oneOfEachKind = (requests) => [
  ...new Map(requests.map((one) => [JSON.stringify(one).replaceAll(/#(?:[^"\\]|\\.)*/g, ''), one])).values(),
];

test.each(Object.keys(FEATURES))('%s', async (name) => {
  const logs = Object.values(stage.functions).map((lambda) => Object.assign(lambda, { log: '' }));
  onTestFailed(() =>
    console.error(logs.flatMap(({ log }) => log.split('\n').filter((line) => !line.includes('"INFO"'))).join('\n')),
  );
  await FEATURES[name](world);
});

describe.runIf(hasSimulator)('under the packaged template', () => {
  test.each(ROLES)('the %s role is allowed every request that it made', async (role) => {
    expect(madeBy(role).length).toBeGreaterThan(0);
    expect(await deniedAmong(stage, madeBy(role))).toEqual([]);
  });

  test.runIf(process.env.TABLE_CALLS)(
    'every kind of call that the other tests made to a table is allowed',
    async () => {
      const calls = jsonLines(readFileSync(process.env.TABLE_CALLS, 'utf8'));
      const requests = calls.flatMap(({ by, ...call }) => requestsForCall(by, call));
      expect(new Set(requests.map(({ by }) => by))).toEqual(new Set(LAMBDAS));
      expect(await deniedAmong(stage, oneOfEachKind(requests))).toEqual([]);
    },
  );

  test.each(ROLES)('without any one of its rights, the %s role is denied a request that it made', async (role) => {
    const needless = [];
    for (const { right, actions, stage: poorer } of withoutEachRight(stage, `${role}Role`)) {
      const concerned = oneOfEachKind(madeBy(role)).filter(({ action }) => actions.includes(action));
      if (await allowsAll(poorer, concerned)) needless.push(right);
    }
    expect(needless).toEqual([]);
  });

  test.each(FORBIDDEN)('to %s is denied to %s', async (_, roles, operations, items) => {
    const touched = oneOfEachKind(stage.requests).flatMap(({ resource, context }) =>
      (context?.['dynamodb:LeadingKeys'] ?? []).map((key) => [resource.split('/')[1], key]),
    );
    const guarded = touched.filter((item) => items.test(item.join(' ')));
    expect(guarded).not.toEqual([]);
    const attempts = roles.flatMap((by) =>
      operations.flatMap((operation) =>
        guarded.map(([table, key]) => tableRequest(by, operation, table, operation === 'Scan' ? [] : [key])),
      ),
    );
    expect(await allowedAmong(stage, attempts)).toEqual([]);
  });

  test('no role can sign with a key, read a secret or call a Lambda, unless it did so for a feature', async () => {
    const isGuarded = ({ action }) => /^(kms:Sign|ssm:|lambda:)/.test(action);
    const isMade = (by, { action, resource }) =>
      madeBy(by).some((made) => made.action === action && made.resource === resource);
    const guarded = stage.requests.filter(isGuarded);
    const others = ROLES.flatMap((by) => guarded.filter((one) => !isMade(by, one)).map((one) => ({ ...one, by })));
    expect(others).not.toEqual([]);
    expect(await allowedAmong(stage, others)).toEqual([]);
  });

  test('the gateway cannot invoke the MCP Lambda but through its URL', async () => {
    const viaUrl = madeBy('Gateway').find(({ action }) => action === 'lambda:InvokeFunction');
    expect(await isAllowed(stage, { ...viaUrl, context: {} })).toBe(false);
  });

  test("a function's own code cannot use the rights that Lambda needs for its VPC", async () => {
    const fromCode = madeBy(...LAMBDAS)
      .filter(({ action }) => action.startsWith('ec2:'))
      .map((request) => {
        const { FunctionName } = stage.resources[`${request.by}LambdaFunction`].Properties;
        return { ...request, context: { 'lambda:SourceFunctionArn': arn('lambda', `function:${FunctionName}`) } };
      });
    expect(new Set(fromCode.map(({ by }) => by))).toEqual(new Set(['Gateway', 'Mcp']));
    expect(await allowedAmong(stage, fromCode)).toEqual([]);
  });

  test('an administrator can manage each key, but cannot sign with it or grant that', async () => {
    const PolicyDocument = { Version: '2012-10-17', Statement: [{ Effect: 'Allow', Action: '*', Resource: '*' }] };
    const AdminRole = { Properties: { Policies: [{ PolicyName: 'all', PolicyDocument }] } };
    const withAdmin = { ...stage, resources: { ...stage.resources, AdminRole } };
    for (const key of Object.values(stage.keys)) {
      const may = (action) => isAllowed(withAdmin, { by: 'Admin', action, resource: arn('kms', `key/${key}`) });
      expect(await Promise.all(['kms:PutKeyPolicy', 'kms:Sign', 'kms:CreateGrant'].map(may))).toEqual([
        true,
        false,
        false,
      ]);
    }
  });
});
