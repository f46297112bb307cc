import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { buildBundles } from '../../cli/project/bundles.ts';
import { packagePath } from '../../cli/project/package-root.ts';
import { startInProcess } from '../../test/support/in-process.ts';

const BUNDLES = { gateway: 'gateway', mcp: 'mcp', signIn: 'sign-in' };

/** One instance of a Lambda, in a process of its own. As on AWS, the call after a kill starts another. */
function instanceOf(bundle, cwd, env) {
  let running;
  function start() {
    const options = { cwd, env, execArgv: [], stdio: ['ignore', 'ignore', 'ignore', 'ipc'] };
    const child = fork(packagePath('test/cli/deploy/lambda-runtime.mjs'), [`${bundle}.handler`], options);
    const waiting = new Map();
    child.on('message', ({ id, result }) => waiting.get(id)(result));
    return { child, waiting, ended: once(child, 'exit').then(() => ({ errorType: 'Runtime.ExitError' })) };
  }
  function invoke(event) {
    running ??= start();
    const { child, waiting, ended } = running;
    const id = randomUUID();
    child.send({ id, event });
    return Promise.race([new Promise((resolve) => waiting.set(id, resolve)), ended]);
  }
  async function kill() {
    const killed = running;
    running = undefined;
    killed?.child.kill('SIGKILL');
    await killed?.ended;
  }
  return { invoke, kill };
}

/** The built bundles, each in a process that can be killed. The tables and the other stand-ins outlive them here. */
export async function startKillableStack(options) {
  const stack = await startInProcess(options);
  const { config, plan, lock } = stack.build;
  await buildBundles({ root: packagePath(), config, configPath: options.configPath }, plan, lock, stack.data);
  const kill = {};
  for (const [name, bundle] of Object.entries(BUNDLES)) {
    const instance = instanceOf(bundle, stack.data, stack.environment);
    stack.handlers[name] = instance.invoke;
    kill[name] = instance.kill;
  }
  return { ...stack, kill, stop: () => Promise.all(Object.values(kill).map((one) => one())).then(stack.stop) };
}
