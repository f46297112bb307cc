import type { SignInSettings } from '../../lib/config/settings/sign-in.ts';
import { remember } from '../../lib/core/remember.ts';
import type { Service } from '../../lib/core/service.ts';
import { kmsKey } from '../../lib/platform/aws/kms-key.ts';
import type { AccountOptions } from '../../lib/sign-in/accounts/options.ts';
import { thirdParty } from '../../lib/sign-in/accounts/third-party.ts';
import { awsClient, configSecrets } from './aws.ts';
import { identityFor } from './identity.ts';

/** What the sign-in Lambda needs to hold people's accounts at third parties. */
export function accountsFor(services: readonly Service[], settings: SignInSettings): AccountOptions {
  return {
    services: services.flatMap(({ name, kind, api, allow = [] }) => {
      const party = api && thirdParty(name, api, kind === 'remote', configSecrets(settings));
      return party ? { ...party, allow } : [];
    }),
    assertionKey: remember(kmsKey(awsClient('kms', settings), String(settings.NOTES_SIGNING_KEY)).publicKey),
    verifier: (ownKey) => identityFor(settings, ownKey).verify,
  };
}
