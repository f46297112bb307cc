import type { Config } from '../../lib/config/config.ts';
import type { Plan } from '../../lib/config/plan.ts';
import type { Lock } from '../../lib/core/lock.ts';
import type { Service } from '../../lib/core/service.ts';
import type { NotesOptions } from '../../lib/services/notes/declaration.ts';
import { type LockChange, lockChanges } from './lock-changes.ts';

/** What a stack's bundles were built from. It stays with the stack, because the project's files move on. */
export interface Inventory {
  services: Service[];
  lock: Lock;
  /** How the MCP Lambda's tools differ from their pins. The gateway runs none of these. */
  unapproved: LockChange[];
  search: Omit<NotesOptions, 'sources'>;
  keep: Plan['keep'];
  /** The stack's `NOTES_MAX_DESCRIPTION`, where it is known. */
  maxDescription?: number | undefined;
}

/** @param lock as the gateway gets it */
export function takeInventory(config: Config, { services, listings, keep }: Plan, lock: Lock): Inventory {
  const { notes } = config.services;
  const { sources: _, ...search }: NotesOptions = notes?.kind === 'notes' ? notes : {};
  const own = services.filter(({ kind }) => kind !== 'remote').map(({ name }) => name);
  const ownPart = (all: Lock['services']): Lock => ({
    ...lock,
    services: Object.fromEntries(own.map((name) => [name, all[name] ?? { tools: [] }])),
  });
  const unapproved = lockChanges(ownPart(lock.services), ownPart(listings));
  // Through JSON, as it is kept, so that two of them can be compared.
  return JSON.parse(JSON.stringify({ services, lock, unapproved, search, keep } satisfies Inventory));
}
