import { announceStack } from '../../cli/local/state.ts';
import { takeInventory } from '../../cli/project/inventory.ts';
import { command } from './command.ts';
import { startInProcess } from './in-process.ts';

/** An in-process stack that the real `notes-mcp` command can find. */
export async function startWithCommand(options) {
  const stack = await startInProcess(options);
  const { config, plan, lock } = stack.build;
  const inventory = takeInventory(config, plan, lock);
  announceStack(stack.data, stack.environment, inventory);
  return { ...stack, inventory, cli: (...args) => command(...args, '--data', stack.data) };
}
