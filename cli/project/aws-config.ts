import { CloudFormationClient } from '@aws-sdk/client-cloudformation';
import { causeChain, Failure } from '../../lib/core/failure.ts';
import type { AwsAccess } from '../../lib/platform/aws/signed.ts';
import type { TargetOptions } from './target.ts';

/** The Serverless Framework's. */
export const DEFAULT_REGION = 'us-east-1';

const SIGN_IN = 'Sign in to AWS ("aws sso login" or "aws configure"), or choose a profile with --profile.';

export interface AwsConfig {
  region: string;
  profile?: string;
  /** Renews them when they run out, which they do while a console is open. */
  credentials(): Promise<AwsAccess['credentials']>;
}

/** Turns an AWS SDK error into one line. */
export function awsFault(error: Error): never {
  if (/Expired|InvalidClientTokenId|UnrecognizedClient|SignatureDoesNotMatch/.test(error.name)) {
    throw new Failure('unauthenticated', `the AWS credentials are expired or wrong (${error.name})`, { hint: SIGN_IN });
  }
  throw new Failure('unavailable', `the call to AWS failed: ${causeChain(error)}`);
}

function noCredentials(error: Error): never {
  const what = /expired/i.test(error.message) ? 'the AWS sign-in has expired' : 'no AWS credentials were found';
  throw new Failure('unauthenticated', what, { hint: SIGN_IN });
}

/** The region and credentials, found as AWS's own tools find them. */
export async function awsConfig({ region, profile }: TargetOptions): Promise<AwsConfig> {
  // The SDK is pinned to a release that supports every Node that we do, so its notice about later ones is noise.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  const named = region ?? (process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION);
  const fromProfile = (): Promise<string> => new CloudFormationClient({ profile }).config.region();
  const chosen = { profile, region: named || (await fromProfile().catch(() => DEFAULT_REGION)) };
  const provider = new CloudFormationClient(chosen).config.credentials;
  const credentials = (): Promise<AwsAccess['credentials']> => provider().catch(noCredentials);
  await credentials();
  return { ...chosen, credentials };
}
