import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../cli/project/package-root.ts';
import { run, tempFolder } from '../support/processes.ts';
import { own } from '../support/use.ts';

async function prepareBeside(files, env) {
  const { path: cwd } = await own(tempFolder());
  cpSync(packagePath('bin'), join(cwd, 'bin'), { recursive: true });
  for (const folder of ['build', 'functions', 'lib', 'cli']) mkdirSync(join(cwd, folder));
  for (const name of ['package.json', ...files]) writeFileSync(join(cwd, name), '{"type":"module"}');
  const ended = await run([process.execPath, 'bin/prepare.js'], { cwd, env });
  return { ...ended, isKept: files.every((file) => existsSync(join(cwd, file))) };
}

test('a project that links to an installed copy leaves its build and declarations alone', async () => {
  expect(await prepareBeside(['build/index.d.ts'])).toMatchObject({ code: 0, isKept: true });
});

test('a global install from git, which npm cannot build, says to install the tarball', async () => {
  const { code, stderr } = await prepareBeside(['tsconfig.types.json'], { npm_config_global: 'true' });
  expect([code, stderr]).toEqual([1, expect.stringContaining('npm pack SOURCE')]);
});

test('npx in a checkout leaves the build under a running stack alone', async () => {
  const built = ['tsconfig.types.json', 'build/.built', 'build/main.js'];
  expect(await prepareBeside(built, { npm_command: 'exec' })).toMatchObject({ code: 0, isKept: true });
});
