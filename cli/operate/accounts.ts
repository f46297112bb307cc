import * as z from 'zod';
import { parseJson } from '../../lib/core/json.ts';
import { ACCOUNT_PATHS } from '../../lib/identity/credentials/personal.ts';
import { send } from '../../lib/platform/http/send.ts';
import { hasConnections } from '../../lib/stores/connections.ts';
import type { Target } from '../project/target.ts';
import { warn } from '../terminal/output.ts';

const swept = z.object({ notRevoked: z.array(z.string()) });

/** A revoked person's grants are of no use here already. This has the sign-in Lambda delete them, and revoke them upstream. */
export async function sweepAccounts({ url, tables, services }: Target, id: string): Promise<void> {
  if (!(await hasConnections(tables.callers, id, services).catch(() => true))) return;
  const headers = { 'content-type': 'application/json' };
  const request = {
    method: 'POST',
    headers,
    body: JSON.stringify({ principal: id }),
    timeoutMs: 28_000,
    maxBytes: 65_536,
  };
  const received = await send(new URL(ACCOUNT_PATHS.sweep, url), request).catch(() => undefined);
  const left = swept.safeParse(received && parseJson(received.body)).data?.notRevoked;
  if (!left) warn(`warning: the sign-in Lambda did not answer, so no third party was told. Revoke ${id} again.`);
  for (const service of left ?? [])
    warn(
      `note: the third party of ${service} did not take the tokens back. They are deleted here; end the grant there too.`,
    );
}
