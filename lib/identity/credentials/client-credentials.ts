import type { MachineClient } from '../../core/api.ts';
import { remember } from '../../core/remember.ts';
import type { StoredSecret } from '../../platform/aws/secrets.ts';
import { machineTokens, type Tokens } from '../oauth-client/tokens.ts';
import { bearerProof, type Proof, scopesNeeded } from './proof.ts';
import type { StoredTls } from './tls.ts';

/** For a token that does not say how long it lasts. */
const ASSUMED_LIFE_MS = 300_000;
/** A token is dropped this long before it expires, or halfway through a shorter life. */
const MARGIN_MS = 30_000;

function usableMs({ expiresAt }: Tokens): number {
  const life = expiresAt ? expiresAt - Date.now() : ASSUMED_LIFE_MS;
  return Math.max(life - MARGIN_MS, life / 2);
}

/** The gateway's own token for one API. All callers share it, and those who come while it is fetched wait for it. */
export function clientCredentials(
  { tokenUrl, clientId, scopes = [] }: MachineClient,
  secret: StoredSecret,
  tls: StoredTls,
): () => Promise<Proof> {
  const party = { who: 'the token endpoint', url: tokenUrl, secret, tls };
  const kept = remember(() => machineTokens(party, { id: clientId }, scopes), usableMs);

  return async function prove(): Promise<Proof> {
    const granted = await kept();
    function renew(): Promise<Proof> {
      kept.forget(granted);
      return prove();
    }
    return { ...bearerProof(granted.access), renew, lacks: async (scopes) => scopesNeeded(scopes) };
  };
}
