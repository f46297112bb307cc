import type { MachineClient } from '../../core/api.ts';
import { Failure } from '../../core/failure.ts';
import { remember } from '../../core/remember.ts';
import type { StoredSecret } from '../../platform/aws/secrets.ts';
import { callFault, DO_NOT_RETRY, statusFault } from '../../platform/http/faults.ts';
import type { TlsOptions } from '../../platform/http/send.ts';
import { bearerProof, type Proof } from './proof.ts';
import { grantedTokens, requestTokens } from './token-endpoint.ts';

const WHO = 'the token endpoint';
/** For a token that does not say how long it lasts. */
const ASSUMED_LIFE_SECONDS = 300;
/** A token is dropped this long before it expires, or halfway through a shorter life. */
const MARGIN_SECONDS = 30;

/** The gateway's own token for one API. All callers share it, and those who come while it is fetched wait for it. */
export function clientCredentials(
  { tokenUrl, clientId, scopes = [] }: MachineClient,
  secret: StoredSecret,
  readTls: () => Promise<TlsOptions | undefined>,
): () => Promise<Proof> {
  async function fetchToken(): Promise<{ token: string; lifeSeconds: number }> {
    const client = { id: clientId, secret: await secret.read(), tls: await readTls() };
    const parameters: Record<string, string> = scopes.length > 0 ? { scope: scopes.join(' ') } : {};
    const { status, body, error } = await requestTokens(tokenUrl, client, 'client_credentials', parameters).catch(
      (cause: unknown) => Promise.reject(callFault(WHO, cause)),
    );
    const { data } = grantedTokens.safeParse(body);
    if (status === 200 && data)
      return { token: data.access_token, lifeSeconds: data.expires_in ?? ASSUMED_LIFE_SECONDS };
    // The secret may have been rotated: read it again next time.
    secret.forget();
    if (!error || status >= 429) throw statusFault(WHO, status);
    throw new Failure('bad_upstream', `${WHO} refused the client ${clientId} (${error})`, { hint: DO_NOT_RETRY });
  }

  const kept = remember(
    fetchToken,
    ({ lifeSeconds }) => Math.max(lifeSeconds - MARGIN_SECONDS, lifeSeconds / 2) * 1000,
  );

  return async function prove(): Promise<Proof> {
    const granted = await kept();
    function renew(): Promise<Proof> {
      kept.forget(granted);
      return prove();
    }
    return { ...bearerProof(granted.token), renew };
  };
}
