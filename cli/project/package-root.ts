import { createRequire } from 'node:module';
import { dirname, extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = dirname(createRequire(import.meta.url).resolve('notes-mcp/package.json'));

/** A path inside this package, which may be a checkout or an installed copy. Nothing local is ever written there. */
export function packagePath(relative = ''): string {
  return join(ROOT, relative);
}

/** One of this package's modules, named with no extension: built if this one is, and else its source. */
export function modulePath(name: string): string {
  return fileURLToPath(new URL(`../../${name}${extname(import.meta.url)}`, import.meta.url));
}
