import { type Addition, allowing, attribute, joined, ref } from './template.ts';

const GITHUB = 'token.actions.githubusercontent.com';

/** A role for the GitHub workflows with these subjects, which can import and do nothing else. */
export function importRole(subjects: string[]): Addition {
  // An account can have only one provider for an issuer, so it is not this stack's to create.
  const provider = joined('arn:', ref('AWS::Partition'), ':iam::', ref('AWS::AccountId'), `:oidc-provider/${GITHUB}`);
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
