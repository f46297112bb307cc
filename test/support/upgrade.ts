import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../cli/project/package-root.ts';

/** The changelog's steps, on a copy of release 2's project, for a team that wants its tools to run as they did. */
export function upgradeSecond(folder) {
  const path = join(folder, 'notes-mcp.config.ts');
  const config = readFileSync(path, 'utf8')
    .replace('echo: {}', 'echo: { writes: false }')
    .replaceAll('writes: true', "writes: true, approval: 'none'");
  writeFileSync(path, config);
}

/** Gives a checkout release 1's `serverless.yml`, with the changelog's one edit. */
export function keepFirstStack(folder) {
  const kept = readFileSync(packagePath('test/fixtures/release-1/serverless.yml'), 'utf8');
  writeFileSync(join(folder, 'serverless.yml'), kept.replace('./cli/plugin.cjs', 'notes-mcp/plugin'));
}
