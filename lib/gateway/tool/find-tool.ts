import { Failure } from '../../core/failure.ts';
import type { JsonObject } from '../../core/json.ts';
import { differsFromPin } from '../../core/lock.ts';
import { ALL_SERVICES } from '../../core/service.ts';
import { notAllowed } from '../../identity/policy.ts';
import { switchFor } from '../../stores/switches.ts';
import type { Admitted, Call, Pinned, Routed, SignedIn, Understood } from '../request/call.ts';
import { offeredTools } from '../request/endpoint.ts';
import type { Step } from '../request/steps.ts';
import type { Drift } from './drift.ts';

function unknownTool({ endpoint, caller }: Routed & SignedIn, audit?: JsonObject): Failure {
  const names = offeredTools(endpoint, caller.principal).map(([name]) => name);
  const hint = `The tools are: ${names.join(', ') || 'none'}.`;
  // On `/mcp` the model reads it, and would take "approved" for a call that a person must approve.
  const message = endpoint.name === ALL_SERVICES ? 'there is no such tool' : '"params.name" is not an approved tool';
  return new Failure('unknown_tool', message, { hint, audit });
}

/** Refuses a call to a tool that is not pinned, that has left its pin, or that this principal may not call. */
export function findTool(drift: Drift, contact: string): Step<Call & Routed & SignedIn & Understood, Pinned> {
  return {
    before(call) {
      const { endpoint, caller, message } = call;
      if (message.method !== 'tools/call') return { pin: undefined };
      const pin = endpoint.find(message.params?.name);
      if (!pin) throw unknownTool(call);
      if (!endpoint.offers(caller.principal, pin)) {
        const refusal = notAllowed(caller.principal, pin.name, contact);
        // `/mcp` does not tell a caller which tools others have.
        throw endpoint.name === ALL_SERVICES ? unknownTool(call, { reason: refusal.message }) : refusal;
      }
      if (drift.lastSeen(call, pin) === 'differs') throw differsFromPin(pin.name);
      return { pin };
    },
  };
}

/** Refuses a tool that an operator has disabled. It stays listed, so that an assistant can tell the person why. */
export function switchedOnOnly(contact: string): Step<Admitted & Pinned> {
  return {
    before({ pin, switches }) {
      const off = pin && switchFor(switches, pin.service.name, { name: pin.name, writes: pin.policy.writes });
      if (!off) return;
      const why = off.reason ? `The operator's reason: ${off.reason}` : 'The operator gave no reason.';
      throw new Failure('forbidden', 'switched off', {
        hint: `Nothing was done, and retrying will not help until ${contact} enables it. ${why}`,
        forModel: true,
        audit: { switch: off.target },
      });
    },
  };
}
