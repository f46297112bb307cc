import { existsSync, readFileSync } from 'node:fs';
import { Failure } from '../../lib/core/failure.ts';
import { isObject, type JsonObject, parseJson } from '../../lib/core/json.ts';
import { readSaved } from './files.ts';
import { packagePath } from './package-root.ts';

const SCRIPTS = {
  start: 'notes-mcp start',
  lock: 'notes-mcp lock',
  check: 'notes-mcp check',
  deploy: 'sls deploy',
};

/** A project runs these two, and its config imports the third. */
const SHARED = ['serverless', 'serverless-offline', 'zod'];

type Versions = Record<string, string>;

export const OWN_MANIFEST: { version: string; dependencies: Versions; devDependencies: Versions } = JSON.parse(
  readFileSync(packagePath('package.json'), 'utf8'),
);

function part(manifest: JsonObject, key: string): JsonObject {
  return isObject(manifest[key]) ? manifest[key] : {};
}

/** The working folder's `package.json` with the scripts and dependencies that it lacks, or `undefined` if it has all. */
export function completedManifest(folderName: string, withTest: boolean): string | undefined {
  const text = existsSync('package.json') ? readSaved('package.json') : undefined;
  const name =
    folderName
      .toLowerCase()
      .replace(/[^a-z\d]+/g, '-')
      .replace(/^-|-$/g, '') || 'notes';
  const before = text === undefined ? { name, private: true, type: 'module' } : parseJson(text);
  if (!isObject(before))
    throw new Failure('invalid_input', 'package.json is not a JSON object', { hint: 'Mend it first.' });

  const needed = [
    // The very copy that is running, since nothing says where another could be fetched.
    ['notes-mcp', `file:${packagePath()}`],
    ...SHARED.map((one) => [one, OWN_MANIFEST.dependencies[one]]),
  ];
  const installed = { ...part(before, 'dependencies'), ...part(before, 'devDependencies') };
  const added = Object.fromEntries(needed.filter(([one = '']) => !(one in installed)));
  const scripts = part(before, 'scripts');
  // `npm init` writes a script that only says so.
  const lacksTest = withTest && /^$|no test specified/.test(String(scripts.test ?? ''));
  const { vitest } = OWN_MANIFEST.devDependencies;
  const after = {
    ...before,
    scripts: { ...scripts, ...SCRIPTS, ...scripts, ...(lacksTest && { test: 'vitest run --testTimeout 30000' }) },
    ...(withTest && !installed.vitest && { devDependencies: { ...part(before, 'devDependencies'), vitest } }),
    dependencies: { ...part(before, 'dependencies'), ...added },
  };
  if (JSON.stringify(after) === JSON.stringify(before)) return undefined;
  return `${JSON.stringify(after, null, /^[ \t]+/m.exec(text ?? '')?.[0] ?? 2)}\n`;
}
