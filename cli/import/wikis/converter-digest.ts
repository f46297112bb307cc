import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { OWN_MANIFEST } from '../../project/manifest.ts';
import { packagePath } from '../../project/package-root.ts';

/** The code that a page's text passes through. */
const FOLDERS = ['cli/import', 'lib/safety', 'lib/services/notes'];

/**
 * Changes with the code and the libraries that make a note of a page. A better converter then reaches the pages that
 * nobody has edited, and nobody has to remember to raise a number.
 */
export function converterDigest(root = packagePath()): string {
  const hash = createHash('sha256').update(JSON.stringify(OWN_MANIFEST.dependencies));
  for (const folder of FOLDERS) {
    const files = readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' });
    // Two machines that import in turn must agree, whatever their slashes and line ends.
    for (const file of files.map((name) => name.replaceAll('\\', '/')).sort()) {
      if (file.endsWith('.ts')) hash.update(readFileSync(join(root, folder, file), 'utf8').replaceAll('\r', ''));
    }
  }
  return hash.digest('hex');
}
