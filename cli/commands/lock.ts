import { sep } from 'node:path';
import { LOCAL_STAGE } from '../../lib/config/plan.ts';
import { clip } from '../../lib/core/clip.ts';
import { Failure } from '../../lib/core/failure.ts';
import type { Lock } from '../../lib/core/lock.ts';
import { DEFAULT_SERVICE, endpointPath } from '../../lib/core/service.ts';
import { sharedNames } from '../../lib/core/shared-names.ts';
import { lockChanges } from '../project/lock-changes.ts';
import {
  approvable,
  type Draft,
  draftLock,
  type Given,
  givenIn,
  LOCK_FILE,
  NO_PINS,
  readLock,
  refuseStale,
  writeLock,
} from '../project/lock-file.ts';
import { askServers } from '../project/lock-remote.ts';
import { openBrowser } from '../project/operator-sign-in.ts';
import { loadProject } from '../project/project.ts';
import { print, printJson, warn } from '../terminal/output.ts';

/** A damaged lock, as after a merge, is replaced. One from a later release is not. */
function replaceable(root: string): Lock {
  try {
    return readLock(root);
  } catch (error) {
    if (error instanceof Failure && error.code === 'invalid_input') return NO_PINS;
    throw error;
  }
}

function refuseMissing({ missing: [first] }: Draft, listed: Given): void {
  if (!first) return;
  const { service, tool } = first;
  const names = listed[service]?.map(({ name }) => name).join(', ');
  if (names === undefined) refuseStale([{ subject: `${service}/${tool}`, change: 'new' }]);
  const hint = `Its tools are: ${clip(names || 'none', 2000)}.`;
  throw new Failure('invalid_input', `the ${service} server does not list ${tool}`, { hint });
}

interface Options {
  check?: boolean;
  json?: boolean;
  stage?: string;
  port?: number;
  service?: string;
}

export async function lock({ check, json, stage, port, service: only }: Options): Promise<void> {
  const { root, config } = await loadProject();
  if (only !== undefined && !Object.hasOwn(config.services, only)) {
    const hint = `The services are: ${Object.keys(config.services).join(', ')}.`;
    throw new Failure('invalid_input', `the config has no service ${only}`, { hint });
  }
  // An installed copy is never written to.
  const writes = !check && !root.includes(`${sep}node_modules${sep}`);
  const stored = writes ? replaceable(root) : readLock(root);
  // A check in CI has nobody to sign in, and must not wait for them.
  const browse = check && !process.stderr.isTTY ? undefined : openBrowser;
  const listed = await askServers(config, stage ? { name: stage, isLocal: false } : LOCAL_STAGE, only, browse, port);
  const draft = draftLock(config, { ...givenIn(stored), ...listed });
  const changes = lockChanges(stored, draft.lock);
  for (const { subject, change, lines } of json ? [] : changes) {
    print(`${subject} is ${change}`);
    for (const line of lines) print(`  ${line}`);
  }
  refuseMissing(draft, listed);
  const fresh = approvable(draft);
  if (writes) writeLock(root, fresh);
  else refuseStale(changes);

  for (const { service, tool, fault } of sharedNames(Object.entries(fresh.services))) {
    if (fault)
      warn(`warning: ${service}/${tool} is left off /mcp, because ${fault}. It stays on ${endpointPath(service)}.`);
  }
  const tools = Object.entries(fresh.services).flatMap(([service, listing]) =>
    listing.tools.map(({ name }) => (service === DEFAULT_SERVICE ? name : `${service}/${name}`)),
  );
  if (json) printJson({ written: writes, tools, changes });
  else print(`${LOCK_FILE} ${writes ? 'now pins' : 'is up to date:'} ${tools.join(', ')}`);
}
