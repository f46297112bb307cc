import type { Received } from './send.ts';

/** The body in the charset that the reply names. One that the web does not know, such as `utf8mb4`, is read as UTF-8. */
export function bodyText({ headers, body }: Received): string {
  const charset = /;\s*charset="?([\w.:-]+)/i.exec(headers['content-type'] ?? '')?.[1];
  try {
    // As a stream, because Node 20 otherwise reads the € and the curly quotes of windows-1252 as control characters.
    return new TextDecoder(charset).decode(body, { stream: true });
  } catch {
    return new TextDecoder().decode(body);
  }
}
