import { existsSync, fstatSync, type Stats } from 'node:fs';
import { basename, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { type FSWatcher, watch } from 'chokidar';
import { CONFIG_FILE } from '../../../lib/config/config.ts';
import { findFormat } from '../../import/formats/formats.ts';
import { packagePath } from '../../project/package-root.ts';
import { errorSentence, warn } from '../../terminal/output.ts';
import { type LocalSource, localSources } from '../notes.ts';
import type { LocalStack } from '../stack.ts';

/** Besides what it imports, a config may read a certificate or a part of an OpenAPI document, or lack a file as yet. */
const PROJECT_FILE = /\.(?:[cm]?[jt]sx?|json|ya?ml|pem|crt|cer)$/i;

/** What one version of the stack was made from. */
export interface Watched {
  paths: string[];
  isCode(path: string): boolean;
  sourcesWith(path: string): LocalSource[];
}

/** @param inputs the files in the MCP Lambda's bundle */
export function watchedBy(stack: LocalStack, inputs: string[]): Watched {
  const { project } = stack.version;
  const folder = resolve(stack.options.from ?? '');
  // A folder with no config could be anything, a home folder too.
  const root = project.root === folder ? folder : join(folder, CONFIG_FILE);
  const isUsers = (path: string): boolean =>
    !path.includes(`${sep}node_modules${sep}`) && !isWithin(packagePath(), path) && existsSync(path);
  const specs = Object.values(project.config.services).flatMap((service) =>
    service.kind === 'openapi' ? resolve(project.root, service.spec) : [],
  );
  const named = [...inputs, ...specs].filter(isUsers);
  const sources = localSources(stack);
  return {
    paths: [root, ...named, ...sources.flatMap((source) => source.folder ?? [])],
    isCode: (path) => named.includes(path) || (isWithin(root, path) && PROJECT_FILE.test(path)),
    sourcesWith: (path) =>
      sources.filter(
        ({ folder, includesMore }) => folder && isWithin(folder, path) && (includesMore || findFormat(path).byDefault),
      ),
  };
}

function isWithin(folder: string, path: string): boolean {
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

/** An editor's "save all", or a checkout, then makes one reload. */
const SETTLE_MS = 50;

/** Collects the paths that are saved, and hands them out in batches. */
export class Saves {
  #paths = new Set<string>();
  #wake = (): void => undefined;

  get areWaiting(): boolean {
    return this.#paths.size > 0;
  }

  add(path: string): void {
    this.#paths.add(path);
    this.#wake();
  }

  async any(): Promise<void> {
    if (this.areWaiting) return;
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
    });
  }

  async take(): Promise<string[]> {
    for (let known = 0; known < this.#paths.size; await sleep(SETTLE_MS)) known = this.#paths.size;
    const taken = [...this.#paths];
    this.#paths.clear();
    return taken;
  }
}
