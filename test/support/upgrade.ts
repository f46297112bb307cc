import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** The changelog's steps, on a copy of release 2's project, for a team that wants its tools to run as they did. */
export function upgradeSecond(folder) {
  const path = join(folder, 'notes-mcp.config.ts');
  const config = readFileSync(path, 'utf8')
    .replace('echo: {}', 'echo: { writes: false }')
    .replaceAll('writes: true', "writes: true, approval: 'none'");
  writeFileSync(path, config);
}
