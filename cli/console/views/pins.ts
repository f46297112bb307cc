import type { Config } from '../../../lib/config/config.ts';
import { DEFAULT_MAX_DESCRIPTION } from '../../../lib/config/settings/gateway.ts';
import type { Service } from '../../../lib/core/service.ts';
import type { Telemetry } from '../../../lib/core/telemetry.ts';
import { judgePins } from '../../../lib/gateway/tool/pins.ts';
import type { RemoteService } from '../../../lib/services/declaration.ts';
import { remoteListing } from '../../../lib/services/remote/listing.ts';
import type { Inventory } from '../../project/inventory.ts';
import { type LockChange, lockChanges } from '../../project/lock-changes.ts';
import { askServers } from '../../project/lock-remote.ts';
import type { Target } from '../../project/target.ts';

/** How a tool differs from the pin that the stack holds, and why the scrubber would drop it as it is now. */
export interface PinDifference extends Omit<LockChange, 'subject'> {
  verdict: string[];
}

function byTool(service: string, changes: LockChange[], faults: [string, string][] = []): Map<string, PinDifference> {
  const own = changes.filter(({ subject }) => subject.startsWith(`${service}/`));
  return new Map(
    own.map(({ subject, ...change }) => {
      const name = subject.slice(service.length + 1);
      return [name, { ...change, verdict: faults.filter(([tool]) => tool === name).map(([, reason]) => reason) }];
    }),
  );
}

/** A remote server is asked at the address that the stack calls. `config` only adds its wording to the verdict. */
export async function findDrift(
  { name, kind, api, tools, maxDescription = DEFAULT_MAX_DESCRIPTION }: Service,
  { lock, unapproved }: Inventory,
  { stage }: Target,
  config: Config | undefined,
): Promise<Map<string, PinDifference>> {
  if (kind !== 'remote' || !api) return byTool(name, unapproved);
  const written = config?.services[name];
  const wording = written?.kind === 'remote' ? written.tools : {};
  const chosen = tools.map((tool) => [tool.name, wording[tool.name] ?? { writes: tool.policy.writes }]);
  const options: RemoteService = { kind, allow: [], api, tools: Object.fromEntries(chosen) };
  const given = await askServers({ services: { [name]: options } }, stage);
  const { listing, faults } = remoteListing(options, given[name] ?? [], maxDescription);
  const [pinned, now] = [lock.services[name]?.upstream ?? [], listing.upstream ?? []];
  const lockWith = (upstream: typeof now) => ({ ...lock, services: { [name]: { tools: upstream } } });
  return byTool(name, lockChanges(lockWith(pinned), lockWith(now)), faults);
}

/** The pins that the gateway itself drops, such as one over the stack's limit on a description, with its reasons. */
export function findDropped(service: Service, inventory: Inventory): Map<unknown, string[]> {
  const dropped = new Map<unknown, string[]>();
  const listener: Telemetry = {
    log: (_level, _message, fields) => dropped.set(fields?.tool, fields?.reasons as string[]),
    count: () => undefined,
  };
  const limit = service.maxDescription ?? inventory.maxDescription ?? DEFAULT_MAX_DESCRIPTION;
  judgePins(service, inventory.lock.services[service.name] ?? { tools: [] }, limit, listener);
  return dropped;
}
