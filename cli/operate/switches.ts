import { clip } from '../../lib/core/clip.ts';
import { Failure } from '../../lib/core/failure.ts';
import { ALL_WRITES, type Switch, switchOff, switchOn } from '../../lib/stores/switches.ts';
import type { Target } from '../project/target.ts';
import { errorSentence, warn } from '../terminal/output.ts';
import { recordChange } from './callers.ts';

/** Every request reads all the switches, so they stay small. */
const MAX_REASON = 300;
const SWITCH_NAME = /^(?:--writes|[\w-]{1,32}(?:\/[\w.-]{1,128})?)$/;

function checkForm(name: string): void {
  if (SWITCH_NAME.test(name)) return;
  throw new Failure('invalid_input', `${clip(JSON.stringify(name), 200)} names no service or tool`, {
    hint: 'Give SERVICE, SERVICE/TOOL or --writes.',
  });
}

function requireAmong(known: readonly string[], name: string, fault: string): void {
  if (known.includes(name)) return;
  throw new Failure('invalid_input', fault, { hint: `It has ${clip(known.join(', '), 2000)}.` });
}

/** A mistyped name would leave the tool running while it seems to be off. */
async function checkStoppable(target: Target, name: string): Promise<void> {
  if (name === ALL_WRITES) return;
  const [service = '', tool] = name.split('/');
  requireAmong(target.services, service, `this stack has no service ${service}`);
  if (tool === undefined) return;
  // In an emergency, a right that is missing for this check must not keep the tool running.
  const inventory = await target
    .inventory()
    .catch((error: unknown) => warn(`warning: check the name ${tool} yourself, since ${errorSentence(error)}`));
  const tools = inventory?.services.find((one) => one.name === service)?.tools.map((one) => one.name);
  if (tools) requireAmong(tools, tool, `the service ${service} has no tool ${tool}`);
}

export async function disableTools(target: Target, name: string, why = ''): Promise<Switch> {
  checkForm(name);
  if (why.length > MAX_REASON) throw new Failure('invalid_input', `the reason is over ${MAX_REASON} characters`);
  await checkStoppable(target, name);
  const reason = why.trim() || null;
  const order = { target: name, reason, by: await target.operator(), since: new Date().toISOString() };
  const standing = await switchOff(target.tables.callers, order);
  if (standing.since === order.since)
    await recordChange(target, 'disable', { target: name, reason }, `${name} is now off`);
  return standing;
}

/** It takes any name, so that the switch of a tool that has since gone can be cleared. */
export async function enableTools(target: Target, name: string): Promise<{ wasOff: boolean; stillOff: Switch[] }> {
  checkForm(name);
  const before = await switchOn(target.tables.callers, name);
  const stillOff = before.filter((off) => off.target !== name);
  const wasOff = stillOff.length < before.length;
  if (wasOff) await recordChange(target, 'enable', { target: name }, `${name} is now on`);
  return { wasOff, stillOff };
}
