// Making an RSA key is slow, so the tests' stacks share theirs, from one run to the next too.
import { copyFileSync, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { keptKey } from '../../cli/project/files.ts';
import { packagePath } from '../../cli/project/package-root.ts';

const FOLDER = packagePath('node_modules/.cache/notes-mcp-tests');
const FILES = ['issuer-key.pem', 'kms-key.pem', 'sign-in-key.pem'];

/** Before any test, so that no two workers make them at once. */
export function setup() {
  mkdirSync(FOLDER, { recursive: true });
  for (const file of FILES) keptKey(join(FOLDER, file));
}

export function placeKeys(data) {
  if (!existsSync(join(FOLDER, FILES.at(-1)))) setup();
  for (const file of FILES) copyFileSync(join(FOLDER, file), join(data, file));
}
