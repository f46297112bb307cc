import { approvalTerms } from '../../lib/core/approval.ts';
import type { StackResources } from '../project/framework.ts';
import { readDeployFile } from '../project/stack.ts';
import { parameterArn, permission, signingKey } from './credential.ts';
import type { Parameters } from './parameters.ts';
import { type Addition, attribute, ref } from './template.ts';

/** What the sign-in Lambda needs. The other two roles gain nothing: they fetch its public key over HTTPS. */
export function signInLambdaNeeds({ given, plan }: Parameters): Addition {
  const secret = given.NOTES_SIGN_IN_SECRET_PARAMETER;
  const key = attribute('SignInKey', 'Arn');
  const { BrokenGlassAlarm, ...always } = readDeployFile('sign-in.yml').Resources as StackResources;
  const hasGlass = plan.services.some(({ tools }) =>
    tools.some(({ policy }) => approvalTerms(policy.approval).breakGlass),
  );
  return {
    resources: {
      ...always,
      ...(hasGlass && BrokenGlassAlarm && { BrokenGlassAlarm }),
      SignInKey: signingKey("Signs assistants' access tokens, and protects the sign-in table", ['SignInRole']),
      ...permission('SignInSigns', 'SignInRole', ['kms:Sign', 'kms:GetPublicKey'], key),
      ...(secret && permission('SignInReadsSecret', 'SignInRole', 'ssm:GetParameter', parameterArn(secret))),
    },
    settings: {
      NOTES_SIGN_IN: 'gateway',
      NOTES_SIGN_IN_TABLE: ref('SignInTable'),
      NOTES_SIGN_IN_KEY: ref('SignInKey'),
    },
    outputs: { SignIn: 'gateway' },
  };
}
