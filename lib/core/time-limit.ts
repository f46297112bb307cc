import { createContext, Script } from 'node:vm';

let sandbox: { context: { work?: () => unknown }; script: Script } | undefined;

/** Runs `work`, which may not wait for anything, and throws if it takes longer. It stops even a regular expression. */
export function withinMs<Value>(timeout: number, work: () => Value): Value {
  sandbox ??= { context: createContext(), script: new Script('work()') };
  sandbox.context.work = work;
  return sandbox.script.runInContext(sandbox.context, { timeout });
}
