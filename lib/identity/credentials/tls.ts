import type { Secret, Tls } from '../../core/api.ts';
import type { StoredSecret } from '../../platform/aws/secrets.ts';
import { checkedTls } from '../../platform/http/pem.ts';
import type { TlsOptions } from '../../platform/http/send.ts';

export interface StoredTls {
  read(): Promise<TlsOptions | undefined>;
  forget(): void;
}

/** A config's `tls`, with its secrets read. It is checked again only when one of them has changed. */
export function storedTls(tls: Tls | undefined, secretNamed: (secret: Secret) => StoredSecret): StoredTls {
  const parts = [tls?.ca, tls?.cert, tls?.key].map((part) => (typeof part === 'object' ? secretNamed(part) : part));
  let kept: { source: string; options: TlsOptions } | undefined;

  function forget(): void {
    for (const part of parts) if (typeof part === 'object') part.forget();
  }

  async function read(): Promise<TlsOptions | undefined> {
    if (!tls) return undefined;
    const [ca, cert, key] = await Promise.all(parts.map((part) => (typeof part === 'object' ? part.read() : part)));
    const source = [ca, cert, key].join();
    try {
      if (kept?.source !== source) kept = { source, options: checkedTls({ ca, cert, key }) };
      return kept.options;
    } catch (error) {
      // A certificate and its key are rotated one after the other.
      forget();
      throw error;
    }
  }

  return { read, forget };
}
