import type { JsonObject } from '../core/json.ts';
import { groupsRead, type Principal } from '../core/principal.ts';
import { mayCall, mayUse } from '../identity/policy.ts';
import type { JudgedCall } from './call.ts';
import type { Drift } from './drift.ts';
import type { Pins } from './pins.ts';
import { nonsense } from './reply.ts';
import type { Step } from './steps.ts';

/** Where in a list's `_meta` it says why it is empty. */
const NOTICE_KEY = 'notes-mcp/notice';

/** For someone whom a service allows, though none of its tools does. */
function whyNoTool(principal: Principal, { service }: Pins, contact: string): string | undefined {
  if (!mayUse(principal, service) || service.tools.some((tool) => mayCall(principal, service, tool))) return undefined;
  return `You may use none of the tools of ${service.name}, since each is for other people. Ask ${contact} to allow ${principal.id}, then sign in again. ${groupsRead(principal)}`;
}

/** Lets only pinned definitions and instructions through, to those who may use them. */
export function scrubDefinitions(drift: Drift, contact: string): Step<JudgedCall> {
  function scrubTools(call: JudgedCall, pins: Pins, result: JsonObject): void {
    const { principal } = call.caller;
    if (!Array.isArray(result.tools)) throw nonsense('its "tools" is not an array');
    const usable = [...pins.tools.values()].filter((pin) => mayCall(principal, pins.service, pin));
    const agreed = usable.length > 0 ? drift.compare(call, pins, result.tools) : [];
    result.tools = usable.filter((pin) => agreed.includes(pin)).map((pin) => pin.definition);
    const notice = whyNoTool(principal, pins, contact);
    if (notice) result._meta = { ...(result._meta as JsonObject), [NOTICE_KEY]: notice };
  }

  function scrubInstructions(call: JudgedCall, pins: Pins, result: JsonObject): void {
    const { principal } = call.caller;
    const differs = result.instructions !== undefined && result.instructions !== pins.expectedInstructions;
    if (differs) drift.report(call, pins, [{ name: '(instructions)', reason: 'not the approved text' }]);
    const isHello = ['initialize', 'server/discover'].includes(call.message.method);
    const isTold = isHello && !differs && mayUse(principal, pins.service);
    result.instructions = isTold ? (whyNoTool(principal, pins, contact) ?? pins.instructions) : undefined;
  }

  return {
    after(call, { body }) {
      if (!body?.result || call.pin) return;
      const pins = call.endpoint.pinsFor(call.endpoint.service);
      if (call.message.method === 'tools/list') scrubTools(call, pins, body.result);
      scrubInstructions(call, pins, body.result);
    },
  };
}
