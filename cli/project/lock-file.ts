import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../../lib/config/config.ts';
import { buildListings } from '../../lib/config/plan.ts';
import { DEFAULT_MAX_DESCRIPTION } from '../../lib/config/settings/gateway.ts';
import { Failure } from '../../lib/core/failure.ts';
import { parseJson } from '../../lib/core/json.ts';
import { type Definition, LOCK_FORMAT, type Lock, parseLock } from '../../lib/core/lock.ts';
import { judgeText, judgeTool } from '../../lib/safety/scrub/judge.ts';
import { remoteListing } from '../../lib/services/remote/listing.ts';
import { checkPolicies } from './check-policies.ts';
import { readSaved } from './files.ts';
import { type LockChange, lockChanges } from './lock-changes.ts';
import type { Project } from './project.ts';

export const LOCK_FILE = 'tools.lock.json';
export const NO_PINS: Lock = { format: LOCK_FORMAT, services: {} };

/** A project that has no lock yet has approved nothing. */
export function readLock(root: string): Lock {
  const path = join(root, LOCK_FILE);
  return existsSync(path) ? parseLock(parseJson(readSaved(path))) : NO_PINS;
}

export function lockText(lock: Lock): string {
  return `${JSON.stringify(lock, null, 2)}\n`;
}

export function writeLock(root: string, lock: Lock): void {
  writeFileSync(join(root, LOCK_FILE), lockText(lock));
}

/** The definitions that remote servers gave, by service. */
export type Given = Record<string, Definition[]>;

export function givenIn({ services }: Lock): Given {
  return Object.fromEntries(Object.entries(services).map(([name, { upstream = [] }]) => [name, upstream]));
}

export interface Draft {
  lock: Lock;
  /** Why it cannot be approved. */
  faults: string[];
  /** The tools that the config names and no definition was given for. */
  missing: { service: string; tool: string }[];
}

/** What the config's services list, as the scrubber judges it. */
export function draftLock(config: Config, given: Given): Draft {
  const { lock, faults, missing }: Draft = {
    lock: { format: LOCK_FORMAT, services: buildListings(config) },
    faults: [],
    missing: [],
  };
  for (const [service, { instructions = '', tools }] of Object.entries(lock.services)) {
    const twice = tools.find(({ name }, at) => tools.findIndex((other) => other.name === name) < at);
    if (twice) throw new Failure('invalid_input', `two tools are named ${twice.name}`, { hint: 'Rename one.' });
    const options = config.services[service];
    const limit = (options?.kind === 'notes' ? undefined : options?.maxDescription) ?? DEFAULT_MAX_DESCRIPTION;
    faults.push(
      ...judgeText(instructions).map((reason) => `the instructions of ${service}: ${reason}`),
      ...tools.flatMap((tool) => judgeTool(tool, limit).map((reason) => `${tool.name} of ${service}: ${reason}`)),
    );
    if (options?.kind !== 'remote') continue;
    const remote = remoteListing(options, given[service] ?? [], limit);
    lock.services[service] = remote.listing;
    faults.push(...remote.faults.map(([tool, reason]) => `${tool} of ${service}: ${reason}`));
    missing.push(...remote.missing.map((tool) => ({ service, tool })));
  }
  if (faults.length === 0) checkPolicies(config, given);
  return { lock, faults, missing };
}

export function approvable({ lock, faults }: Draft): Lock {
  if (faults.length === 0) return lock;
  const hint =
    'Reword it in the config, where "description" replaces the words of others and "maxDescription" sets the limit.';
  throw new Failure('invalid_input', `the scrubber would drop ${faults.join('; ')}`, { hint });
}

/** What the config's services list, if the scrubber would drop none of it. */
export function buildLock(config: Config, given: Given = {}): Lock {
  return approvable(draftLock(config, given));
}

export function refuseStale(changes: Omit<LockChange, 'lines'>[]): void {
  if (changes.length === 0) return;
  const what = changes
    .map(({ subject, change }) => `${subject} is ${change}`)
    .slice(0, 5)
    .join(', ');
  throw new Failure('invalid_input', `${LOCK_FILE} is stale: ${what}`, {
    hint: 'An edit of the config, an upgrade of notes-mcp or a change at a remote server does this. Run "notes-mcp lock" and review the diff.',
  });
}

/** The project's lock, if it is what the config gives. No remote server is asked. */
export function currentLock({ root, config }: Project): Lock {
  const stored = readLock(root);
  const draft = draftLock(config, givenIn(stored));
  const unpinned = draft.missing.map(({ service, tool }) => ({
    subject: `${service}/${tool}`,
    change: 'new' as const,
  }));
  refuseStale([...unpinned, ...lockChanges(stored, approvable(draft))]);
  return stored;
}
