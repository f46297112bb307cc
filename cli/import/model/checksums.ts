import { createHash } from 'node:crypto';

/** By file. The hub gives a large file's SHA-256, and a small one's id in git, which is shorter. */
export type Checksums = Record<string, string>;

const GIT_ID_LENGTH = 40;

export function sha256(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('hex');
}

export function hasChecksum(bytes: Uint8Array, checksum: string): boolean {
  if (checksum.length !== GIT_ID_LENGTH) return sha256(bytes) === checksum;
  return createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex') === checksum;
}
