import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { CONFIG_FILE } from '../../lib/config/config.ts';
import { buildLock, LOCK_FILE, lockText } from '../project/lock-file.ts';
import { completedManifest } from '../project/manifest.ts';
import { packagePath } from '../project/package-root.ts';
import { NOTES_ALONE } from '../project/project.ts';
import { print, printJson } from '../terminal/output.ts';

const TEMPLATE = packagePath('template');
const TEST_FILE = 'tools.test.ts';

function sampleNotes(): [string, string][] {
  // Samples among a team's own notes would be published with them.
  if (existsSync('notes')) return [];
  const names = readdirSync(join(TEMPLATE, 'notes'));
  return names.map((name) => [join('notes', name), readFileSync(join(TEMPLATE, 'notes', name), 'utf8')]);
}

/** The memory is set here and not among the stack's defaults, which every existing project would follow. */
function serverlessYml(): string {
  return [packagePath('serverless.yml'), join(TEMPLATE, 'memory.yml')]
    .map((path) => readFileSync(path, 'utf8'))
    .join('');
}

/** Makes the working folder a project. It overwrites nothing, and needs no network. */
export async function init({ json }: { json?: boolean }): Promise<void> {
  // The test is of the template's config, so a project that has its own gets none.
  const tests = existsSync(CONFIG_FILE) ? [] : [TEST_FILE];
  const manifest = completedManifest(basename(resolve()), tests.length > 0);
  const files: [string, string][] = [
    [CONFIG_FILE, readFileSync(join(TEMPLATE, CONFIG_FILE), 'utf8')],
    ['serverless.yml', serverlessYml()],
    [LOCK_FILE, lockText(buildLock(NOTES_ALONE))],
    ['tsconfig.json', readFileSync(join(TEMPLATE, 'tsconfig.json'), 'utf8')],
    // npm leaves a file of this name out of a package.
    ['.gitignore', 'node_modules/\n/.notes-mcp/\n/.serverless/\n/dist/\n'],
    ...tests.map((name): [string, string] => [name, readFileSync(join(TEMPLATE, name), 'utf8')]),
    ...sampleNotes(),
  ];
  const kept = files.map(([path]) => path).filter((path) => existsSync(path));
  const missing = files.filter(([path]) => !kept.includes(path));
  if (manifest) missing.push(['package.json', manifest]);
  for (const [path, text] of missing) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }

  const written = missing.map(([path]) => path);
  if (json) return printJson({ written, kept });
  for (const path of written) print(`wrote ${path}`);
  for (const path of kept) print(`kept  ${path}, which was already there`);
  if (kept.includes('.gitignore')) print('Make sure that git ignores .notes-mcp/, which holds the local keys.');
  print(`Next: ${manifest ? 'npm install && ' : ''}npm start`);
}
