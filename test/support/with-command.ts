import { announceStack } from '../../cli/local/state.ts';
import { takeInventory } from '../../cli/project/inventory.ts';
import { command } from './command.ts';
import { startInProcess } from './in-process.ts';

/** An in-process stack that the real `notes-mcp` command can find. */
export async function startWithCommand(options) {
  const stack = await startInProcess(options);
  const { config, plan, lock } = stack.build;
  announceStack(stack.data, stack.environment, takeInventory(config, plan, lock));
  return { ...stack, cli: (...args) => command(...args, '--data', stack.data) };
}
