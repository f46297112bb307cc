import type { JsonObject } from '../../core/json.ts';
import { groupsRead, type Principal } from '../../core/principal.ts';
import { ALL_SERVICES, type Service } from '../../core/service.ts';
import { mayCall, mayUse } from '../../identity/policy.ts';
import type { JudgedCall } from '../request/call.ts';
import { offeredTools } from '../request/endpoint.ts';
import type { Step } from '../request/steps.ts';
import type { Drift } from '../tool/drift.ts';
import { nonsense } from './reply.ts';

/** Where in a list's `_meta` it says why it is empty. */
const NOTICE_KEY = 'notes-mcp/notice';

function noTool(principal: Principal, where: string, contact: string): string {
  return `You may use none of the tools ${where}, since each is for other people. Ask ${contact} to allow ${principal.id}, then sign in again. ${groupsRead(principal)}`;
}

/** Someone whom a service does not allow is told nothing of it on its own route. */
function whyNoTool({ endpoint, caller: { principal } }: JudgedCall, contact: string): string | undefined {
  if (endpoint.name === ALL_SERVICES)
    return offeredTools(endpoint, principal).length > 0 ? undefined : noTool(principal, 'here', contact);
  const isShutOut = (service: Service): boolean =>
    mayUse(principal, service) && !service.tools.some((tool) => mayCall(principal, service, tool));
  return endpoint.services.some(isShutOut) ? noTool(principal, `of ${endpoint.name}`, contact) : undefined;
}

/** The pinned instructions of each service that the caller may use. */
function instructionsFor({ endpoint, caller }: JudgedCall): string | undefined {
  const usable = new Set(offeredTools(endpoint, caller.principal).map(([, { service }]) => service));
  const parts = [...usable].flatMap((service) => {
    const { instructions } = endpoint.pinsFor(service);
    if (instructions === undefined || endpoint.name !== ALL_SERVICES) return instructions ?? [];
    return `${service.name}${service.kind === 'notes' ? '' : `, whose tools begin with ${service.name}_`}: ${instructions}`;
  });
  return parts.join('\n\n') || undefined;
}

/** Lets only pinned definitions and instructions through, to those who may use them. */
export function scrubDefinitions(drift: Drift, contact: string): Step<JudgedCall> {
  function scrubTools(call: JudgedCall, result: JsonObject): void {
    const { upstream, pinsFor } = call.endpoint;
    if (!Array.isArray(result.tools)) throw nonsense('its "tools" is not an array');
    const offered = offeredTools(call.endpoint, call.caller.principal);
    const agreed = upstream && offered.length > 0 ? drift.compare(call, pinsFor(upstream), result.tools) : undefined;
    const served = offered.filter(([, pin]) => agreed?.includes(pin) ?? true);
    result.tools = served.map(([name, { definition }]) => ({ ...definition, name }));
    const notice = offered.length === 0 && whyNoTool(call, contact);
    if (notice) result._meta = { ...(result._meta as JsonObject), [NOTICE_KEY]: notice };
  }

  function scrubInstructions(call: JudgedCall, result: JsonObject): void {
    const { upstream, pinsFor } = call.endpoint;
    const pins = upstream && result.instructions !== undefined ? pinsFor(upstream) : undefined;
    const differs = pins && result.instructions !== pins.expectedInstructions;
    if (differs) drift.report(call, pins, [{ name: '(instructions)', reason: 'not the approved text' }]);
    const isHello = ['initialize', 'server/discover'].includes(call.message.method);
    result.instructions = isHello && !differs ? (whyNoTool(call, contact) ?? instructionsFor(call)) : undefined;
  }

  return {
    after(call, { body }) {
      if (!body?.result || call.pin) return;
      if (call.message.method === 'tools/list') scrubTools(call, body.result);
      scrubInstructions(call, body.result);
    },
  };
}
