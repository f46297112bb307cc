import type { JsonObject } from '../../lib/core/json.ts';
import type { Resources } from '../project/framework.ts';
import { grant, ROLES } from './roles.ts';
import { allowing, attribute } from './template.ts';

function onKeys(operation: string, ...prefixes: string[]): JsonObject {
  return {
    Action: `dynamodb:${operation}`,
    Resource: attribute('CallersTable', 'Arn'),
    Condition: { 'ForAllValues:StringLike': { 'dynamodb:LeadingKeys': prefixes.map((prefix) => `${prefix}#*`) } },
  };
}

/** The gateway asks for approvals and uses them up. Only the sign-in Lambda can write a verdict. */
export function allowApprovals(resources: Resources): void {
  grant(resources, ROLES.gateway, {
    PolicyName: 'ask-for-approval',
    PolicyDocument: allowing(
      onKeys('GetItem', 'pending', 'asked', 'verdict'),
      onKeys('PutItem', 'pending', 'asked'),
      onKeys('UpdateItem', 'asked'),
    ),
  });
  grant(resources, ROLES.signIn, {
    PolicyName: 'give-verdicts',
    PolicyDocument: allowing(onKeys('GetItem', 'asked', 'verdict'), onKeys('PutItem', 'verdict')),
  });
}
