import { isUtf8 } from 'node:buffer';
import { createPrivateKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { Failure } from '../../lib/core/failure.ts';

/** The text of a file that a person has saved, by the Encoding Standard: UTF-8, unless a byte-order mark says otherwise. */
export function savedText(bytes: Buffer, name = 'it'): string {
  const text = legacyHookDecode(bytes);
  if (!text.includes('\0') && (!text.includes('\ufffd') || isUtf8(bytes))) return text;
  throw new Failure('invalid_input', `${name} is not UTF-8 text`, { hint: 'Save it as UTF-8.' });
}

export function readSaved(path: string): string {
  return savedText(readFileSync(path), path);
}

/** Replaces a file whole, so that a kill leaves either the old one or the new. */
export function writeWhole(path: string, text: string, mode = 0o600): void {
  writeFileSync(`${path}.new`, text, { mode });
  renameSync(`${path}.new`, path);
}

/** The RSA key at `path`, made on first use. */
export function keptKey(path: string): KeyObject {
  if (!existsSync(path)) {
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    writeWhole(path, privateKey.export({ type: 'pkcs8', format: 'pem' }).toString());
  }
  return createPrivateKey(readFileSync(path));
}
