import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CONFIG_FILE } from '../../../lib/config/config.ts';
import { DEFAULT_MAX_DESCRIPTION } from '../../../lib/config/settings/gateway.ts';
import type { Definition, Lock } from '../../../lib/core/lock.ts';
import type { Service } from '../../../lib/core/service.ts';
import type { RemoteService } from '../../../lib/services/declaration.ts';
import { remoteListing } from '../../../lib/services/remote/listing.ts';
import { lockChanges } from '../../project/lock-changes.ts';
import { draftLock, givenIn, readLock } from '../../project/lock-file.ts';
import { askServers } from '../../project/lock-remote.ts';
import { loadProject } from '../../project/project.ts';
import type { Target } from '../../project/target.ts';
import { errorSentence } from '../../terminal/output.ts';
import { type PinState, pinState } from './services.ts';

/** What the stack's pins are compared with. Either side may be slow, so the page asks for this apart. */
export interface PinsView {
  faults: string[];
  /** What each remote server lists now, by `SERVICE/TOOL`. */
  remote: Record<string, PinState>;
  /** What `lock` and a deploy would change. */
  inFolder: (PinState & { subject: string })[];
}

/** The server is asked at the address that the stack calls. */
async function atServer(service: Service, lock: Lock, { stage }: Target): Promise<[string, PinState][]> {
  const { name, kind, api, tools, maxDescription = DEFAULT_MAX_DESCRIPTION } = service;
  if (kind !== 'remote' || !api) return [];
  const { upstream: pinned = [], tools: served = [] } = lock.services[name] ?? {};
  // A description that the config gave replaces the server's, which the scrubber then does not judge.
  const chosen = tools.map(({ name: tool, policy: { writes } }) => {
    const [shown, given] = [served, pinned].map((all) => all.find((one) => one.name === tool)?.description);
    return [tool, { writes, description: shown === given ? undefined : shown }];
  });
  const options: RemoteService = { kind, allow: [], api, tools: Object.fromEntries(chosen) };
  const given = await askServers({ services: { [name]: options } }, stage);
  const { listing, faults } = remoteListing(options, given[name] ?? [], maxDescription);
  const lockWith = (upstream: Definition[]): Lock => ({ ...lock, services: { [name]: { tools: upstream } } });
  const changes = lockChanges(lockWith(pinned), lockWith(listing.upstream ?? []));
  return tools.map(({ name: tool }) => {
    const verdict = faults.filter(([faulty]) => faulty === tool).map(([, reason]) => reason);
    return [`${name}/${tool}`, pinState(changes, `${name}/${tool}`, verdict)];
  });
}

/** As `lock --check` compares, but with the stack's lock. */
async function inFolder(lock: Lock, folder: string): Promise<PinsView['inFolder']> {
  if (!existsSync(join(folder, CONFIG_FILE))) return [];
  const { root, config } = await loadProject(folder);
  const changes = lockChanges(lock, draftLock(config, givenIn(readLock(root))).lock);
  return changes.map(({ subject }) => ({ subject, ...pinState(changes, subject) }));
}

export async function pinsView(target: Target, folder: string): Promise<PinsView> {
  const { services, lock } = await target.inventory();
  const faults: string[] = [];
  const noting = (what: string) => (error: unknown) => {
    faults.push(`${what} could not be compared with the stack's pins: ${errorSentence(error)}`);
    return [];
  };
  const [written, ...remote] = await Promise.all([
    inFolder(lock, folder).catch(noting("This folder's config")),
    ...services.map((service) => atServer(service, lock, target).catch(noting(`The tools of ${service.name}`))),
  ]);
  return { faults, remote: Object.fromEntries(remote.flat()), inFolder: written };
}
