import { Failure } from '../../lib/core/failure.ts';
import { ALL_WRITES, listSwitches } from '../../lib/stores/switches.ts';
import { disableTools, enableTools } from '../operate/switches.ts';
import { requireService, type Target } from '../project/target.ts';
import { print, printJson, printTable, warn } from '../terminal/output.ts';

interface SwitchOptions {
  writes?: boolean;
  reason?: string;
  json?: boolean;
}

function chosenSwitch(name: string | undefined, { writes }: SwitchOptions): string {
  if (writes && name === undefined) return ALL_WRITES;
  if (!writes && name !== undefined) return name;
  throw new Failure('invalid_input', 'give one of SERVICE, SERVICE/TOOL and --writes');
}

async function list({ tables }: Target, json: boolean | undefined): Promise<void> {
  const switches = await listSwitches(tables.callers);
  const rows = switches.map(({ target, since, by, reason }) => [target, since, by, reason ?? '-']);
  if (json) printJson(switches);
  else if (rows.length === 0) print('Nothing is switched off.');
  else printTable(['OFF', 'SINCE', 'BY', 'REASON'], rows);
}

export async function disable(target: Target, name: string | undefined, options: SwitchOptions): Promise<void> {
  const { writes, reason, json } = options;
  if (name === undefined && !writes && reason === undefined) return list(target, json);
  const order = await disableTools(target, chosenSwitch(name, options), reason);
  if (json) printJson({ ...order, state: 'off' });
  else print(`${name ?? 'Every tool that writes'} is off from the next call on. "enable ${order.target}" undoes this.`);
}

export async function enable(target: Target, name: string | undefined, options: SwitchOptions): Promise<void> {
  const chosen = chosenSwitch(name, options);
  const { wasOff, stillOff } = await enableTools(target, chosen);
  if (!wasOff && name) requireService(target.services, name.replace(/\/.*/, ''));
  if (options.json) printJson({ target: chosen, state: 'on', wasOff, stillOff });
  else print(wasOff ? `The switch on ${chosen} is lifted from the next call on.` : `${chosen} had no switch to lift.`);
  if (stillOff.length > 0) warn(`note: these are still off: ${stillOff.map((off) => off.target).join(', ')}.`);
}
