import type { Lambda, Serverless, Vpc } from '../project/framework.ts';
import { LAMBDA_NAMES, LAMBDAS } from '../project/lambdas.ts';
import { addPolicy, functionArn, type IamPolicy } from './roles.ts';
import { allowing } from './template.ts';

const Action = [
  'ec2:CreateNetworkInterface',
  'ec2:DeleteNetworkInterface',
  'ec2:DescribeNetworkInterfaces',
  'ec2:DescribeSubnets',
  'ec2:AssignPrivateIpAddresses',
  'ec2:UnassignPrivateIpAddresses',
];

/** Lambda wants these rights on every resource. Only a request from the function's own code names its ARN. */
function networkInterfaces(functionName: string): IamPolicy {
  const Condition = { ArnEquals: { 'lambda:SourceFunctionArn': functionArn(functionName) } };
  const PolicyDocument = allowing({ Action, Resource: '*' }, { Effect: 'Deny', Action, Resource: '*', Condition });
  return { PolicyName: 'network-interfaces', PolicyDocument };
}

/** As the framework decides it: each key falls back on the provider's, and `null` or `false` opts out. */
function isInVpc({ vpc }: Lambda, fallback: Vpc | undefined): boolean {
  if (vpc === null || vpc === false) return false;
  const { subnetIds, securityGroupIds } = { ...fallback, ...vpc };
  return Boolean(subnetIds && securityGroupIds);
}

/** The framework gives the rights for a VPC to its own default role, which none of our functions has. */
export function allowVpc({ service: { provider, functions, resources } }: Serverless): void {
  for (const name of LAMBDA_NAMES) {
    const [lambda, { role }] = [functions[name], LAMBDAS[name]];
    if (lambda && isInVpc(lambda, provider.vpc)) addPolicy(resources.Resources, role, networkInterfaces(lambda.name));
  }
}
