import { Failure } from '../../lib/core/failure.ts';
import { AwsError } from '../../lib/platform/aws/service.ts';
import { errorSentence } from '../terminal/output.ts';

const REMEDIES: [type: RegExp, cause: string, remedy: string][] = [
  [/AccessDenied/, 'your AWS credentials may not do this', 'Use a profile that has the right.'],
  [
    /Expired|UnrecognizedClient|InvalidSignature/,
    'the AWS credentials are expired or wrong',
    'Sign in to AWS again ("aws sso login"). If they came from this shell\'s variables, start the console anew.',
  ],
  [
    /Throttl|Throughput|RequestLimit/,
    'AWS is throttling the table',
    'Try again in a moment, or choose a shorter period.',
  ],
];

function awsCause(error: unknown): AwsError | undefined {
  if (error instanceof AwsError) return error;
  return error instanceof Error ? awsCause(error.cause) : undefined;
}

/** An error as a page shows it. Where AWS refused, it says why in plain words, and what to do. */
export function explain(error: unknown): string {
  const refusal = awsCause(error);
  const [, cause, remedy] = REMEDIES.find(([type]) => refusal && type.test(refusal.type)) ?? [];
  if (!refusal || !cause) return errorSentence(error);
  const effect = error instanceof Failure ? `${error.message.replace(` (${refusal.message})`, '')}: ` : '';
  return `${effect}${cause} (${refusal.message}). ${remedy}`;
}
