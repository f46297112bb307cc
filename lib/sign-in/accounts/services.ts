import type { KeyObject } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Verify } from '../../identity/verify.ts';
import { epochSeconds, type GrantStore } from '../../stores/grants.ts';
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

/** A service that the config has, or once had. `since` is when it last came into the config, in milliseconds. */
export interface KnownService {
  service: string;
  since: number;
  hasLeft: boolean;
}

const FOR_GOOD_SECONDS = 100 * 365 * 86_400;

/**
 * Brings the stored list of services up to date with the config. Accounts are stored under hashes, so only this list
 * finds those of a service that has left, and tells a service that returns from one that stayed.
 */
export async function noteServices(store: GrantStore, configured: readonly string[]): Promise<KnownService[]> {
  const records = store<KnownService[]>('Services');
  const before = (await records.get('personal'))?.value;
  // With no list yet, the accounts are from a release that kept none.
  const since = before ? Date.now() : 0;
  const stayed = (name: string): KnownService | undefined =>
    before?.find((one) => one.service === name && !one.hasLeft);
  const known = [
    ...configured.map((service) => stayed(service) ?? { service, since, hasLeft: false }),
    ...(before ?? []).filter(({ service }) => !configured.includes(service)).map((one) => ({ ...one, hasLeft: true })),
  ];
  if (!isDeepStrictEqual(known, before)) await records.put('personal', known, epochSeconds() + FOR_GOOD_SECONDS);
  return known;
}
