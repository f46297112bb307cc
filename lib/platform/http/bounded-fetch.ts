import { TIMEOUTS } from '../../core/timeouts.ts';
import { send, type TlsOptions } from './send.ts';

interface Init {
  method: string;
  headers: Headers | Record<string, string>;
  body?: URLSearchParams | string | undefined;
}

/** `send` in the shape that oauth4webapi takes, so that its calls are bounded too. */
export async function boundedFetch(
  url: string,
  { method, headers, body }: Init,
  timeoutMs = TIMEOUTS.issuer,
  tls?: TlsOptions,
): Promise<Response> {
  const reply = await send(new URL(url), {
    method,
    headers: Object.fromEntries(new Headers(headers)),
    body: body?.toString(),
    timeoutMs,
    tls,
    maxBytes: 256 * 1024,
  });
  const init = { status: reply.status, headers: { 'content-type': reply.headers['content-type'] ?? '' } };
  return new Response(reply.body.length > 0 ? reply.body.toString() : null, init);
}
