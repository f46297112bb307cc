let runs = 0;
let lastRun = Promise.resolve();

async function runHere(program, folder, args) {
  const cwd = process.cwd();
  process.chdir(folder);
  const { argv, exit, stdout, stderr } = process;
  const listeners = stdout.listeners('error');
  const result = { code: undefined, stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    process[name].write = (text) => {
      if (result.code === undefined) result[name] += text;
      return true;
    };
  }
  process.argv = [process.execPath, 'notes-mcp', ...args];
  process.exit = (code) => {
    result.code ??= code ?? 0;
    throw new Error('exit');
  };
  try {
    // The query makes it a new module, which reads the arguments again.
    await import(/* @vite-ignore */ `../../${program}?run=${runs++}`);
  } catch (error) {
    if (result.code === undefined) throw error;
  } finally {
    process.chdir(cwd);
    result.code ??= process.exitCode ?? 0;
    Object.assign(process, { argv, exit, exitCode: undefined });
    for (const stream of [stdout, stderr]) delete stream.write;
    for (const added of stdout.listeners('error')) if (!listeners.includes(added)) stdout.off('error', added);
  }
  return result;
}

/**
 * Runs the real `notes-mcp` command in this process, which spares a test a second of loading. Commands take turns,
 * since they share its output. For another environment, a signal or a terminal, use `run`.
 */
export const commandIn = (folder, ...args) => programIn('cli/main.ts', folder, ...args);

/** The same for any of the project's programs. */
export function programIn(program, folder, ...args) {
  const running = lastRun.then(() => runHere(program, folder, args));
  lastRun = running.catch(() => undefined);
  return running;
}

export const command = (...args) => commandIn('.', ...args);
