// What must hold of every packaged template, whatever the YAML says. roles.test.ts judges the rights.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { describe, expect, inject, test } from 'vitest';
import { lintFaults, ofType, resolve } from './template.ts';

const packaged = inject('packaged');
const { sandbox, assertion, exchange, domain, job, everything } = Object.fromEntries(
  Object.entries(packaged).map(([name, one]) => [name, one.template]),
);
const all = (template, type) => ofType(template, type).map(([, { Properties }]) => resolve(Properties));
const lambda = (template, name) => resolve(template.Resources[`${name}LambdaFunction`].Properties);

test.runIf(process.env.CFN_LINT_PYTHON)(
  "no variant has an error under cfn-lint, nor have the manual's fragments",
  () => {
    expect(everything.Resources.AuditTable.Properties).toHaveProperty('KinesisStreamSpecification');
    expect(lintFaults(Object.values(packaged).map(({ file }) => file))).toEqual([]);
  },
);

describe.each(Object.entries(packaged))('the %s variant', (name, { template }) => {
  test('lets nobody reach the MCP Lambda but through its AWS_IAM URL, and leaves no old version callable', () => {
    expect(all(template, 'Lambda::Url')).toEqual([{ AuthType: 'AWS_IAM', TargetFunctionArn: 'McpLambdaFunction.Arn' }]);
    const waysIn = [...all(template, 'Lambda::Permission'), ...all(template, 'ApiGatewayV2::Integration')];
    expect(JSON.stringify(waysIn)).not.toContain('McpLambdaFunction');
    expect(all(template, 'Lambda::Version')).toEqual([]);
  });

  test('has timeouts that nest', () => {
    for (const { TimeoutInMillis, IntegrationUri } of all(template, 'ApiGatewayV2::Integration')) {
      expect(lambda(template, IntegrationUri.replace('LambdaFunction.Arn', '')).Timeout).toBeLessThan(
        TimeoutInMillis / 1000,
      );
    }
    expect(lambda(template, 'Mcp').Timeout).toBeLessThan(lambda(template, 'Gateway').Timeout);
  });

  test('has alarms on the errors and throttles of each Lambda', () => {
    const alarms = all(template, 'CloudWatch::Alarm').map((one) => `${one.MetricName} ${one.Dimensions[0].Value}`);
    const wanted = ofType(template, 'Lambda::Function').flatMap(([id]) => [`Errors ${id}`, `Throttles ${id}`]);
    expect(alarms).toEqual(expect.arrayContaining(wanted));
  });

  test('gives no role two policies of one name, of which IAM would keep the last', () => {
    const attached = all(template, 'IAM::Policy').flatMap(({ Roles, PolicyName }) =>
      Roles.map((role) => `${role} ${PolicyName}`),
    );
    const inside = ofType(template, 'IAM::Role').flatMap(([role, { Properties }]) =>
      Properties.Policies.map(({ PolicyName }) => `${role} ${PolicyName}`),
    );
    expect([...attached, ...inside]).toEqual([...new Set([...attached, ...inside])]);
  });

  test('keeps its data on removal, unless it is the sandbox', () => {
    const holders = ['DynamoDB::Table', 'Cognito::UserPool', 'Cognito::UserPoolGroup'].flatMap((type) =>
      ofType(template, type),
    );
    const policies = new Set(holders.flatMap(([, one]) => [one.DeletionPolicy, one.UpdateReplacePolicy]));
    expect([...policies]).toEqual(name === 'sandbox' ? [undefined] : ['RetainExceptOnCreate', 'Retain']);
    expect(lambda(template, 'Mcp').Environment.Variables.NOTES_SAMPLES === 'true').toBe(name === 'sandbox');
  });

  test("is not open, and holds no local value and nothing of the shell's", () => {
    const text = JSON.stringify(template, (key, value) => (key === 'CallbackURLs' ? undefined : value));
    expect(text).not.toMatch(
      /NOTES_OPEN|127\.0\.0\.1|localhost|from-the-shell|value-of-|LOCALACCESSKEY|local-secret|AWS_ENDPOINT|dummy/,
    );
  });
});

test('a new project has no Lambda over 512 MB, and tells import so', () => {
  expect(all(everything, 'Lambda::Function').map(({ MemorySize }) => MemorySize)).toEqual([512, 512, 512]);
  expect([everything, sandbox].map(({ Outputs }) => Outputs.McpMemory.Value)).toEqual(['512', '1024']);
});

test('a stage tells import whether it searches by meaning', () => {
  expect([everything, sandbox].map(({ Outputs }) => Outputs.NotesMeaning?.Value)).toEqual(['true', undefined]);
  expect(sandbox.Outputs.RedactKeep.Value).toBe('[]');
});

test("a project's own variables reach the MCP Lambda, its code no other, and its secrets none", () => {
  expect(lambda(everything, 'Mcp').Environment.Variables.TEAM).toBe('ops');
  const [gateway, mcp, signIn] = ['gateway', 'mcp', 'signIn'].map((name) =>
    String(Buffer.concat(Object.values(unzipSync(readFileSync(join(packaged.everything.folder, `${name}.zip`)))))),
  );
  expect([gateway, mcp, signIn].map((code) => code.includes('code of the tool'))).toEqual([false, true, false]);
  expect((gateway + mcp + signIn).includes('value-of-')).toBe(false);
});

test("the stack's own pool has no self sign-up, and a group for each owner", () => {
  expect(all(sandbox, 'Cognito::UserPool')).toMatchObject([
    { AdminCreateUserConfig: { AllowAdminCreateUserOnly: true } },
  ]);
  expect(all(sandbox, 'Cognito::UserPoolGroup').map(({ GroupName }) => GroupName)).toEqual(['oncall', 'platform']);
  expect(all(assertion, 'Cognito::UserPoolGroup').map(({ GroupName }) => GroupName)).toEqual(['sre', 'payments']);
  expect(lambda(assertion, 'Mcp').Environment.Variables.NOTES_GRANTS).toBe('service:ServiceClient=sre');
});

test("a team's issuer replaces the pool, and its domain the API's own address", () => {
  for (const own of [exchange, domain]) expect(JSON.stringify(own)).not.toContain('Cognito');
  expect(JSON.stringify(domain.Resources)).not.toMatch(/SignIn|KMS/);
  expect(domain.Outputs.McpUrl.Value).toBe('https://notes.example/notes/mcp');
  expect(all(domain, 'ApiGatewayV2::Api')).toMatchObject([
    { DisableExecuteApiEndpoint: true, CorsConfiguration: { AllowOrigins: ['https://app.example'] } },
  ]);
});

test('the rights to X-Ray and to a VPC, and the import role, are there only when asked for', () => {
  const ASKED_FOR = /xray:|ec2:|ImportRole/g;
  expect(new Set(JSON.stringify(everything).match(ASKED_FOR)).size).toBe(3);
  expect(JSON.stringify(sandbox).match(ASKED_FOR)).toBe(null);
});

test('only the named workflows can take the import role, in either form of their subject', () => {
  const github = 'token.actions.githubusercontent.com';
  expect(resolve(job.Resources.ImportRole.Properties.AssumeRolePolicyDocument.Statement)).toEqual([
    {
      Effect: 'Allow',
      Action: 'sts:AssumeRoleWithWebIdentity',
      Principal: { Federated: `arn:AWS::Partition:iam::AWS::AccountId:oidc-provider/${github}` },
      Condition: {
        StringEquals: {
          [`${github}:aud`]: 'sts.amazonaws.com',
          [`${github}:sub`]: ['repo:acme/docs:ref:refs/heads/main', 'repo:acme@12/wiki@34:environment:notes'],
        },
      },
    },
  ]);
});
