import { Failure } from '../../core/failure.ts';
import { isLoopback, LOOPBACK_NAMES } from '../../platform/http/loopback.ts';
import type { Call } from './call.ts';
import type { Step } from './steps.ts';

/** The public URL's origin; on loopback, also under this machine's other names. */
function ownOrigins(publicUrl: string): URL[] {
  const { protocol, hostname, port } = new URL(publicUrl);
  return (isLoopback(publicUrl) ? LOOPBACK_NAMES : [hostname]).map((name) => new URL(`${protocol}//${name}:${port}`));
}

/** Feeds both this check and `httpApi.cors`. */
export function allowedOrigins(publicUrl: string, others: readonly string[]): string[] {
  return [...ownOrigins(publicUrl).map((url) => url.origin), ...others];
}

/** Refuses other sites' pages, and DNS rebinding. */
export function checkOrigin(publicUrl: string, otherOrigins: readonly string[]): Step<Call> {
  const hosts = ownOrigins(publicUrl).flatMap((url) => [url.host, ...(url.port ? [] : [`${url.host}:443`])]);
  const origins = allowedOrigins(publicUrl, otherOrigins);
  return {
    before({ headers }) {
      if (!hosts.includes(headers.host?.toLowerCase() ?? '')) {
        throw new Failure('forbidden', "the Host is not this gateway's", { hint: `Call ${publicUrl}.` });
      }
      if (headers.origin !== undefined && !origins.includes(headers.origin)) {
        throw new Failure('forbidden', 'this Origin is not allowed', {
          hint: 'An operator can add it to NOTES_ALLOWED_ORIGINS.',
        });
      }
    },
  };
}
