import { Failure } from '../core/failure.ts';
import { differsFromPin } from '../core/lock.ts';
import { mayCall, notAllowed } from '../identity/policy.ts';
import type { Call, Pinned, Routed, SignedIn, Understood } from './call.ts';
import type { Drift } from './drift.ts';
import type { Step } from './steps.ts';

/** Refuses a call to a tool that is not pinned, that has left its pin, or that this principal may not call. */
export function findTool(drift: Drift, contact: string): Step<Call & Routed & SignedIn & Understood, Pinned> {
  return {
    before(call) {
      const { endpoint, caller, message } = call;
      if (message.method !== 'tools/call') return { pin: undefined };
      const pin = endpoint.find(message.params?.name);
      if (!pin) {
        const visible = endpoint.tools().filter(([, tool]) => mayCall(caller.principal, tool.service, tool));
        const hint = `The tools are: ${visible.map(([name]) => name).join(', ') || 'none'}.`;
        throw new Failure('unknown_tool', '"params.name" is not an approved tool', { hint });
      }
      if (!mayCall(caller.principal, pin.service, pin)) throw notAllowed(caller.principal, pin.name, contact);
      if (drift.lastSeen(call, pin) === 'differs') throw differsFromPin(pin.name);
      return { pin };
    },
  };
}
