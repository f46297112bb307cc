import { Failure } from '../../core/failure.ts';
import { remember } from '../../core/remember.ts';
import { callFault, DO_NOT_RETRY } from '../http/faults.ts';
import { AwsError, type AwsService } from './service.ts';

/** A rotated secret is picked up within this time, or at once when the old one is refused. */
const KEEP_MS = 300_000;

export interface StoredSecret {
  read(): Promise<string>;
  forget(): void;
}

/** An SSM SecureString, read when it is first needed. */
export function ssmSecret(ssm: AwsService, parameter: string): StoredSecret {
  async function fetchValue(): Promise<string> {
    try {
      const input = { Name: parameter, WithDecryption: true };
      return (await ssm<{ Parameter: { Value: string } }>('GetParameter', input)).Parameter.Value.trim();
    } catch (cause) {
      if (!(cause instanceof AwsError && cause.type === 'ParameterNotFound')) {
        throw callFault('the secret store (SSM)', cause);
      }
      const name = parameter.slice(parameter.lastIndexOf('/') + 1);
      throw new Failure('unavailable', `the secret ${name} is not set`, { hint: DO_NOT_RETRY, cause });
    }
  }

  const read = remember(fetchValue, () => KEEP_MS);
  return { read, forget: () => read.forget() };
}
