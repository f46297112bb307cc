import { readdirSync, statSync } from 'node:fs';
import { extname, join } from 'node:path';
import { findFormat } from '../formats/formats.ts';
import { matcher } from './globs.ts';

export interface FoundFiles {
  /** The files to read, from the folder down, with `/` between names. */
  files: string[];
  /** Links that would have led to notes. None is followed: what lies inside the folder is read under its own name. */
  links: string[];
  /** How many other files there are, by extension. */
  leftOut: Record<string, number>;
  /** The files and folders that `exclude` kept out. */
  excluded: string[];
}

/** What a folder holds, in a fixed order, apart from dot-files, dot-folders, installed packages and `exclude`. */
export function walk(root: string, include: readonly string[], exclude: readonly string[]): FoundFiles {
  const { files, links, leftOut, excluded }: FoundFiles = { files: [], links: [], leftOut: {}, excluded: [] };
  const [included, isExcluded] = [matcher(include), matcher(exclude)];

  function visit(folder: string): void {
    for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
      const path = folder + entry.name;
      if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
      const wanted = findFormat(path).byDefault || included(path);
      if (isExcluded(path)) excluded.push(path);
      else if (entry.isDirectory()) visit(`${path}/`);
      else if (entry.isFile() && wanted) files.push(path);
      else if (entry.isSymbolicLink() && (wanted || isFolder(join(root, path)))) links.push(path);
      else {
        const extension = extname(path).toLowerCase() || '(none)';
        leftOut[extension] = (leftOut[extension] ?? 0) + 1;
      }
    }
  }

  visit('');
  return { files: files.sort(), links: links.sort(), leftOut, excluded };
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
