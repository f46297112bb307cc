import type { SharedSettings } from '../../lib/config/settings/shared.ts';
import type { ApiAccess } from '../../lib/core/api.ts';
import type { JsonObject } from '../../lib/core/json.ts';
import type { Caller, Principal } from '../../lib/core/principal.ts';
import { signedAssertion } from '../../lib/identity/credentials/assertion.ts';
import { cachedCredentials } from '../../lib/identity/credentials/cache.ts';
import { channelTo, type OpenChannel } from '../../lib/identity/credentials/channel.ts';
import { tokenExchange } from '../../lib/identity/credentials/exchange.ts';
import { callerProof } from '../../lib/identity/credentials/proof.ts';
import { type Issuer, remoteIssuer } from '../../lib/identity/issuer.ts';
import { ssmSecret } from '../../lib/platform/aws/secrets.ts';
import { awsAccess, awsClient } from './aws.ts';
import { ownIssuerOf } from './identity.ts';

/** The way to one service's API. `audience` is what a credential that names the caller is made out to. */
export type ChannelFor = (service: string, api: ApiAccess, audience?: string) => OpenChannel;

export function channelsFor(
  settings: SharedSettings,
  issuer: Issuer,
  moreClaims: (principal: Principal) => JsonObject,
): ChannelFor {
  const ssm = awsClient('ssm', settings);
  const credentials = cachedCredentials(
    settings.NOTES_API_CREDENTIAL === 'exchange'
      ? tokenExchange({
          issuer: settings.NOTES_EXCHANGE_ISSUER ? remoteIssuer(settings.NOTES_EXCHANGE_ISSUER) : issuer,
          own: ownIssuerOf(settings),
          clientId: String(settings.NOTES_EXCHANGE_CLIENT_ID),
          clientSecret: ssmSecret(ssm, String(settings.NOTES_EXCHANGE_SECRET_PARAMETER)),
          scope: settings.NOTES_API_SCOPE,
        })
      : signedAssertion({
          kms: awsClient('kms', settings),
          key: String(settings.NOTES_SIGNING_KEY),
          issuer: new URL(settings.NOTES_PUBLIC_URL).origin,
          moreClaims,
        }),
  );
  return (_service, api, audience = api.url) =>
    channelTo<Caller>(api, {
      secretNamed: ({ secret }) => ssmSecret(ssm, `${settings.NOTES_SECRETS_PATH}/${secret}`),
      aws: async () => awsAccess(settings),
      ownProof: (caller) => callerProof(credentials, caller, audience),
    });
}
