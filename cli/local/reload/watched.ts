import { existsSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { CONFIG_FILE } from '../../../lib/config/config.ts';
import { findFormat } from '../../import/formats/formats.ts';
import { packagePath } from '../../project/package-root.ts';
import { type LocalSource, localSources } from '../notes.ts';
import type { LocalStack } from '../stack.ts';
import { isWithin } from './watch.ts';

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
