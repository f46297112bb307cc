import type { SharedSettings } from '../../lib/config/settings/shared.ts';
import type { Secret } from '../../lib/core/api.ts';
import { type StoredSecret, ssmSecret } from '../../lib/platform/aws/secrets.ts';
import { type AwsService, awsService } from '../../lib/platform/aws/service.ts';
import type { AwsAccess } from '../../lib/platform/aws/signed.ts';

export function awsAccess(settings: SharedSettings): AwsAccess {
  return {
    region: settings.AWS_REGION,
    credentials: {
      accessKeyId: settings.AWS_ACCESS_KEY_ID,
      secretAccessKey: settings.AWS_SECRET_ACCESS_KEY,
      sessionToken: settings.AWS_SESSION_TOKEN,
    },
  };
}

export function awsClient(name: 'dynamodb' | 'kms' | 'ssm', settings: SharedSettings): AwsService {
  const own = settings[`AWS_ENDPOINT_URL_${name.toUpperCase() as Uppercase<typeof name>}`];
  return awsService(name, { ...awsAccess(settings), endpoint: own ?? settings.AWS_ENDPOINT_URL });
}

/** Finds the secrets that the config names. */
export function configSecrets(settings: SharedSettings): (secret: Secret) => StoredSecret {
  const ssm = awsClient('ssm', settings);
  return ({ secret }) => ssmSecret(ssm, `${settings.NOTES_SECRETS_PATH}/${secret}`);
}
