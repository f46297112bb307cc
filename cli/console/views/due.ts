import { isDeepStrictEqual } from 'node:util';
import type { Inventory } from '../../project/inventory.ts';
import { lockChanges } from '../../project/lock-changes.ts';
import { LOCK_FILE } from '../../project/lock-file.ts';

function differingKeys(served: object, written: object): string[] {
  const [before, after] = [new Map(Object.entries(served)), new Map(Object.entries(written))];
  return [...new Set([...before.keys(), ...after.keys()])].filter(
    (key) => !isDeepStrictEqual(before.get(key), after.get(key)),
  );
}

/** The settings of each service, and of each tool as `SERVICE/TOOL`. */
function settingsIn({ services, search }: Inventory): Record<string, object> {
  return Object.fromEntries(
    services.flatMap(({ name, tools, ...settings }) => [
      [name, { ...(settings.kind === 'notes' && search), ...settings }],
      ...tools.map(({ policy, ...tool }) => [`${name}/${tool.name}`, { ...tool, ...policy }]),
    ]),
  );
}

/** What a deploy or a restart would change: one line for each difference between a stack and the project's files. */
export function dueChanges(served: Inventory, written: Inventory): string[] {
  const [before, after] = [new Map(Object.entries(settingsIn(served))), new Map(Object.entries(settingsIn(written)))];
  const subjects = differingKeys(Object.fromEntries(before), Object.fromEntries(after));
  const ofConfig = subjects.map((subject) => {
    const [old, fresh] = [before.get(subject), after.get(subject)];
    if (!old || !fresh) return `${subject} is ${old ? 'no longer in the config' : 'new in the config'}`;
    return `${subject} has another ${differingKeys(old, fresh).join(', ')} in the config`;
  });
  const ofLock = lockChanges(served.lock, written.lock).map(
    ({ subject, change }) => `${subject} is ${change} in ${LOCK_FILE}`,
  );
  const unlocked = written.unapproved
    .filter((change) => !served.unapproved.some((known) => isDeepStrictEqual(known, change)))
    .map(({ subject, change }) => `${subject} is ${change} in the config, and needs "notes-mcp lock"`);
  return [...ofConfig, ...ofLock, ...unlocked];
}
