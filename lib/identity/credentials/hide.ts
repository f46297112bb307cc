import { LRUCache } from 'lru-cache';
import { marker } from '../../safety/redact/redactor.ts';

/** A shorter text would turn up by chance. */
const MIN_HIDDEN_LENGTH = 8;

/** A pattern for a sign: as it is, or escaped for a URL, or for JSON, which may itself be inside JSON. */
function spellings(sign: string): string {
  const hex = sign.charCodeAt(0).toString(16);
  return `(?:\\\\{0,3}\\x${hex}|\\\\{1,2}u00${hex}|%${hex})`;
}

const patterns = new LRUCache<string, RegExp>({
  max: 100,
  memoMethod: (key) => new RegExp(key.replace(/\W/g, spellings), 'gi'),
});

function hideOne(reply: string, secret: string): string {
  // The key may come back without its scheme, as in `token KEY`.
  const key = secret.slice(secret.lastIndexOf(' ') + 1);
  if (key.length < MIN_HIDDEN_LENGTH) return reply;
  // Nothing escapes these, so a signed token, which is long and ever new, costs no pattern.
  return reply.replaceAll(/^[\w.-]+$/.test(key) ? key : patterns.memo(key), marker('secret'));
}

/** A reply, less the secrets that it echoes. */
export function hideSecrets(reply: string, secrets: readonly string[]): string {
  return secrets.reduce(hideOne, reply);
}
