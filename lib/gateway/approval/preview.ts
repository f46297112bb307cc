import * as z from 'zod';
import type { MadePreview } from '../../core/approval.ts';
import { beforeSending, Failure, RETRY } from '../../core/failure.ts';
import { parseJson } from '../../core/json.ts';
import type { JudgedCall, Upstream } from '../request/call.ts';
import type { Reply } from '../results/reply.ts';
import type { Pin } from '../tool/pins.ts';

const failedResult = z.object({ error: z.string(), hint: z.string() });

/** The MCP Lambda's own refusal, as the model would have got it from the call itself. */
function whyNone({ status, headers, body, report }: Reply): Failure {
  if (status === 401) return new Failure('unauthenticated', String(body?.error?.message), { headers });
  const [block] = Array.isArray(body?.result?.content) ? body.result.content : [];
  const said = failedResult.safeParse(parseJson(block?.text ?? '')).data;
  const { error, hint } = said ?? { error: body?.error?.message ?? 'it gave none', hint: RETRY };
  const options = { hint, forModel: true, ...(report?.url && { fields: { url: report.url } }) };
  if (report?.outcome === 'refused') return new Failure('invalid_input', String(error), options);
  return new Failure('bad_upstream', `the call was not made, because its preview failed: ${error}`, options);
}

/** Has the MCP Lambda say what a call would do, if its tool can. It throws where the tool refuses the call. */
export async function fetchPreview(
  previews: Upstream,
  call: JudgedCall,
  { service, hasPreview }: Pin,
): Promise<MadePreview | undefined> {
  if (!hasPreview) return undefined;
  const reply = await previews(call, service).catch(beforeSending);
  return reply.report?.preview ?? beforeSending(whyNone(reply));
}
