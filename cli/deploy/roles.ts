import type { JsonObject } from '../../lib/core/json.ts';
import type { Serverless, StackResources } from '../project/framework.ts';
import { LAMBDAS } from '../project/lambdas.ts';
import { type Addition, allowing, attribute, concatenated, ref, regionalArn, type Value } from './template.ts';

export interface IamPolicy {
  PolicyName: string;
  PolicyDocument: JsonObject;
}

/**
 * Puts a policy inside a role, so that it is there before the function is. One of the same name in the project's
 * `serverless.yml` wins, as any key there does.
 */
export function addPolicy(resources: StackResources, role: string, policy: IamPolicy): void {
  const policies = resources[role]?.Properties.Policies as IamPolicy[];
  if (!policies.some(({ PolicyName }) => PolicyName === policy.PolicyName)) policies.push(policy);
}

/** Spelled out, because a reference would close a cycle: a role names the function, which names a key or the role. */
export function functionArn(name: string): Value {
  return regionalArn('lambda', `function:${name}`);
}

/** A function URL's caller needs both actions. The conditions rule out a direct Invoke. */
export function callPrivateUrl(functionName: string): IamPolicy {
  const Resource = functionArn(functionName);
  const PolicyDocument = allowing(
    {
      Action: 'lambda:InvokeFunctionUrl',
      Resource,
      Condition: { StringEquals: { 'lambda:FunctionUrlAuthType': 'AWS_IAM' } },
    },
    { Action: 'lambda:InvokeFunction', Resource, Condition: { Bool: { 'lambda:InvokedViaFunctionUrl': 'true' } } },
  );
  return { PolicyName: 'call-the-private-url', PolicyDocument };
}

export function mayReadNotes(): IamPolicy {
  const PolicyDocument = allowing({ Action: 'dynamodb:GetItem', Resource: attribute('NotesTable', 'Arn') });
  return { PolicyName: 'read-notes', PolicyDocument };
}

function onKeys(operation: string, ...prefixes: string[]): JsonObject {
  return {
    Action: `dynamodb:${operation}`,
    Resource: attribute('CallersTable', 'Arn'),
    Condition: { 'ForAllValues:StringLike': { 'dynamodb:LeadingKeys': prefixes.map((prefix) => `${prefix}#*`) } },
  };
}

/** The gateway asks for approvals and uses them up. Only the sign-in Lambda can write a verdict, or withdraw one. */
export function allowApprovals(resources: StackResources): void {
  addPolicy(resources, LAMBDAS.gateway.role, {
    PolicyName: 'ask-for-approval',
    PolicyDocument: allowing(
      onKeys('GetItem', 'pending', 'waiting'),
      onKeys('BatchGetItem', 'asked', 'verdict', 'withdrawn'),
      onKeys('PutItem', 'pending', 'asked'),
      onKeys('UpdateItem', 'asked', 'waiting'),
    ),
  });
  addPolicy(resources, LAMBDAS.signIn.role, {
    PolicyName: 'give-verdicts',
    PolicyDocument: allowing(
      onKeys('GetItem', 'pending', 'waiting'),
      onKeys('BatchGetItem', 'asked', 'verdict', 'withdrawn'),
      onKeys('PutItem', 'verdict', 'withdrawn'),
    ),
  });
}

/** Lets the gateway keep its sessions with remote servers in the callers table, and touch nothing else there. */
export function sessions(): Addition {
  const PolicyDocument = allowing({
    Action: ['dynamodb:GetItem', 'dynamodb:PutItem', 'dynamodb:DeleteItem'],
    Resource: attribute('CallersTable', 'Arn'),
    Condition: { 'ForAllValues:StringLike': { 'dynamodb:LeadingKeys': ['session#*'] } },
  });
  const Properties = { PolicyName: 'sessions', Roles: [ref('GatewayRole')], PolicyDocument };
  return { resources: { GatewayKeepsSessions: { Type: 'AWS::IAM::Policy', Properties } } };
}

/** Has Lambda send X-Ray a sample of both functions' invocations. */
export function traceWithXRay({ service: { functions, resources } }: Serverless): void {
  // X-Ray has no resources by which to narrow these actions.
  const PolicyDocument = allowing({ Action: ['xray:PutTraceSegments', 'xray:PutTelemetryRecords'], Resource: '*' });
  for (const name of ['gateway', 'mcp'] as const) {
    functions[name].tracing = 'Active';
    addPolicy(resources.Resources, LAMBDAS[name].role, { PolicyName: 'x-ray', PolicyDocument });
  }
}

const GITHUB = 'token.actions.githubusercontent.com';

/** A role for the GitHub workflows with these subjects, which can import and do nothing else. */
export function importRole(subjects: string[]): Addition {
  // An account can have only one provider for an issuer, so it is not this stack's to create.
  const provider = concatenated(
    'arn:',
    ref('AWS::Partition'),
    ':iam::',
    ref('AWS::AccountId'),
    `:oidc-provider/${GITHUB}`,
  );
  const AssumeRolePolicyDocument = allowing({
    Principal: { Federated: provider },
    Action: 'sts:AssumeRoleWithWebIdentity',
    Condition: { StringEquals: { [`${GITHUB}:aud`]: 'sts.amazonaws.com', [`${GITHUB}:sub`]: subjects } },
  });
  const PolicyDocument = allowing(
    { Action: 'cloudformation:DescribeStacks', Resource: ref('AWS::StackId') },
    {
      Action: ['dynamodb:GetItem', 'dynamodb:PutItem', 'dynamodb:Scan', 'dynamodb:DeleteItem'],
      Resource: attribute('NotesTable', 'Arn'),
    },
    { Action: 'dynamodb:PutItem', Resource: attribute('AuditTable', 'Arn') },
  );
  const Properties = { AssumeRolePolicyDocument, Policies: [{ PolicyName: 'import', PolicyDocument }] };
  return {
    resources: { ImportRole: { Type: 'AWS::IAM::Role', Properties } },
    outputs: { ImportRoleArn: attribute('ImportRole', 'Arn') },
  };
}
