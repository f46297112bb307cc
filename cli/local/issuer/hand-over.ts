import { join } from 'node:path';
import { kmsKey } from '../../../lib/platform/aws/kms-key.ts';
import { awsService } from '../../../lib/platform/aws/service.ts';
import { LIFE } from '../../../lib/sign-in/limits.ts';
import { loadKeys } from '../../../lib/sign-in/oauth/key.ts';
import { epochSeconds, grantStore } from '../../../lib/stores/grants.ts';
import { LOCAL_AWS } from '../credentials.ts';
import { LOCAL_SIGN_IN_KEY } from '../kms.ts';
import { localSignInTable } from '../tables.ts';
import { storedClients } from './store.ts';

/** An assistant that registered with the local issuer keeps its client id, so the sign-in Lambda must know it too. */
export async function handOverClients(data: string, urls: { kms: string; dynamodb: string }): Promise<void> {
  const registered = storedClients(join(data, 'issuer.json'));
  if (registered.length === 0) return;
  const keys = await loadKeys(kmsKey(awsService('kms', { ...LOCAL_AWS, endpoint: urls.kms }), LOCAL_SIGN_IN_KEY));
  const clients = grantStore(localSignInTable(urls.dynamodb), keys.storage)('Client');
  for (const stored of registered) {
    const { client_id, client_name, redirect_uris, token_endpoint_auth_method } = stored;
    const secret = { client_secret: stored.client_secret, client_secret_expires_at: stored.client_secret_expires_at };
    const client = { client_id, client_name, redirect_uris, token_endpoint_auth_method, ...secret };
    await clients.put(String(client_id), client, epochSeconds() + LIFE.usedClient);
  }
}
