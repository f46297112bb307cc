import type { JsonObject } from '../../lib/core/json.ts';
import type { StackResources } from '../project/framework.ts';
import type { Outputs } from './outputs.ts';

/** Text, or a CloudFormation function that gives text. */
export type Value = string | JsonObject;

/** What one choice of parameters adds to the template. */
export interface Addition {
  resources?: StackResources;
  /** For whichever Lambda reads them. */
  settings?: Record<string, Value>;
  outputs?: Partial<Record<keyof Outputs, Value>>;
}

export const ref = (name: string): Value => ({ Ref: name });

export const attribute = (resource: string, name: string): Value => ({ 'Fn::GetAtt': [resource, name] });

/** `Fn::Join`, not `Fn::Sub`, so that a parameter's text stays text. */
export const concatenated = (...parts: Value[]): Value => ({ 'Fn::Join': ['', parts] });

/** An IAM policy document. */
export function allowing(...statements: JsonObject[]): JsonObject {
  return { Version: '2012-10-17', Statement: statements.map((statement) => ({ Effect: 'Allow', ...statement })) };
}

/** The ARN of something in this account and region. */
export function regionalArn(service: string, resource: string): Value {
  return concatenated(
    'arn:',
    ref('AWS::Partition'),
    `:${service}:`,
    ref('AWS::Region'),
    ':',
    ref('AWS::AccountId'),
    `:${resource}`,
  );
}
