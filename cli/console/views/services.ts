import { DEFAULT_MAX_DESCRIPTION } from '../../../lib/config/settings/gateway.ts';
import { ALL_SERVICES, endpointUrl, type Policy, type Service } from '../../../lib/core/service.ts';
import type { Telemetry } from '../../../lib/core/telemetry.ts';
import { judgePins } from '../../../lib/gateway/tool/pins.ts';
import { listSwitches, type Switch, switchFor } from '../../../lib/stores/switches.ts';
import type { Inventory } from '../../project/inventory.ts';
import type { LockChange } from '../../project/lock-changes.ts';
import type { Target } from '../../project/target.ts';
import { errorSentence } from '../../terminal/output.ts';
import { type DiffLine, markedLines } from './differences.ts';

/** How a tool stands to the pin that the stack holds, and why the scrubber drops it, if it does. */
export interface PinState {
  pin: 'same' | 'unknown' | 'dropped' | LockChange['change'];
  lines: DiffLine[];
  verdict: string[];
}

export interface ToolView extends PinState, Pick<Policy, 'writes' | 'rules' | 'approval'> {
  name: string;
  description: string;
  /** Groups and principal ids. A caller must be named by each of these lists. */
  allow: (readonly string[])[];
  off: Switch | undefined;
}

export interface ServiceView {
  name: string;
  kind?: Service['kind'] | undefined;
  url: string;
  tools: ToolView[];
}

export interface ServicesView {
  /** The one URL for every service, where there are several. */
  url: string | undefined;
  faults: string[];
  switches: Switch[];
  services: ServiceView[];
}

export function pinState(changes: LockChange[], subject: string, verdict: string[] = []): PinState {
  const found = changes.find((one) => one.subject === subject);
  return { pin: found?.change ?? 'same', lines: found?.change === 'changed' ? markedLines(found.lines) : [], verdict };
}

/** The pins that the gateway itself drops, such as one over the stack's limit on a description, with its reasons. */
function findDropped(service: Service, inventory: Inventory): Map<unknown, string[]> {
  const dropped = new Map<unknown, string[]>();
  const listener: Telemetry = {
    log: (_level, _message, fields) => dropped.set(fields?.tool, fields?.reasons as string[]),
    count: () => undefined,
  };
  const limit = service.maxDescription ?? inventory.maxDescription ?? DEFAULT_MAX_DESCRIPTION;
  judgePins(service, inventory.lock.services[service.name] ?? { tools: [] }, limit, listener);
  return dropped;
}

function toolViews(service: Service, inventory: Inventory, { allowlist }: Target, switches: Switch[]): ToolView[] {
  const owners = service.kind === 'notes' ? [...allowlist, 'per NOTES_GRANTS'] : undefined;
  const dropped = findDropped(service, inventory);
  const pinned = inventory.lock.services[service.name]?.tools ?? [];
  return service.tools.map(({ name, policy: { writes, allow, rules, approval } }) => {
    const definition = pinned.find((tool) => tool.name === name);
    const state = pinState(inventory.unapproved, `${service.name}/${name}`, dropped.get(name));
    const known = !definition ? 'new' : service.kind === 'remote' ? 'unknown' : state.pin;
    return {
      ...{ name, writes, rules, approval, ...state },
      description: String(definition?.description ?? ''),
      allow: [service.allow, allow, owners].filter((list) => list !== undefined),
      pin: dropped.has(name) ? 'dropped' : known,
      off: switchFor(switches, service.name, { name, writes }),
    };
  });
}

/** What the stack serves. It asks no remote server and runs no config, since the switches are needed most in an outage. */
export async function servicesView(target: Target): Promise<ServicesView> {
  const faults: string[] = [];
  const [switches, inventory] = await Promise.all([
    listSwitches(target.tables.callers),
    target.inventory().catch((error) => void faults.push(`The tools could not be listed: ${errorSentence(error)}`)),
  ]);
  const services = target.services.map((name) => {
    const service = inventory?.services.find((one) => one.name === name);
    const tools = inventory && service ? toolViews(service, inventory, target, switches) : [];
    return { name, kind: service?.kind, url: endpointUrl(name, target.url), tools };
  });
  return { url: services.length > 1 ? endpointUrl(ALL_SERVICES, target.url) : undefined, faults, switches, services };
}
