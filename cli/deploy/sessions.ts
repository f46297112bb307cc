import { type Addition, allowing, attribute, ref } from './template.ts';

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
