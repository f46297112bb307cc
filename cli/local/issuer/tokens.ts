import { createPublicKey, type KeyObject, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { calculateJwkThumbprint, type JWTPayload, SignJWT } from 'jose';
import { keptKey } from '../../project/files.ts';

export const TOKEN_SECONDS = 3600;

export interface IssuerKey {
  privateKey: KeyObject;
  publicKey: KeyObject;
  kid: string;
}

export async function issuerKey(data: string): Promise<IssuerKey> {
  const privateKey = keptKey(join(data, 'issuer-key.pem'));
  const publicKey = createPublicKey(privateKey);
  return { privateKey, publicKey, kid: await calculateJwkThumbprint(publicKey) };
}

/** An access token as the local issuer writes them (RFC 9068). */
export function signAccessToken({ privateKey, kid }: IssuerKey, claims: JWTPayload, seconds: number): Promise<string> {
  return new SignJWT({ jti: randomUUID(), ...claims })
    .setProtectedHeader({ alg: 'RS256', typ: 'at+jwt', kid })
    .setIssuedAt()
    .setExpirationTime(`${seconds}s`)
    .sign(privateKey);
}
