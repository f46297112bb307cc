import { describe, expect, inject, test } from 'vitest';
import { redirectUris } from '../../../cli/assistants.ts';
import { grantsOf, lintFaults, ofType, resolve } from './template.ts';

const packaged = inject('packaged');
const { sandbox, assertion, exchange, domain } = Object.fromEntries(
  Object.entries(packaged).map(([name, one]) => [name, one.template]),
);
const all = (template, type) => ofType(template, type).map(([, { Properties }]) => resolve(Properties));
const settingsOf = (template, name) =>
  resolve(template.Resources[`${name}LambdaFunction`].Properties.Environment.Variables);
const allGrants = (template, role) => grantsOf(template, role).map(({ action, on }) => `${action} ${on}`);
const isTracing = (grant) => grant.startsWith('xray:');
const mayDo = (template, role) => allGrants(template, role).filter((grant) => !isTracing(grant));
const logging = (name) => ['CreateLogStream', 'PutLogEvents'].map((action) => `logs:${action} ${name}LogGroup.Arn`);

describe.each(Object.entries(packaged))('the %s variant', (name, { template, file }) => {
  /** What only a stage with the sign-in Lambda has. */
  const withSignIn = (...items) => (name === 'domain' ? [] : items);

  test.runIf(process.env.CFN_LINT_PYTHON)('has no error under cfn-lint', () => expect(lintFaults(file)).toEqual([]));

  test('serves only the gateway and the sign-in, on $default, with throttling and access logs', () => {
    expect(all(template, 'ApiGatewayV2::Stage')).toMatchObject([
      {
        StageName: '$default',
        DefaultRouteSettings: { ThrottlingRateLimit: 1000, ThrottlingBurstLimit: 1000 },
        AccessLogSettings: { DestinationArn: 'HttpApiLogGroup.Arn' },
      },
    ]);
    expect(all(template, 'ApiGatewayV2::Integration')).toMatchObject([
      { IntegrationUri: 'GatewayLambdaFunction.Arn' },
      ...withSignIn({ IntegrationUri: 'SignInLambdaFunction.Arn' }),
    ]);
    expect(all(template, 'ApiGatewayV2::Route').map(({ RouteKey }) => RouteKey)).toEqual([
      'GET /health',
      'GET /.well-known/oauth-protected-resource',
      'GET /.well-known/jwks.json',
      'ANY /notes/mcp',
      'GET /.well-known/oauth-protected-resource/notes/mcp',
      ...withSignIn(
        'GET /.well-known/oauth-authorization-server',
        'GET /.well-known/openid-configuration',
        'POST /oauth/register',
        'POST /oauth/token',
        'GET /oauth/jwks',
        'ANY /oauth/{proxy+}',
      ),
    ]);
  });

  test('runs the Lambdas on Node 24 and arm64, under their own roles, with timeouts that nest', () => {
    const platform = { Runtime: 'nodejs24.x', Architectures: ['arm64'] };
    expect(all(template, 'Lambda::Function')).toMatchObject([
      { ...platform, Role: 'GatewayRole.Arn', Timeout: 28 },
      { ...platform, Role: 'McpRole.Arn', Timeout: 15 },
      ...withSignIn({ ...platform, Role: 'SignInRole.Arn', Timeout: 25 }),
    ]);
    expect(all(template, 'Lambda::Version')).toEqual([]);
    expect(all(template, 'ApiGatewayV2::Integration')[0].TimeoutInMillis).toBe(30_000);
    expect(all(template, 'IAM::Role').flatMap(({ ManagedPolicyArns = [] }) => ManagedPolicyArns)).toEqual([]);
  });

  test('lets only the gateway invoke the MCP Lambda, and only through its AWS_IAM URL', () => {
    const { FunctionName } = template.Resources.McpLambdaFunction.Properties;
    const on = `arn:AWS::Partition:lambda:AWS::Region:AWS::AccountId:function:${FunctionName}`;
    expect(all(template, 'Lambda::Url')).toEqual([{ AuthType: 'AWS_IAM', TargetFunctionArn: 'McpLambdaFunction.Arn' }]);
    expect(all(template, 'Lambda::Permission')).toMatchObject([
      { FunctionName: 'GatewayLambdaFunction.Arn' },
      ...withSignIn({ FunctionName: 'SignInLambdaFunction.Arn' }),
    ]);
    expect(grantsOf(template, 'GatewayRole').filter(({ action }) => action.startsWith('lambda:'))).toEqual([
      { action: 'lambda:InvokeFunctionUrl', on, when: { StringEquals: { 'lambda:FunctionUrlAuthType': 'AWS_IAM' } } },
      { action: 'lambda:InvokeFunction', on, when: { Bool: { 'lambda:InvokedViaFunctionUrl': 'true' } } },
    ]);
  });

  test('lets the gateway count, read revocations and add audit records, and nothing more', () => {
    expect(mayDo(template, 'GatewayRole').filter((grant) => !grant.startsWith('lambda:'))).toEqual([
      ...logging('Gateway'),
      'dynamodb:GetItem CallersTable.Arn',
      'dynamodb:UpdateItem CallersTable.Arn',
      'dynamodb:PutItem AuditTable.Arn',
      ...(['assertion', 'job'].includes(name) ? ['kms:GetPublicKey SigningKey.Arn'] : []),
    ]);
    const { when } = grantsOf(template, 'GatewayRole').find(({ action }) => action === 'dynamodb:UpdateItem');
    expect(when).toEqual({ 'ForAllValues:StringLike': { 'dynamodb:LeadingKeys': ['count#*', 'seen#*'] } });
  });

  test('lets the MCP Lambda read notes or obtain its credential, and nothing more', () => {
    const notes = ['dynamodb:GetItem NotesTable.Arn'];
    const credential = {
      job: [...notes, 'kms:Sign SigningKey.Arn'],
      assertion: ['kms:Sign SigningKey.Arn'],
      exchange: ['ssm:GetParameter arn:AWS::Partition:ssm:AWS::Region:AWS::AccountId:parameter/notes-mcp/secret'],
    };
    expect(mayDo(template, 'McpRole')).toEqual([...logging('Mcp'), ...(credential[name] ?? notes)]);
  });

  test('traces both Lambdas with X-Ray if the stage asks for it, and else has no such permission', () => {
    const isOn = name === 'domain';
    for (const lambda of ['Gateway', 'Mcp']) {
      const { TracingConfig } = template.Resources[`${lambda}LambdaFunction`].Properties;
      expect(TracingConfig).toEqual(isOn ? { Mode: 'Active' } : undefined);
      expect(allGrants(template, `${lambda}Role`).filter(isTracing)).toEqual(
        isOn ? ['xray:PutTraceSegments *', 'xray:PutTelemetryRecords *'] : [],
      );
    }
  });

  test('has on-demand tables with recovery and TTL, and logs that expire', () => {
    const table = {
      BillingMode: 'PAY_PER_REQUEST',
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
    };
    const expiring = { ...table, TimeToLiveSpecification: { AttributeName: 'expires', Enabled: true } };
    expect(all(template, 'DynamoDB::Table')).toMatchObject([
      table,
      expiring,
      expiring,
      ...withSignIn({ TimeToLiveSpecification: expiring.TimeToLiveSpecification }),
    ]);
    expect(all(template, 'Logs::LogGroup').map(({ RetentionInDays }) => RetentionInDays)).toEqual([
      30,
      30,
      30,
      ...withSignIn(30),
    ]);
  });

  test('has alarms on errors, throttles and dropped tools', () => {
    const alarms = all(template, 'CloudWatch::Alarm');
    expect(alarms.map(({ MetricName, Dimensions }) => `${MetricName} ${Dimensions[0].Value}`)).toEqual([
      ...['Errors', 'Throttles'].flatMap((metric) => [
        `${metric} GatewayLambdaFunction`,
        `${metric} McpLambdaFunction`,
      ]),
      '5xx HttpApi',
      'ToolErrors GatewayLambdaFunction',
      'DroppedTools GatewayLambdaFunction',
      ...withSignIn('Errors SignInLambdaFunction', 'Throttles SignInLambdaFunction'),
    ]);
    for (const alarm of alarms) expect(alarm).toMatchObject({ Threshold: 0, AlarmActions: ['AlarmTopic'] });
  });

  test('keeps its data on removal, unless it is the sandbox', () => {
    const holders = ['DynamoDB::Table', 'Cognito::UserPool', 'Cognito::UserPoolGroup'].flatMap((type) =>
      ofType(template, type),
    );
    const policies = new Set(holders.flatMap(([, one]) => [one.DeletionPolicy, one.UpdateReplacePolicy]));
    expect([...policies]).toEqual(name === 'sandbox' ? [undefined] : ['RetainExceptOnCreate', 'Retain']);
    expect(settingsOf(template, 'Mcp').NOTES_SAMPLES === 'true').toBe(name === 'sandbox');
  });

  test("is not open, and holds no local value and nothing of the shell's", () => {
    const text = JSON.stringify(template, (key, value) => (key === 'CallbackURLs' ? undefined : value));
    expect(text).not.toMatch(
      /NOTES_OPEN|127\.0\.0\.1|localhost|from-the-shell|LOCALACCESSKEY|local-secret|AWS_ENDPOINT|dummy/,
    );
  });
});

test("the stack's own pool has no self sign-up, a group per owner, and its three clients", () => {
  const url = 'HttpApi.ApiEndpoint/notes/mcp';
  expect(resolve(sandbox.Outputs.McpUrl.Value)).toBe(url);
  expect(all(sandbox, 'Cognito::UserPool')).toMatchObject([
    { UserPoolTier: 'ESSENTIALS', AdminCreateUserConfig: { AllowAdminCreateUserOnly: true } },
  ]);
  expect(all(sandbox, 'Cognito::UserPoolDomain')).toMatchObject([{ Domain: 'notes-uuid', ManagedLoginVersion: 2 }]);
  expect(all(sandbox, 'Cognito::ManagedLoginBranding')).toMatchObject([
    { ClientId: 'AssistantClient' },
    { ClientId: 'SignInClient' },
  ]);
  expect(all(sandbox, 'Cognito::UserPoolResourceServer')).toMatchObject([
    { Identifier: url, Scopes: [{ ScopeName: 'read' }] },
  ]);
  expect(all(sandbox, 'Cognito::UserPoolClient')).toMatchObject([
    { GenerateSecret: false, AllowedOAuthFlows: ['code'], CallbackURLs: redirectUris([]) },
    { AllowedOAuthScopes: ['openid'], CallbackURLs: ['HttpApi.ApiEndpoint/oauth/callback'] },
    { GenerateSecret: true, AllowedOAuthFlows: ['client_credentials'], AllowedOAuthScopes: [`${url}/read`] },
  ]);
  expect(all(sandbox, 'Cognito::UserPoolGroup').map(({ GroupName }) => GroupName)).toEqual(['oncall', 'platform']);
  expect(all(assertion, 'Cognito::UserPoolGroup').map(({ GroupName }) => GroupName)).toEqual(['sre', 'payments']);
  expect(settingsOf(assertion, 'Mcp')).toMatchObject({
    NOTES_GRANTS: 'service:ServiceClient=sre',
    NOTES_SCOPE: `${url}/read`,
  });
});

test.each([
  ['SigningKey', 'McpRole'],
  ['SignInKey', 'SignInRole'],
])('%s signs for %s alone', (key, role) => {
  const { KeyPolicy, KeySpec } = resolve(assertion.Resources[key].Properties);
  expect(KeySpec).toBe('RSA_2048');
  const signing = KeyPolicy.Statement.filter(({ Action }) => /kms:(\*|Sign|Create)/.test(String(Action)));
  expect(signing).toMatchObject([
    { Action: 'kms:Sign', Condition: { ArnEquals: { 'aws:PrincipalArn': `${role}.Arn` } } },
  ]);
  expect(all(domain, 'KMS::Key')).toEqual([]);
});

test('the sign-in Lambda may use its table, key and secret, read revocations, and nothing more', () => {
  expect(mayDo(exchange, 'SignInRole')).toEqual([
    ...logging('SignIn'),
    ...['Get', 'Put', 'Update', 'Delete'].map((verb) => `dynamodb:${verb}Item SignInTable.Arn`),
    'dynamodb:GetItem CallersTable.Arn',
    'kms:Sign SignInKey.Arn',
    'kms:GetPublicKey SignInKey.Arn',
    'ssm:GetParameter arn:AWS::Partition:ssm:AWS::Region:AWS::AccountId:parameter/notes-mcp/sign-in',
  ]);
  expect(JSON.stringify(domain)).not.toContain('SignIn');
});

test("a team's issuer replaces the pool, and its domain the API's own address", () => {
  for (const own of [exchange, domain]) expect(JSON.stringify(own)).not.toContain('Cognito');
  expect(domain.Outputs.McpUrl.Value).toBe('https://notes.example/notes/mcp');
  expect(all(domain, 'ApiGatewayV2::Api')).toMatchObject([
    { DisableExecuteApiEndpoint: true, CorsConfiguration: { AllowOrigins: ['https://app.example'] } },
  ]);
  expect(settingsOf(domain, 'Gateway')).toMatchObject({
    NOTES_ISSUER: 'https://issuer.example',
    NOTES_ALLOWED_ORIGINS: 'https://app.example',
  });
});
