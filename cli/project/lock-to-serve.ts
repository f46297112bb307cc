import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../../lib/config/config.ts';
import { type Definition, EDITION, type Listing, type Lock } from '../../lib/core/lock.ts';
import type { Service } from '../../lib/core/service.ts';
import { warn } from '../terminal/output.ts';
import { type LockChange, lockChanges } from './lock-changes.ts';
import { approvable, draftLock, givenIn, LOCK_FILE, readLock, refuseStale } from './lock-file.ts';
import type { Project } from './project.ts';

const argumentNames = ({ inputSchema }: Definition): string[] => Object.keys(inputSchema.properties ?? {}).sort();

/** What of a definition comes from the config alone. The rest is our wording, which a release may change. */
function fromConfig(kind: Service['kind'], definition: Definition): unknown {
  const { inputSchema: _, ...rest } = definition;
  if (kind === 'notes') return rest.name;
  // A remote tool's arguments come from the server's definition in the lock.
  return kind === 'remote' ? rest : [rest, argumentNames(definition)];
}

/** What an earlier edition's listing is in today's wording. A part that the config has changed stays as it was approved. */
function reworded(kind: Service['kind'], approved: Listing, fresh: Listing): Listing {
  // An argument that is no longer shown has been fixed in the config.
  const isReworded = (old: Definition, tool: Definition): boolean =>
    isDeepStrictEqual(fromConfig(kind, tool), fromConfig(kind, old)) &&
    (kind !== 'remote' || argumentNames(old).every((name) => argumentNames(tool).includes(name)));
  const tools = approved.tools.map((old) => fresh.tools.find((tool) => isReworded(old, tool)) ?? old);
  return { ...approved, ...(kind === 'notes' && { instructions: fresh.instructions }), tools };
}

/**
 * The lock for the gateway. Under one that an earlier release wrote, a model is still shown what the person approved,
 * while calls are checked against what this release makes of the same config.
 */
export function lockToServe(config: Config, stored: Lock): Lock {
  if ((stored.edition ?? 0) >= EDITION) return stored;
  const fresh = draftLock(config, givenIn(stored)).lock.services;
  const services = Object.entries(stored.services).map(([name, approved]) => {
    const [options, listing] = [config.services[name], fresh[name]];
    const current = options && listing && reworded(options.kind, approved, listing);
    return [name, current && !isDeepStrictEqual(current, approved) ? { ...approved, current } : approved];
  });
  return { ...stored, services: Object.fromEntries(services) };
}

/** The stored lock in today's wording, so that it differs from a fresh one only by what someone has changed. */
export function inTodaysWording(config: Config, stored: Lock): Lock {
  const served = Object.entries(lockToServe(config, stored).services);
  return {
    ...stored,
    services: Object.fromEntries(served.map(([name, listing]) => [name, listing.current ?? listing])),
  };
}

export function tellOfNewWording(changes: LockChange[]): void {
  if (changes.length === 0) return;
  const what = changes.map(({ subject }) => subject).join(', ');
  warn(
    `note: this release has new wording for ${what}. What ${LOCK_FILE} approves is served until you run "notes-mcp lock".`,
  );
}

/** The project's lock for the gateway, if it is what the config gives. No remote server is asked. */
export function currentLock({ root, config }: Project): Lock {
  const stored = readLock(root);
  const draft = draftLock(config, givenIn(stored));
  const unpinned = draft.missing.map(({ service, tool }) => ({
    subject: `${service}/${tool}`,
    change: 'new' as const,
  }));
  refuseStale([...unpinned, ...lockChanges(inTodaysWording(config, stored), approvable(draft))]);
  tellOfNewWording(lockChanges(stored, draft.lock));
  return lockToServe(config, stored);
}
