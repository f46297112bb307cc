import { serve } from '../../cli/terminal/loopback-server.ts';
import { send } from '../../lib/platform/http/send.ts';

/** Stands before DynamoDB and notes each call. `before` may delay a call, or answer in its place. */
export async function startTableProxy(endpoint, before = () => undefined) {
  const calls = [];
  const standIn = await serve(0, async ({ method, headers, body }) => {
    const call = { operation: headers['x-amz-target'].split('.')[1], input: JSON.parse(body) };
    calls.push(call);
    const instead = await before(call);
    if (instead) return instead;
    const reply = await send(new URL(endpoint), {
      method,
      headers,
      body: body.toString(),
      timeoutMs: 10_000,
      maxBytes: 2 ** 25,
    });
    const output = JSON.parse(reply.body);
    call.scanned = output.ScannedCount;
    return { status: reply.status, body: output };
  });
  return { ...standIn, calls };
}
