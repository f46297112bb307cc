import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildBundles } from '../../cli/project/bundles.ts';
import { buildLock } from '../../cli/project/lock-file.ts';
import { loadProject } from '../../cli/project/project.ts';
import { buildPlan } from '../../lib/config/plan.ts';
import { tempFolder } from '../support/processes.ts';
import { own } from '../support/use.ts';

const CONFIG = `import { defineConfig, prometheus } from 'notes-mcp';
const api = { url: 'https://prometheus.example', credential: 'none' };
export default defineConfig({ services: { metrics: prometheus({ allow: ['oncall'], api }) } });`;

test('a project bundles only the systems that it names, and only into the MCP Lambda', async () => {
  const { path } = await own(tempFolder());
  writeFileSync(join(path, 'notes-mcp.config.ts'), CONFIG);
  const project = await loadProject(path);
  const plan = buildPlan(project.config, { name: 'sandbox', isLocal: false });
  const built = await buildBundles(project, plan, buildLock(project.config), path);
  function systemsIn(name) {
    const files = Object.values(built[name].outputs).flatMap(({ inputs }) => Object.keys(inputs));
    return [...new Set(files.flatMap((file) => /lib\/systems\/(\w+)\//.exec(file)?.[1] ?? []))];
  }
  expect(['mcp', 'gateway', 'sign-in'].map(systemsIn)).toEqual([['prometheus'], [], []]);
});
