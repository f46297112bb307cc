import type { Item, Table } from '../platform/aws/table.ts';

/**
 * All switches are attributes of one item in the callers table, so the gateway reads them in the request that looks
 * for a revocation. Its role may read `off#`, and not write it.
 */
export const SWITCHES_KEY = { pk: { S: 'off#tools' } } satisfies Item;
/** Keeps a service that is named `pk` or `expires` apart from the table's own attributes. */
const PREFIX = 'off:';

/** No service can have this name. */
export const ALL_WRITES = '--writes';

/** An operator's order that some tools must not run. */
export interface Switch {
  /** `SERVICE`, `SERVICE/TOOL` or `--writes`. */
  target: string;
  reason: string | null;
  by: string;
  since: string;
}

export function switchesIn(item: Item = {}): Switch[] {
  return Object.keys(item)
    .filter((name) => name.startsWith(PREFIX))
    .sort()
    .map((name) => ({ target: name.slice(PREFIX.length), ...JSON.parse(item[name]?.S ?? '') }));
}

/** The switch that stops a tool, if any does: its own before its service's, and that before the one for all writes. */
export function switchFor(
  switches: readonly Switch[],
  service: string,
  tool: { name: string; writes: boolean },
): Switch | undefined {
  const targets = [`${service}/${tool.name}`, service, ...(tool.writes ? [ALL_WRITES] : [])];
  return targets.flatMap((target) => switches.filter((off) => off.target === target))[0];
}

export async function listSwitches(callers: Table): Promise<Switch[]> {
  return switchesIn((await callers('GetItem', { Key: SWITCHES_KEY, ConsistentRead: true })).Item);
}

/** Gives the switch as it then stands. An order with no reason leaves one that is off as it is. */
export async function switchOff(callers: Table, { target, ...order }: Switch): Promise<Switch> {
  const { Attributes } = await callers('UpdateItem', {
    Key: SWITCHES_KEY,
    UpdateExpression: `SET #target = ${order.reason ? ':order' : 'if_not_exists(#target, :order)'}`,
    ExpressionAttributeNames: { '#target': PREFIX + target },
    ExpressionAttributeValues: { ':order': { S: JSON.stringify(order) } },
    ReturnValues: 'ALL_NEW',
  });
  return switchesIn(Attributes).find((off) => off.target === target) ?? { target, ...order };
}

/** Gives the switches as they were before. */
export async function switchOn(callers: Table, target: string): Promise<Switch[]> {
  const { Attributes } = await callers('UpdateItem', {
    Key: SWITCHES_KEY,
    UpdateExpression: 'REMOVE #target',
    ExpressionAttributeNames: { '#target': PREFIX + target },
    ReturnValues: 'ALL_OLD',
  });
  return switchesIn(Attributes);
}
