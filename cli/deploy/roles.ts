import type { JsonObject } from '../../lib/core/json.ts';
import type { Resources } from '../project/framework.ts';
import { allowing, attribute, regionalArn, type Value } from './template.ts';

export const ROLES = { gateway: 'GatewayRole', mcp: 'McpRole', signIn: 'SignInRole' } as const;

export interface Policy {
  PolicyName: string;
  PolicyDocument: JsonObject;
}

/**
 * Puts a policy inside a role, so that it is there before the function is. One of the same name in the project's
 * `serverless.yml` wins, as any key there does.
 */
export function grant(resources: Resources, role: string, policy: Policy): void {
  const policies = resources[role]?.Properties.Policies as Policy[];
  if (!policies.some(({ PolicyName }) => PolicyName === policy.PolicyName)) policies.push(policy);
}

/** Spelled out, because a reference would close a cycle: a role names the function, which names a key or the role. */
export function functionArn(name: string): Value {
  return regionalArn('lambda', `function:${name}`);
}

/** A function URL's caller needs both actions. The conditions rule out a direct Invoke. */
export function callPrivateUrl(functionName: string): Policy {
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

export function readNotes(): Policy {
  const PolicyDocument = allowing({ Action: 'dynamodb:GetItem', Resource: attribute('NotesTable', 'Arn') });
  return { PolicyName: 'read-notes', PolicyDocument };
}
