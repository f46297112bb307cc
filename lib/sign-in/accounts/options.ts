import type { KeyObject } from 'node:crypto';
import type { Verify } from '../../identity/verify.ts';
import type { ThirdParty } from './third-party.ts';

export interface PersonalService extends ThirdParty {
  /** Groups and principal ids. */
  allow: readonly string[];
}

export interface AccountOptions {
  services: readonly PersonalService[];
  /** The public half of the key with which the other Lambdas sign. */
  assertionKey(): Promise<KeyObject>;
  /** The other Lambdas' own check of a caller's token, given the public key of our tokens. */
  verifier(ownKey: KeyObject): Verify;
}
