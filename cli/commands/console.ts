import { setFlagsFromString } from 'node:v8';
import { startConsole } from '../console/server.ts';
import { stackFinder, stackFlags } from '../console/stack.ts';
import type { Target, TargetOptions } from '../project/target.ts';
import { print, printJson, warn } from '../terminal/output.ts';

export async function serveConsole(
  target: Target,
  options: TargetOptions & { port?: number; json?: boolean },
): Promise<void> {
  // Left alone, V8 lets the garbage of a long read grow to several times what is in use.
  setFlagsFromString('--optimize-for-size');
  const following = { findStack: stackFinder(options), flags: stackFlags(options) };
  const { link } = await startConsole(target, { port: options.port, ...following });
  if (options.json) printJson({ url: link });
  else print(link);
  warn("Open this link. It holds the console's key, so whoever has it on this machine acts as you. Ctrl-C stops it.");
}
