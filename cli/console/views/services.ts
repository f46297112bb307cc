import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CONFIG_FILE, type Config } from '../../../lib/config/config.ts';
import { buildPlan } from '../../../lib/config/plan.ts';
import { ALL_SERVICES, endpointUrl, type Policy, type Service } from '../../../lib/core/service.ts';
import { listSwitches, type Switch, switchFor } from '../../../lib/stores/switches.ts';
import { type Inventory, takeInventory } from '../../project/inventory.ts';
import { readLock } from '../../project/lock-file.ts';
import { loadProject } from '../../project/project.ts';
import type { Target } from '../../project/target.ts';
import { errorSentence } from '../../terminal/output.ts';
import { dueChanges } from './due.ts';
import { findDrift, findDropped, type PinDifference } from './pins.ts';

export interface ToolView extends Omit<PinDifference, 'change'>, Pick<Policy, 'writes' | 'rules' | 'approval'> {
  name: string;
  description: string;
  /** Groups and principal ids. A caller must be named by each of these lists. */
  allow: (readonly string[])[];
  pin: 'same' | 'unknown' | 'dropped' | PinDifference['change'];
  off: Switch | undefined;
}

export interface ServiceView {
  name: string;
  kind?: Service['kind'];
  url: string;
  faults: string[];
  tools: ToolView[];
}

export interface ServicesView {
  /** The one URL for every service, where there are several. */
  url: string | undefined;
  faults: string[];
  /** How the project's files differ from what the stack serves. */
  due: string[];
  switches: Switch[];
  services: ServiceView[];
}

interface Known {
  target: Target;
  inventory: Inventory;
  /** Whether the inventory is the stack's own, and not a guess from the project's files. */
  isServed: boolean;
  config: Config | undefined;
  switches: Switch[];
}

async function serviceView(service: Service, known: Known): Promise<ServiceView> {
  const { target, inventory, isServed, config, switches } = known;
  const faults: string[] = [];
  const drift = await findDrift(service, inventory, target, config).catch(
    (error) => void faults.push(`Its tools could not be compared: ${errorSentence(error)}`),
  );
  const owners = service.kind === 'notes' ? [...target.allowlist, 'per NOTES_GRANTS'] : undefined;
  const dropped = findDropped(service, inventory);
  const pinned = inventory.lock.services[service.name]?.tools ?? [];
  const tools = service.tools.map(({ name, policy: { writes, allow, rules, approval } }): ToolView => {
    const definition = pinned.find((tool) => tool.name === name);
    const unchanged = definition ? (drift && isServed ? 'same' : 'unknown') : 'new';
    const { change = unchanged, lines = [], verdict = [] } = drift?.get(name) ?? {};
    return {
      name,
      description: String(definition?.description ?? ''),
      ...{ writes, rules, approval },
      allow: [service.allow, allow, owners].filter((list) => list !== undefined),
      pin: dropped.has(name) ? 'dropped' : change,
      lines: change === 'changed' ? lines : [],
      verdict: dropped.get(name) ?? verdict,
      off: switchFor(switches, service.name, { name, writes }),
    };
  });
  return { name: service.name, kind: service.kind, url: endpointUrl(service.name, target.url), faults, tools };
}

async function readProject({ stage }: Target, folder: string): Promise<{ config: Config; inventory: Inventory }> {
  const { root, config } = await loadProject(folder);
  return { config, inventory: takeInventory(config, buildPlan(config, stage), readLock(root)) };
}

/** What the stack serves. The project in `folder` is only compared with that, unless the stack cannot say. */
export async function servicesView(target: Target, folder: string): Promise<ServicesView> {
  const faults: string[] = [];
  const noting = (what: string) => (error: unknown) => void faults.push(`${what}: ${errorSentence(error)}`);
  const unsure = noting("The tools below come from this folder's files, and may not be what the stack serves");
  const [switches, served, project] = await Promise.all([
    listSwitches(target.tables.callers),
    target.inventory().catch(unsure),
    readProject(target, folder).catch(noting("This folder's files could not be compared with the stack")),
  ]);
  const inventory = served ?? project?.inventory;
  const services = target.services.map((name) => {
    const service = inventory?.services.find((one) => one.name === name);
    if (!inventory || !service) return { name, url: endpointUrl(name, target.url), faults: [], tools: [] };
    return serviceView(service, { target, inventory, isServed: Boolean(served), config: project?.config, switches });
  });
  const isProject = existsSync(join(folder, CONFIG_FILE));
  const due = served && project && isProject ? dueChanges(served, project.inventory) : [];
  const url = services.length > 1 ? endpointUrl(ALL_SERVICES, target.url) : undefined;
  return { url, faults, due, switches, services: await Promise.all(services) };
}
