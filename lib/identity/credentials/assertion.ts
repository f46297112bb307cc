import { randomUUID } from 'node:crypto';
import type { JsonObject } from '../../core/json.ts';
import type { Principal } from '../../core/principal.ts';
import { remember } from '../../core/remember.ts';
import { kmsKey } from '../../platform/aws/kms-key.ts';
import type { AwsService } from '../../platform/aws/service.ts';
import type { Obtain } from './cache.ts';

export const JWKS_PATH = '/.well-known/jwks.json';
const LIFE_SECONDS = 300;

interface Options {
  kms: AwsService;
  key: string;
  issuer: string;
  moreClaims(principal: Principal): JsonObject;
}

/** The key's id alone: its ARN would tell the account. */
function keyIdFor(key: string): string {
  return key.slice(key.lastIndexOf('/') + 1);
}

function segment(value: JsonObject): string {
  return Buffer.from(JSON.stringify(value)).toString('base64url');
}

/**
 * A JWT that names the caller, signed in KMS. It is put together here because JWT libraries sign only with keys that
 * they hold.
 */
export function signedAssertion({ kms, key, issuer, moreClaims }: Options): Obtain {
  return async ({ principal }, aud) => {
    const { id, kind, name, client } = principal;
    const iat = Math.floor(Date.now() / 1000);
    const registered = {
      iss: issuer,
      aud,
      sub: id,
      iat,
      exp: iat + LIFE_SECONDS,
      jti: randomUUID(),
    };
    const claims = { ...registered, kind, name, client_id: client, ...moreClaims(principal) };
    const unsigned = `${segment({ alg: 'RS256', typ: 'JWT', kid: keyIdFor(key) })}.${segment(claims)}`;
    const signature = await kmsKey(kms, key).sign(unsigned);
    return { token: `${unsigned}.${signature.toString('base64url')}`, lifeSeconds: LIFE_SECONDS };
  };
}

/** The key set with which an API verifies those assertions. */
export function assertionKeys(kms: AwsService, key: string): () => Promise<JsonObject> {
  return remember(async () => {
    const jwk = (await kmsKey(kms, key).publicKey()).export({ format: 'jwk' });
    return { keys: [{ ...jwk, kid: keyIdFor(key), alg: 'RS256', use: 'sig' }] };
  });
}
