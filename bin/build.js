// Turns the TypeScript into build/, which is what runs. It is JavaScript because it must run before any build.
import { existsSync, mkdirSync, readdirSync, renameSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const STAMP = join(ROOT, 'build/.built');

function sources() {
  const filesIn = (folder) =>
    readdirSync(join(ROOT, folder), { recursive: true }).map((name) => join(ROOT, folder, name));
  return ['functions', 'lib', 'cli'].flatMap(filesIn).filter((path) => /(?<!\.d)\.ts$/.test(path));
}

/** Leaves every import in place, so that each source file gives one module. */
const keepImports = {
  name: 'keep-imports',
  setup: (builder) =>
    builder.onResolve({ filter: /./ }, ({ kind, path }) =>
      kind === 'entry-point' ? undefined : { path: path.replace(/^(\..*)\.ts$/, '$1.js'), external: true },
    ),
};

export async function build() {
  const startedAt = new Date();
  const esbuild = await import('esbuild');
  const output = { outbase: ROOT, outdir: join(ROOT, 'build'), format: 'esm', platform: 'node', target: 'node20.19' };
  const options = {
    ...output,
    absWorkingDir: ROOT,
    entryPoints: sources(),
    bundle: true,
    write: false,
    plugins: [keepImports],
  };
  // Each file is replaced whole, because another command may be reading the build.
  for (const { path, contents } of (await esbuild.build(options)).outputFiles) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.${process.pid}`, contents);
    renameSync(`${path}.${process.pid}`, path);
  }
  writeFileSync(STAMP, '');
  utimesSync(STAMP, startedAt, startedAt);
  await esbuild.stop();
}

/** An installed copy comes built. A checkout is built again whenever its source has changed. */
export function isBuilt() {
  if (!existsSync(STAMP)) return false;
  const builtAt = statSync(STAMP).mtimeMs;
  return ROOT.includes(`${sep}node_modules${sep}`) || sources().every((path) => statSync(path).mtimeMs <= builtAt);
}

export async function ensureBuilt() {
  if (isBuilt()) return;
  // esbuild has already named the file and the line.
  await build().catch((error) => (error.errors ? process.exit(1) : Promise.reject(error)));
}
