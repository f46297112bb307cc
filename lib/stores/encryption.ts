import { createCipheriv, createDecipheriv, createECDH, type ECDH, hkdfSync, randomBytes } from 'node:crypto';

const IV_BYTES = 12;
const TAG_BYTES = 16;
const CURVE = 'prime256v1';
const POINT_BYTES = 65;

/** JSON under AES-GCM, in base64. `place` names its item, so that it cannot be moved to another. */
export function encrypt(key: Buffer, place: string, value: unknown): string {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv('aes-256-gcm', key, iv).setAAD(Buffer.from(place));
  const text = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final()]);
  return Buffer.concat([iv, cipher.getAuthTag(), text]).toString('base64');
}

/** It gives `undefined` for what another key encrypted. */
export function decrypt(key: Buffer, place: string, stored: string): unknown {
  const bytes = Buffer.from(stored, 'base64');
  try {
    const decipher = createDecipheriv('aes-256-gcm', key, bytes.subarray(0, IV_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAAD(Buffer.from(place)).setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
    const text = Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]);
    return JSON.parse(text.toString());
  } catch {
    return undefined;
  }
}

export function keyPairFrom(secret: Buffer): ECDH {
  const pair = createECDH(CURVE);
  pair.setPrivateKey(secret);
  return pair;
}

function sharedKey(own: ECDH, others: Buffer): Buffer {
  return Buffer.from(hkdfSync('sha256', own.computeSecret(others), '', 'sealed', 32));
}

/** Encrypts for the holder of a key pair, with a pair that is made for this value and then forgotten (ECIES). */
export function seal(publicKey: Buffer, place: string, value: unknown): string {
  const once = createECDH(CURVE);
  const point = once.generateKeys();
  return Buffer.concat([point, Buffer.from(encrypt(sharedKey(once, publicKey), place, value), 'base64')]).toString(
    'base64',
  );
}

export function unseal(pair: ECDH, place: string, sealed: string): unknown {
  const bytes = Buffer.from(sealed, 'base64');
  return decrypt(sharedKey(pair, bytes.subarray(0, POINT_BYTES)), place, bytes.toString('base64', POINT_BYTES));
}
