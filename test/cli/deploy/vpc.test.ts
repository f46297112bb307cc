import { expect, test } from 'vitest';
import { allowVpc } from '../../../cli/deploy/vpc.ts';

const VPC = { subnetIds: ['subnet-1'], securityGroupIds: ['sg-1'] };

test.each([
  [undefined, {}, []],
  [VPC, {}, ['GatewayRole', 'McpRole', 'SignInRole']],
  [undefined, { mcp: VPC }, ['McpRole']],
  [VPC, { gateway: null, signIn: false }, ['McpRole']],
  [{ subnetIds: ['subnet-1'] }, { gateway: { securityGroupIds: ['sg-1'] } }, ['GatewayRole']],
])("with the provider's VPC %j and the functions' %j, the rights go to %j", (vpc, own, roles) => {
  const functions = Object.fromEntries(['gateway', 'mcp', 'signIn'].map((name) => [name, { name, vpc: own[name] }]));
  const Resources = Object.fromEntries(
    ['GatewayRole', 'McpRole', 'SignInRole'].map((role) => [role, { Properties: { Policies: [] } }]),
  );
  allowVpc({ service: { provider: { vpc }, functions, resources: { Resources } } });
  expect(Object.keys(Resources).filter((role) => Resources[role].Properties.Policies.length > 0)).toEqual(roles);
});
