import { fstatSync, type Stats } from 'node:fs';
import { basename, isAbsolute, relative, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type FSWatcher, watch } from 'chokidar';
import { errorSentence, warn } from '../../terminal/output.ts';

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** With `start > out.json`, each line of the log would look like a save. */
function isOwnOutput(file: Stats | undefined): boolean {
  return [1, 2]
    .map((descriptor) => fstatSync(descriptor))
    .some(({ dev, ino }) => file?.dev === dev && file.ino === ino);
}

/**
 * Tells `onChange` of every file that is saved or removed, apart from dot-files, installed packages and the stack's own
 * data. What it gives sets the files and folders to watch, and resolves once they are watched.
 */
export function fileWatcher(data: string, onChange: (path: string) => void): (paths: string[]) => Promise<void> {
  let current: { paths: string[]; watcher: FSWatcher } | undefined;
  return async (paths) => {
    if (isDeepStrictEqual(paths, current?.paths)) return;
    const ignored = (path: string): boolean =>
      path === data || (/^\.|^node_modules$/.test(basename(path)) && !paths.some((one) => isWithin(path, one)));
    const watcher = watch(paths, { ignored, ignoreInitial: true, alwaysStat: true, ignorePermissionErrors: true })
      .on('all', (event, path, stats) => event.endsWith('Dir') || isOwnOutput(stats) || onChange(path))
      .on('error', (error) => warn(`warning: a save may go unnoticed: ${errorSentence(error)}`));
    await new Promise<void>((resolve) => watcher.once('ready', resolve));
    await current?.watcher.close();
    current = { paths, watcher };
  };
}
