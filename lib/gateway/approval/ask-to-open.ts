import { isObject } from '../../core/json.ts';
import { CAPABILITIES_KEY, isModern, type Message } from '../../core/rpc/message.ts';
import type { Call, Understood } from '../request/call.ts';
import type { Step } from '../request/steps.ts';
import { type Reply, resultReply } from '../results/reply.ts';

function opensUrls({ params }: Message): boolean {
  const declared = isObject(params?._meta) && params._meta[CAPABILITIES_KEY];
  return isObject(declared) && isObject(declared.elicitation) && isObject(declared.elicitation.url);
}

/**
 * For a refusal that a person can mend at a `url`: has the client offer to open it, if it says that it can. It asks
 * once. The client's answer is never read, since only the page can change how the repeated call ends.
 */
export function askToOpen(request: Message, reason: string | null, url: unknown): Reply | undefined {
  const { name, inputResponses, requestState } = request.params ?? {};
  const wasAsked = inputResponses !== undefined || requestState !== undefined;
  if (typeof url !== 'string' || wasAsked || !isModern(request) || !opensUrls(request)) return undefined;
  const params = { mode: 'url', url, message: `${name}: ${reason}. Finish on this page, then continue.` };
  const inputRequests = { page: { method: 'elicitation/create', params } };
  return resultReply(request, { resultType: 'input_required', inputRequests, requestState: 'asked' });
}

/** The same for a refusal by the MCP Lambda, which comes back as a result. */
export function askAfterReport(): Step<Call & Partial<Understood>> {
  return {
    after({ message }, reply) {
      const { report } = reply;
      if (message && report) Object.assign(reply, askToOpen(message, report.reason, report.url));
    },
  };
}
