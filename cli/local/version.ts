import { buildPlan, type Plan, type Stage } from '../../lib/config/plan.ts';
import { Failure } from '../../lib/core/failure.ts';
import type { Lock } from '../../lib/core/lock.ts';
import { type Inventory, takeInventory } from '../project/inventory.ts';
import { currentLock, readLock } from '../project/lock-file.ts';
import type { Project } from '../project/project.ts';

/** The project's files at one moment, as the local stack needs them. It is plain data. */
export interface Version {
  /** Its config lacks the hosted services, whose code only the MCP Lambda's bundle needs. */
  project: Project;
  plan: Plan;
  lock: Lock;
  inventory: Inventory;
  /** Why the lock does not approve the config. That stops only the tools concerned. */
  lockFault: string | undefined;
}

function findLockFault(project: Project): string | undefined {
  try {
    currentLock(project);
    return undefined;
  } catch (error) {
    if (error instanceof Failure) return error.sentence;
    throw error;
  }
}

export function readVersion(project: Project, stage: Stage): Version {
  const { config, root } = project;
  const plan = buildPlan(config, stage);
  const lock = readLock(root);
  const services = Object.fromEntries(Object.entries(config.services).filter(([, { kind }]) => kind !== 'hosted'));
  return {
    project: { ...project, config: { ...config, services } },
    plan,
    lock,
    inventory: takeInventory(config, plan, lock),
    lockFault: findLockFault(project),
  };
}
