import type { SharedSettings } from '../../lib/config/settings/shared.ts';
import { type ApiAccess, personalClient } from '../../lib/core/api.ts';
import type { JsonObject } from '../../lib/core/json.ts';
import type { Caller, Principal } from '../../lib/core/principal.ts';
import { signedAssertion } from '../../lib/identity/credentials/assertion.ts';
import { cachedCredentials } from '../../lib/identity/credentials/cache.ts';
import { channelTo, type OpenChannel } from '../../lib/identity/credentials/channel.ts';
import { tokenExchange } from '../../lib/identity/credentials/exchange.ts';
import { personalProofs } from '../../lib/identity/credentials/personal.ts';
import { callerProof } from '../../lib/identity/credentials/proof.ts';
import { type Issuer, remoteIssuer } from '../../lib/identity/issuer.ts';
import { ssmSecret } from '../../lib/platform/aws/secrets.ts';
import { awsAccess, awsClient, configSecrets } from './aws.ts';
import { configuredOwnIssuer } from './identity.ts';

/** The way to one service's API. `audience` is what a credential that names the caller is made out to. */
export type ChannelFor = (service: string, api: ApiAccess, audience?: string) => OpenChannel;

export function channelsFor(
  settings: SharedSettings,
  issuer: Issuer,
  moreClaims: (principal: Principal) => JsonObject,
): ChannelFor {
  const own = configuredOwnIssuer(settings);
  const signing = {
    kms: awsClient('kms', settings),
    key: String(settings.NOTES_SIGNING_KEY),
    issuer: new URL(settings.NOTES_PUBLIC_URL).origin,
  };
  const forApis = cachedCredentials(
    settings.NOTES_API_CREDENTIAL === 'exchange'
      ? tokenExchange({
          issuer: settings.NOTES_EXCHANGE_ISSUER ? remoteIssuer(settings.NOTES_EXCHANGE_ISSUER) : issuer,
          own,
          clientId: String(settings.NOTES_EXCHANGE_CLIENT_ID),
          clientSecret: ssmSecret(awsClient('ssm', settings), String(settings.NOTES_EXCHANGE_SECRET_PARAMETER)),
          scope: settings.NOTES_API_SCOPE,
        })
      : signedAssertion({ ...signing, moreClaims }),
  );
  const forSignIn = cachedCredentials(signedAssertion({ ...signing, moreClaims: () => ({}) }));
  const secretNamed = configSecrets(settings);

  return (service, api, audience = api.url) =>
    channelTo<Caller>(api, {
      secretNamed,
      aws: async () => awsAccess(settings),
      ownProof: personalClient(api)
        ? personalProofs(own?.url, forSignIn, service)
        : (caller) => callerProof(forApis, caller, audience),
    });
}
