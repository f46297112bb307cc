import { normalizeEncoding } from '@exodus/bytes/encoding-lite.js';
import type { Received } from './send.ts';

/** The body in the charset that the reply names. As on the web, an unknown name such as `utf8mb4` counts as none. */
export function bodyText({ headers, body }: Received): string {
  const charset = /;\s*charset="?([\w.:-]+)/i.exec(headers['content-type'] ?? '')?.[1] ?? '';
  // As a stream, because Node 20 otherwise reads the € and the curly quotes of windows-1252 as control characters.
  return new TextDecoder(normalizeEncoding(charset) ?? 'utf-8').decode(body, { stream: true });
}
