import { Failure } from '../../core/failure.ts';
import { switchFor } from '../../stores/switches.ts';
import type { Admitted, Pinned } from '../request/call.ts';
import type { Step } from '../request/steps.ts';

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
