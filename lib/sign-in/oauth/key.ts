import { type ECDH, hkdfSync, type KeyObject } from 'node:crypto';
import { ExternalSigningKey } from 'oidc-provider';
import type { KmsKey } from '../../platform/aws/kms-key.ts';
import { keyPairFrom } from '../../stores/encryption.ts';

export interface Keys {
  signing: ExternalSigningKey;
  storage: Buffer;
  cookies: string;
  /** The gateway seals each request for approval to its public half. */
  approvals: ECDH;
}

/**
 * The keys that come of the one in KMS. An RSA PKCS #1 v1.5 signature is deterministic (RFC 8017 §8.2), so that
 * of a fixed text is a lasting secret which only a role that may sign can learn. No JWT's signed part is that text.
 */
export async function loadKeys(key: KmsKey): Promise<Keys> {
  const [publicKey, secret] = await Promise.all([key.publicKey(), key.sign('notes-mcp sign-in secret')]);
  const derive = (purpose: string): Buffer => Buffer.from(hkdfSync('sha256', secret, '', purpose, 32));

  class SigningKey extends ExternalSigningKey {
    override keyObject = (): KeyObject => publicKey;
    override sign = key.sign;
  }

  const signing = Object.assign(new SigningKey(), { alg: 'RS256' });
  return {
    signing,
    storage: derive('storage'),
    cookies: derive('cookies').toString('hex'),
    approvals: keyPairFrom(derive('approvals')),
  };
}
